// Tests each texel's surface against a set of depth maps, and sums the light that reaches it.
// `src/render/light/lattice.rs` gives the maps' axes.

uniform usampler2DArray surfaces;
uniform sampler2DArray depth_maps;
uniform mat4 eye_to_maps; // to the lattice's axes, in texels from the region's centre
uniform float half_side;
uniform float map_count;
uniform float map_stride; // 1, or a multiple of 4 if each texel of a square of four takes other maps
uniform float cosine_step;
uniform float azimuth_step;
uniform float sky_weight;
uniform float leak; // the share of light that passes through occluders
uniform vec3 lamp_middle;
uniform vec2 lamp_kernel; // a direction's weight in the lamp: so much for each unit of cosine, and a constant
uniform bool is_detail;

// The sky that is seen, the whole sky, the lamp that is seen and the whole lamp, each weighted by cosine.
out vec4 sums;

// In texels: how far above a surface's tangent plane something must be, to cast shade on it.
const float BIAS = 0.15;

// A vector's parts east, north and along an axis, given the cosine and sine of the axis's azimuth and of its elevation.
vec3 along_axis(vec3 vector, vec2 azimuth, vec2 elevation) {
    vec2 level = rotated(vector.xy, azimuth * vec2(1.0, -1.0));
    return vec3(level.y, rotated(vec2(vector.z, level.x), elevation));
}

void main() {
    uvec2 surface = read_target(surfaces, gl_FragCoord.xy, 0).rg;
    float depth = uintBitsToFloat(surface.x);
    sums = vec4(0.0);
    if (depth >= INFINITE_DEPTH) return;

    vec3 in_eye_space = point_of_texel(gl_FragCoord.xy, depth);
    float share = is_detail ? detail_share(in_eye_space) : 1.0 - detail_share(in_eye_space);
    if (share == 0.0) return;

    vec3 point = (eye_to_maps * vec4(in_eye_space, 1.0)).xyz;
    vec3 normal = normalize(mat3(eye_to_maps) * unpack_unit_vector(surface.y));
    ivec2 parity = ivec2(gl_FragCoord.xy) & 1;
    float first = floor(float(parity.x + 2 * parity.y) * map_stride / 4.0);
    vec2 azimuth = vec2(cos(first * azimuth_step), sin(first * azimuth_step));
    vec2 turn = vec2(cos(map_stride * azimuth_step), sin(map_stride * azimuth_step));
    float texel_width = 0.5 / half_side;
    vec4 total = vec4(0.0);
    for (float map = first; map < map_count; map += map_stride) {
        float height = 1.0 - (map + 0.5) * cosine_step;
        vec2 elevation = vec2(sqrt(1.0 - height * height), height);
        vec3 place = along_axis(point, azimuth, elevation);
        vec3 facing = along_axis(normal, azimuth, elevation);
        float to_lamp = along_axis(lamp_middle, azimuth, elevation).z;
        azimuth = rotated(azimuth, turn);

        // Light comes from the end of the axis that the surface faces.
        bool faces_tip = facing.z > 0.0;
        float cosine = abs(facing.z);
        vec2 texel = floor(place.xy) + 0.5;
        vec2 heights = textureLod(depth_maps, vec3(texel * texel_width + 0.5, map), 0.0).rg;
        float rise = ((faces_tip ? heights.r : heights.g) * 2.0 - 1.0) * half_side - (faces_tip ? place.z : -place.z);
        // Measured from the tangent plane, no convex surface shades itself, however coarse the texels are.
        float above = dot(facing.xy, texel - place.xy) + cosine * rise;
        vec2 light = vec2(min(above, rise) > BIAS ? 0.0 : cosine, cosine);
        float lamp_weight = max((faces_tip ? to_lamp : -to_lamp) * lamp_kernel.x + lamp_kernel.y, 0.0);
        total += vec4(light, light * lamp_weight);
    }
    total.xz = mix(total.xz, total.yw, leak);
    sums = total * vec4(sky_weight, sky_weight, 1.0, 1.0) * share;
}
