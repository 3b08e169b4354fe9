// A light map has a texel for one pixel in each square of `light_spacing` pixels. It holds the depth there, and how
// much of the sky and of the lamp the surface sees.

uniform float light_spacing;
uniform float light_offset; // from the middle of a square to the centre of that pixel
uniform vec2 light_size;
uniform vec4 detail_sphere; // the region of the finer depth maps, with a radius of 0 if there are none
uniform float detail_fade;  // the part of its radius in which they take over

// The shares of the cosine-weighted sky, and of the lamp, that are not hidden.
struct Exposure {
    float sky;
    float lamp;
};

vec2 pixel_of_texel(vec2 texel_centre) {
    return texel_centre * light_spacing + light_offset;
}

vec2 within_light_map(vec2 texel_centre) {
    return clamp(texel_centre, vec2(0.5), light_size - 0.5);
}

vec3 point_of_texel(vec2 texel_centre, float depth) {
    return vec3(unproject(ray_at(pixel_of_texel(texel_centre)), depth), depth);
}

// How much of a point's light comes from the finer maps.
float detail_share(vec3 point) {
    float inset = detail_sphere.w - distance(point, detail_sphere.xyz);
    return inset > 0.0 ? min(inset / (detail_fade * detail_sphere.w), 1.0) : 0.0;
}

// Turns a vector by the angle that has a cosine and a sine.
vec2 rotated(vec2 vector, vec2 turn) {
    return vec2(vector.x * turn.x - vector.y * turn.y, vector.x * turn.y + vector.y * turn.x);
}

// A texel has two bytes from the middle of the depth's mantissa, which tell how far it is from a depth that is near.
// Then come the square root of the sky's share, which is never 0, and the lamp's.
const uint NO_SURFACE = 0u;
const int DROPPED_DEPTH_BITS = 7;

uint pack_light(float depth, Exposure exposure) {
    ivec2 bytes = ivec2(clamp(vec2(sqrt(exposure.sky), exposure.lamp), vec2(1.0 / 255.0, 0.0), vec2(1.0)) * 255.0 + 0.5);
    return floatBitsToUint(depth) >> DROPPED_DEPTH_BITS << 16 | uint(bytes.x << 8 | bytes.y);
}

float unpack_depth(uint bits, float near_depth) {
    int near_bits = floatBitsToInt(near_depth);
    return intBitsToFloat(near_bits + (int(bits) - (near_bits << 16 - DROPPED_DEPTH_BITS) >> 16 - DROPPED_DEPTH_BITS));
}

vec2 unpack_exposure(uint bits) {
    vec2 shares = vec2(ivec2(bits >> 8, bits) & 255) / 255.0;
    return vec2(shares.x * shares.x, shares.y);
}

// Ten bits for each component.
uint pack_unit_vector(vec3 vector) {
    ivec3 fields = ivec3(clamp(vector, -1.0, 1.0) * 511.0 + 512.5) << ivec3(0, 10, 20);
    return uint(fields.x | fields.y | fields.z);
}

vec3 unpack_unit_vector(uint bits) {
    return vec3((ivec3(bits) >> ivec3(0, 10, 20) & 1023) - 512) / 511.0;
}
