// The map of screen-space ambient occlusion (SSAO). A texel is a depth, as a float whose lowest byte is replaced by
// the occlusion.

uniform usampler2DArray ssao_map;
uniform vec2 ssao_size;
uniform float ssao_step; // the height of one of its texels, in ray coordinates

const float STEPS_PER_OCCLUSION = 170.0; // so a byte holds up to 1.5

// A texel counts half if its depth differs by this many angstroms plus this many heights of a texel.
const float DEPTH_TOLERANCE = 0.2;
const float DEPTH_TOLERANCE_IN_TEXELS = 10.0;
const float MAX_DEPTH_GAP = 1e4; // in tolerances: keeps the weight of the background above zero

struct Occlusion {
    float depth;
    float amount;
};

uint pack_occlusion(float depth, float amount) {
    // The background is as the clear leaves it, so it does not matter how much of it is drawn.
    float steps = depth < 0.5 * INFINITE_DEPTH ? min(amount * STEPS_PER_OCCLUSION + 0.5, 255.0) : 0.0;
    return floatBitsToUint(depth) & ~255u | uint(steps);
}

Occlusion occlusion_at(vec2 centre) {
    uint bits = read_target(ssao_map, clamp(centre, vec2(0.5), ssao_size - 0.5), 0).r;
    return Occlusion(uintBitsToFloat(bits), float(int(bits & 255u)) / STEPS_PER_OCCLUSION);
}

// A term of a bilateral filter: a texel's occlusion times its weight, and the weight, which falls with its distance
// from `depth`.
vec2 bilateral_term(vec2 centre, float depth, float weight) {
    Occlusion occlusion = occlusion_at(centre);
    float tolerance = DEPTH_TOLERANCE + unproject(vec2(DEPTH_TOLERANCE_IN_TEXELS * ssao_step), depth).y;
    float gap = min(abs(occlusion.depth - depth) / tolerance, MAX_DEPTH_GAP);
    return vec2(occlusion.amount, 1.0) * (weight / (1.0 + gap * gap));
}
