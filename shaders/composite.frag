// Blends the shaded layers by depth, with outlines, fog and the outline of the selection.

uniform usampler2DArray layers;
uniform vec2 layer_size; // of the part of each layer that is in use
uniform vec2 opacities[LAYERS]; // each with the binary logarithm of its transmittance
uniform float has_outline[LAYERS]; // 1 or 0
uniform vec4 background; // premultiplied
uniform float line_width;
uniform vec3 line_colour;
uniform float selection_width;

out vec4 texel;

// An outline begins at a step in depth of this many angstroms plus this many widths of the line.
const float OUTLINE_STEP = 0.6;
const float OUTLINE_STEP_IN_WIDTHS = 5.0;

// The thickness that a ray crosses in a transparent surface: this where it faces the eye, and up to
// 1 / GRAZING_COSINE times as much where it turns away.
const float FACING_THICKNESS = 0.8;
const float GRAZING_COSINE = 0.25;

// The colour of the outline around what is selected, and how much of it tints that.
const vec3 SELECTION_COLOUR = vec3(1.0, 0.125, 0.878);
const float SELECTION_TINT = 0.1;

// The bits of the depth at one of the four pixels that lie at a distance.
uint neighbour(int layer, int tap, float distance) {
    vec2 offset = vec2(tap & 1, 1 - (tap & 1)) * float((tap & 2) - 1) * distance;
    return read_target(layers, clamp(gl_FragCoord.xy + offset, vec2(0.5), layer_size - 0.5), layer).r;
}

bool is_selected(uint depth_bits) {
    return (depth_bits & 1u) != 0u && uintBitsToFloat(depth_bits) < INFINITE_DEPTH;
}

// The least depth of what is selected beside the pixel.
float selection_depth(int layer) {
    float nearest = INFINITE_DEPTH;
    for (int tap = 0; tap < 4; tap++) {
        uint bits = neighbour(layer, tap, selection_width);
        nearest = min(nearest, is_selected(bits) ? uintBitsToFloat(bits) : INFINITE_DEPTH);
    }
    return nearest;
}

// How surely the pixel lies along an edge with something well behind it.
float outline(int layer, float depth) {
    float farthest = depth;
    for (int tap = 0; tap < 4; tap++) farthest = max(farthest, uintBitsToFloat(neighbour(layer, tap, line_width)));
    float threshold = OUTLINE_STEP + OUTLINE_STEP_IN_WIDTHS * line_width * pixel_height_at(depth);
    return clamp((farthest - depth) / threshold - 1.0, 0.0, 1.0);
}

void main() {
    float depths[LAYERS];
    vec4 colours[LAYERS];
    for (int layer = 0; layer < LAYERS; layer++) {
        uvec2 stored = read_target(layers, gl_FragCoord.xy, layer).rg;
        float depth = uintBitsToFloat(stored.x);
        vec4 shaded = vec4(ivec4(stored.yyyy >> uvec4(0u, 8u, 16u, 24u) & 255u)) / 255.0;
        vec4 colour = vec4(shaded.rgb, opacities[layer].x);
#ifdef ANGLE_DEPENDENT_OPACITY
        float facing = shaded.a;
        float thickness = FACING_THICKNESS / (GRAZING_COSINE + (1.0 - GRAZING_COSINE) * facing);
        colour.a = 1.0 - exp2(opacities[layer].y * thickness);
#endif
#ifdef INK
        colour.rgb = mix(colour.rgb, vec3(1.0), has_outline[layer]);
#endif
#ifdef OUTLINES
        colour = mix(colour, vec4(line_colour, sqrt(colour.a)), has_outline[layer] * outline(layer, depth));
#endif
#ifdef STUDIO
        colour.rgb = fogged(colour.rgb, depth);
#endif
#ifdef SELECTION
        float beside = selection_depth(layer);
        // Outlines around each wire of a mesh in front would cover what is selected.
        bool is_wire_in_front = (stored.x & 2u) != 0u && depth < beside;
        if (is_selected(stored.x)) {
            colour.rgb = mix(colour.rgb, SELECTION_COLOUR, SELECTION_TINT);
        } else if (beside < INFINITE_DEPTH && !is_wire_in_front) {
            colour = vec4(SELECTION_COLOUR, 1.0);
            depth = min(depth, beside);
        }
#endif
        depths[layer] = depth;
        colours[layer] = depth < INFINITE_DEPTH ? vec4(colour.rgb, 1.0) * colour.a : vec4(0.0);
    }
    // Each layer is dimmed by all that are in front of it, so their order does not matter.
    texel = vec4(0.0);
    for (int layer = 0; layer < LAYERS; layer++) {
        float transmittance = 1.0;
        for (int other = 0; other < LAYERS; other++) {
            bool is_in_front = other > layer ? depths[other] <= depths[layer] : depths[other] < depths[layer];
            transmittance *= is_in_front ? 1.0 - colours[other].a : 1.0;
        }
        texel += colours[layer] * transmittance;
    }
    texel += background * (1.0 - texel.a);
}
