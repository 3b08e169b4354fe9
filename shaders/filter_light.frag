// Smooths the sums of light with a bilateral filter, which takes away the traces of single maps and of their texels,
// and writes the light map.

uniform usampler2DArray surfaces;
uniform sampler2DArray sums;
uniform vec2 filter_radii; // in angstroms: where the whole layer's maps count, and where the finer ones do
uniform float max_radius;  // in texels
uniform float tap_count;   // `TENT_TAPS`, or a multiple of 4
uniform float min_cosine;  // between the normals of texels that count

out uint texel;

// The cosine and sine of the golden angle.
const vec2 TAP_TURN = vec2(-0.73736888, 0.67549029);

const float TENT_TAPS = 9.0;

// Where next to none of the lamp is above the horizon, as much of it counts as seen as of the sky.
const float MIN_LAMP = 1e-3;

// Each texel of a square of four may have other maps, so both patterns of taps give each of those the same weight.
// They are an offset in texels, and a weight.

vec3 spiral_tap(int tap, vec2 direction, float radius) {
    vec2 wanted = direction * radius * float(tap) / tap_count;
    vec2 parity = vec2(tap & 1, tap >> 1 & 1);
    return vec3((2.0 * floor(0.5 * (abs(wanted) - parity) + 0.5) + parity) * (2.0 * step(0.0, direction) - 1.0), 1.0);
}

// Three by three texels. With so few taps, only a symmetric pattern leaves no stripes.
vec3 tent_tap(int tap) {
    float row = floor((float(tap) + 0.5) / 3.0);
    vec2 side = vec2(float(tap) - 3.0 * row, row) - 1.0;
    return vec3(side, (2.0 - abs(side.x)) * (2.0 - abs(side.y)));
}

void main() {
    uvec2 centre = read_target(surfaces, gl_FragCoord.xy, 0).rg;
    float depth = uintBitsToFloat(centre.x);
    texel = NO_SURFACE;
    if (depth >= INFINITE_DEPTH) return;

    vec3 point = point_of_texel(gl_FragCoord.xy, depth);
    vec3 normal = unpack_unit_vector(centre.y);
    float texel_height = light_spacing * pixel_height_at(depth);
    float radius = min(mix(filter_radii.x, filter_radii.y, detail_share(point)) / texel_height, max_radius);
    // A texel counts half if it is this far from the tangent plane.
    float tolerance = (0.25 * radius + 1.5) * texel_height;
    vec2 direction = vec2(1.0, 0.0);
    vec4 total = vec4(0.0);
    for (int tap = 0; tap < int(tap_count); tap++) {
        vec3 offset = tap_count == TENT_TAPS ? tent_tap(tap) : spiral_tap(tap, direction, radius);
        direction = rotated(direction, TAP_TURN);
        vec2 place = within_light_map(gl_FragCoord.xy + offset.xy);
        uvec2 surface = read_target(surfaces, place, 0).rg;
        float tap_depth = uintBitsToFloat(surface.x);
        float gap = dot(point_of_texel(place, tap_depth) - point, normal) / tolerance;
        float weight = max(dot(unpack_unit_vector(surface.y), normal) - min_cosine, 0.0) / (1.0 + gap * gap * gap * gap);
        vec4 term = offset.z * weight * textureLod(sums, vec3(place * texel_size, 0.0), 0.0);
        total += tap_depth < INFINITE_DEPTH ? term : vec4(0.0);
    }
    float sky = total.x / total.y;
    float prior = MIN_LAMP * total.y;
    texel = pack_light(depth, Exposure(sky, (total.z + prior * sky) / (total.w + prior)));
}
