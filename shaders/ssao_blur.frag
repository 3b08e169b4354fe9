// A bilateral blur of ambient occlusion over a 4 by 4 block: only points at about one depth are averaged.

out uint texel;

void main() {
    vec2 centre = gl_FragCoord.xy;
    float depth = occlusion_at(centre).depth;
    vec2 sum = vec2(0.0);
    for (int tap = 0; tap < 16; tap++) sum += bilateral_term(centre + vec2(ivec2(tap & 3, tap >> 2) - 2), depth, 1.0);
    texel = pack_occlusion(depth, sum.x / sum.y);
}
