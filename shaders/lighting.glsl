// A surface's colour in the light. Colours come and go as sRGB.

// A point that a pixel shows, in eye space.
struct Surface {
    vec3 colour;
    vec3 normal;
    float facing; // the cosine of the normal's angle to the eye
    float depth;
    bool is_cap;
    bool is_lod_proxy;
    bool is_selected;
    bool is_atom; // or else part of a map or a line
};

const int LOG2_SHININESS = 5;

// Blinn-Phong's, for a lamp in a direction.
float highlight(vec3 normal, vec3 lamp) {
    float cosine = clamp(dot(normal, normalize(lamp + vec3(0.0, 0.0, -1.0))), 0.0, 1.0);
    for (int doubling = 0; doubling < LOG2_SHININESS; doubling++) cosine *= cosine;
    return cosine;
}

#ifdef STUDIO
uniform usampler2DArray light_maps;
uniform float light_layer; // negative if it has no light map
uniform vec2 light_shift;  // in pixels, from the rays that the map was made for to these
uniform vec3 lamp_direction;
uniform float sky_intensity;
uniform float lamp_intensity;
uniform float headlight_intensity;
uniform float fill_intensity; // it reaches every surface alike
uniform float rim_darkness;   // how much of the sky's light is lost where a surface turns away from the eye
uniform float contrast;       // the power to which the sum of the lights is raised
uniform float black_level;    // the grey that black is lightened to
uniform float shadows;
uniform float gloss;

// What is assumed where no texel is near, and what weight that has.
const vec2 USUAL_EXPOSURE = vec2(0.75, 1.0);
const float USUAL_WEIGHT = 1e-4;

const float MIN_BILINEAR_WEIGHT = 0.001;

// A texel counts half if its depth differs by this many heights of a texel.
const float DEPTH_TOLERANCE = 3.0;

// A cap sees the whole sky, and would outshine all else if it also got the whole lamp.
const float CAP_LAMP = 0.3;

// Upsamples the light map with a bilateral filter.
Exposure exposure_at(vec2 pixel, float depth) {
    vec2 point = (pixel + light_shift - light_offset) / light_spacing - 0.5;
    float per_tolerance = 1.0 / (DEPTH_TOLERANCE * light_spacing * pixel_height_at(depth));
    vec3 total = vec3(USUAL_EXPOSURE, 1.0) * USUAL_WEIGHT;
    for (int tap = 0; tap < 4; tap++) {
        vec2 corner = floor(point) + vec2(tap & 1, tap >> 1);
        vec2 weights = (1.0 + MIN_BILINEAR_WEIGHT) - abs(point - corner);
        uint stored = read_target(light_maps, within_light_map(corner + 0.5), int(light_layer)).r;
        float gap = (unpack_depth(stored, depth) - depth) * per_tolerance;
        float weight = weights.x * weights.y / (1.0 + gap * gap);
        total += vec3(unpack_exposure(stored), 1.0) * (stored == NO_SURFACE || light_layer < 0.0 ? 0.0 : weight);
    }
    return Exposure(total.x / total.z, total.y / total.z);
}

// sRGB is a power of linear light but for an offset, and but for a toe that holds only the ten darkest values.
const float SRGB_GAMMA = 2.4;
const float SRGB_OFFSET = 0.055;

// Colours of a lower luma are lightened, the more so the darker they are.
const float DARK_LUMA = 0.38;
const vec3 LUMA_WEIGHTS = vec3(0.3, 0.5, 0.2);

vec3 lightened(vec3 colour) {
    return colour + black_level * max(1.0 - dot(colour, LUMA_WEIGHTS) / DARK_LUMA, 0.0);
}

vec3 lit(Surface surface) {
    Exposure exposure = exposure_at(gl_FragCoord.xy, surface.depth);
    if (surface.is_cap) exposure = Exposure(1.0, 1.0);
    float sky = sky_intensity * exposure.sky * mix(1.0, surface.facing, rim_darkness);
    float lamp = lamp_intensity * mix(1.0, exposure.lamp, shadows) * (surface.is_cap ? CAP_LAMP : 1.0);
    float direct = lamp * max(dot(surface.normal, lamp_direction), 0.0) + headlight_intensity * surface.facing;
    float light = pow(sky + direct + fill_intensity, contrast / SRGB_GAMMA);
    vec3 diffuse = max((lightened(surface.colour) + SRGB_OFFSET) * light - SRGB_OFFSET, 0.0);
    float glint = surface.is_cap || surface.is_lod_proxy ? 0.0 : highlight(surface.normal, lamp_direction);
    // A gamma of 2 is near enough for the highlight.
    return sqrt(min(diffuse * diffuse + gloss * lamp * glint * glint, 1.0));
}
#else
// A key light at the upper left and a headlight. Intensities are linear, and colours have a gamma of 2.
const vec3 KEY_DIRECTION = normalize(vec3(-0.42, 0.55, -0.72));
const float AMBIENT_INTENSITY = 0.1;
const float HEADLIGHT_INTENSITY = 0.32;
const float KEY_INTENSITY = 0.66;
const float SPECULAR_INTENSITY = 0.18;
const float LOD_PROXY_LIGHT = 0.8; // the mean of a whole sphere: proxies are flat, so that they do not sparkle
const float CAP_LIGHT = 0.72;

vec3 lit(Surface surface) {
    float key = max(dot(surface.normal, KEY_DIRECTION), 0.0);
    float diffuse = sqrt(AMBIENT_INTENSITY + HEADLIGHT_INTENSITY * surface.facing * surface.facing + KEY_INTENSITY * key);
    vec3 shaded = surface.colour * diffuse + SPECULAR_INTENSITY * highlight(surface.normal, KEY_DIRECTION);
    return surface.is_cap ? surface.colour * CAP_LIGHT : surface.is_lod_proxy ? surface.colour * LOD_PROXY_LIGHT : shaded;
}
#endif
