// The colour of a cap, from the power diagrams of `src/render/frame/cap_maps.rs`.
#ifdef CAP_MAPS

uniform sampler2DArray cap_maps; // the free plane's, and the slab's
uniform float cap_side;

// From eye space to texels from the centre of each.
uniform vec4 plane_cap_x;
uniform vec4 plane_cap_y;
uniform vec4 slab_cap_x;
uniform vec4 slab_cap_y;

// Under the power of a texel that has no atom.
const float MAX_POWER = 1e20;

// As bytes. It is `otherwise` where no atom is near.
vec3 cap_colour(vec3 point, bool is_on_plane, vec3 otherwise) {
    vec4 to_x = is_on_plane ? plane_cap_x : slab_cap_x;
    vec4 to_y = is_on_plane ? plane_cap_y : slab_cap_y;
    vec2 place = vec2(dot(to_x, vec4(point, 1.0)), dot(to_y, vec4(point, 1.0)));
    if (any(greaterThan(abs(place), vec2(0.5 * cap_side)))) return otherwise;

    float least_power = MAX_POWER;
    vec3 colour = otherwise;
    for (int tap = 0; tap < 4; tap++) {
        vec2 texel = floor(place - 0.5) + vec2(tap & 1, tap >> 1) + 0.5;
        vec4 site = textureLod(cap_maps, vec3(texel / cap_side + 0.5, is_on_plane ? 0.0 : 1.0), 0.0);
        float power = dot(place - site.xy, place - site.xy) - site.z;
        if (power < least_power) {
            least_power = power;
            colour = vec3(ivec3(site.w) >> ivec3(0, 8, 16) & 255);
        }
    }
    return colour;
}
#endif
