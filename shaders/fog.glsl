// Fog that grows linearly with depth.

uniform vec4 fog_colour; // with its greatest strength
uniform float fog_start;
uniform float fog_rate; // one over the distance that it takes to reach that strength

vec3 fogged(vec3 colour, float depth) {
    return mix(colour, fog_colour.rgb, fog_colour.a * clamp((depth - fog_start) * fog_rate, 0.0, 1.0));
}
