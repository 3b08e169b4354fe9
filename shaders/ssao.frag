// Screen-space ambient occlusion, from the depths around each point. Its taps come in opposite pairs, so that a slope
// occludes nothing, and at every scale from a few pixels to a good part of the picture.
// Sampling is interleaved: each pixel of a 4 by 4 block takes other directions, and `ssao_blur.frag` averages them.

uniform usampler2DArray layers;
uniform vec2 layer_size;  // of the part of the layer that is in use
uniform vec2 layer_scale; // from this map's texels to the layer's pixels
uniform float min_radius; // the distance of a tap, in the layer's pixels
uniform float max_radius;

out uint texel;

const int PAIRS = 6;
const float PI = 3.14159;
const float BLOCK_PIXELS = 16.0;
const float RADIUS_SHUFFLE = 7.0; // coprime with the block's pixels, so that neighbours differ in radius too
const mat2 GOLDEN_ANGLE_TURN = mat2(-0.737, 0.675, -0.675, -0.737);
const float DEPTH_BIAS = 0.1; // in angstroms: a smaller dent is only the faceting of a mesh
const float MAX_SLOPE = 1e3;
const float RANGE_FALLOFF = 0.008; // by the square of the slope: what is far in front occludes little
const float FIRST_PAIR_WEIGHT = 0.7;
const float WEIGHT_STEP = 0.12; // each wider pair counts this much more

float depth_at(vec2 pixel) {
    return uintBitsToFloat(read_target(layers, clamp(floor(pixel) + 0.5, vec2(0.5), layer_size - 0.5), 0).r);
}

void main() {
    vec2 pixel = floor(gl_FragCoord.xy * layer_scale) + 0.5;
    float depth = depth_at(pixel);
    ivec2 in_block = ivec2(gl_FragCoord.xy) & 3;
    float phase = float(4 * in_block.x + in_block.y) / BLOCK_PIXELS;
    float growth = pow(max_radius / min_radius, 1.0 / float(PAIRS));
    float radius = min_radius * pow(growth, fract(RADIUS_SHUFFLE * phase) + 0.5 / BLOCK_PIXELS);
    vec2 direction = vec2(cos(PI * phase), sin(PI * phase));
    float pixel_height = pixel_height_at(depth);

    float occlusion = 0.0;
    for (int pair = 0; pair < PAIRS; pair++) {
        vec2 offset = direction * radius;
        vec2 tap_depths = vec2(depth_at(pixel + offset), depth_at(pixel - offset));
        vec2 slopes = clamp((depth - DEPTH_BIAS - tap_depths) / (radius * pixel_height), -MAX_SLOPE, MAX_SLOPE);
        vec2 horizon_sines = slopes * inversesqrt(1.0 + slopes * slopes);
        vec2 falloff = 1.0 / (1.0 + RANGE_FALLOFF * max(slopes, 0.0) * slopes);
        occlusion += max(dot(horizon_sines, falloff), 0.0) * (FIRST_PAIR_WEIGHT + WEIGHT_STEP * float(pair));
        direction = GOLDEN_ANGLE_TURN * direction;
        radius *= growth;
    }
    texel = pack_occlusion(depth, occlusion / float(PAIRS));
}
