// Lights each pixel once, from its id in the visibility buffer. Nothing here depends on how that buffer was filled.

uniform usampler2DArray visibility;
uniform usamplerBuffer colours; // laid out as the points are; alpha holds flags
uniform usamplerBuffer ramps;   // RAMP_STEPS colours by distance, then one for each copy
uniform bool is_peeled;         // whether it lies behind another surface of its layer
uniform vec3 ramp_centre;
uniform float ramp_start;
uniform float ramp_rate; // one over the distance from there to the ramp's end

const uint NO_PRIMITIVE = 0xffffffffu;
const int RAMP_STEPS = 256;

// The flags of a colour.
const uint BY_COPY = 1u;
const uint BY_DISTANCE = 2u;
const uint LOD_PROXY = 4u;
const uint SOLID = 8u;
const uint SELECTED = 16u;
const uint NO_ATOM = 32u;

#if defined SURFACES
// For the light map: the depth and the normal. A cap needs no light from it.
out uvec2 texel;

void write_background() {
    texel = uvec2(floatBitsToUint(INFINITE_DEPTH), 0u);
}

void write_surface(Surface surface) {
    if (!surface.is_cap) texel = uvec2(floatBitsToUint(surface.depth), pack_unit_vector(surface.normal));
}
#elif defined DEFERRED
// The depth, whose lowest bit tells whether it is selected, and the next whether it is no atom; and a byte each for red,
// green, blue and how squarely the surface faces the eye.
out uvec2 texel;

void write_background() {
    texel = uvec2(floatBitsToUint(INFINITE_DEPTH), 0u);
}

void write_surface(Surface surface) {
    uvec4 bytes = uvec4(clamp(vec4(lit(surface), surface.facing), 0.0, 1.0) * 255.0 + 0.5) << uvec4(0u, 8u, 16u, 24u);
    uint marks = uint(surface.is_selected) | uint(!surface.is_atom) << 1;
    texel = uvec2(floatBitsToUint(surface.depth) & ~3u | marks, bytes.r | bytes.g | bytes.b | bytes.a);
}
#else
uniform vec4 background; // premultiplied
out vec4 texel;

void write_background() {
    texel = background;
}

void write_surface(Surface surface) {
    texel = vec4(lit(surface), 1.0);
#ifdef STUDIO
    texel.rgb = fogged(texel.rgb, surface.depth);
#endif
}
#endif

const vec3 TO_EYE = vec3(0.0, 0.0, -1.0);

// Where a mesh folds over, its normal overrules its winding if the two disagree by more than this cosine.
const float FOLD_COSINE = 0.6;
const float MIN_NORMAL = 1e-6; // opposite normals may cancel

// Three signed bytes, which a float holds exactly.
vec3 unpack_normal(float bits) {
    return vec3(ivec3(bits) >> ivec3(0, 8, 16) & 255) - 128.0;
}

void main() {
#ifdef SURFACES
    vec2 pixel = pixel_of_texel(gl_FragCoord.xy);
#else
    vec2 pixel = gl_FragCoord.xy;
#endif
    uint id = read_target(visibility, pixel, 0).r;
    write_background();
    if (id == NO_PRIMITIVE) return;

    Storage storage;
    Primitive primitive = fetch(id, storage);
    // Fetched here, so that the wait for them overlaps that for the points.
    uvec4 stored = texelFetch(colours, storage.texels.x);
#if defined STICKS || defined MESHES
    uvec4 second_stored = texelFetch(colours, storage.texels.y);
#endif
#ifdef MESHES
    uvec4 third_stored = texelFetch(colours, storage.texels.z);
#endif
    Hit hit = intersect(primitive, pixel);
    // The t at which the ray has passed the near plane and the clip plane.
    float cut = max(near - primitive.origin.z, hit.clip_rate > 0.0 ? -hit.clip_distance / hit.clip_rate : -INFINITE_DEPTH);
    bool is_cap = cut > hit.entry;
    vec3 normal = hit.offset + hit.entry * hit.direction;
#ifdef STICKS
    if (primitive.kind == STICK) {
        vec3 axis = primitive.second;
        float along = dot(hit.offset + max(hit.entry, cut) * hit.direction, axis);
        if (along > 0.0) stored = second_stored; // each half has the colour of its end
        normal = hit.is_flat_end ? axis * sign(along) * primitive.radius : normal - along * axis;
    }
#endif
    if (primitive.kind != TRIANGLE) normal /= primitive.radius;
    uint flags = stored.a;
    vec3 colour = vec3(stored.rgb);
#ifdef MESHES
    if (primitive.kind == TRIANGLE) {
        vec3 packed_normals = storage.packed_normals;
        mat3 normals = mat3(unpack_normal(packed_normals.x), unpack_normal(packed_normals.y), unpack_normal(packed_normals.z));
        normal = normalize(to_eye(storage, vec4(normals * hit.barycentric + MIN_NORMAL, 0.0)));
        mat3 corner_colours = mat3(colour, second_stored.rgb, third_stored.rgb);
        colour = corner_colours * hit.barycentric;
        // A cap is wherever a back face shows.
        is_cap = shows_back_faces && dot(normal, hit.direction) > (hit.signed_area < 0.0 ? -FOLD_COSINE : FOLD_COSINE);
        if (is_cap && is_peeled) normal = -normal;
        is_cap = is_cap && !is_peeled;
        if ((is_cap ? cut : hit.entry) + primitive.origin.z > far) return;
    }
#endif
    float depth = primitive.origin.z + (is_cap ? cut : hit.entry);
    vec3 point = vec3(unproject(ray_at(pixel), depth), depth);
    bool is_on_plane = cut > near - primitive.origin.z;
#ifdef CAP_MAPS
    if (is_cap && (flags & (SOLID | LOD_PROXY)) == SOLID && (is_on_plane || primitive.kind == TRIANGLE)) {
        colour = cap_colour(point, is_on_plane, colour);
    }
#endif
#ifdef RAMPS
    vec3 on_ramp = is_cap && primitive.kind == TRIANGLE ? point : primitive.origin;
    float along_ramp = clamp((length(on_ramp - ramp_centre) - ramp_start) * ramp_rate, 0.0, 1.0);
    int ramp_texel = int(along_ramp * float(RAMP_STEPS - 1) + 0.5);
    if ((flags & BY_COPY) != 0u) ramp_texel = RAMP_STEPS + int(id >> slot_bits);
    if ((flags & (BY_COPY | BY_DISTANCE)) != 0u) colour = vec3(texelFetch(ramps, ramp_texel).rgb);
#endif
    bool is_lod_proxy = (flags & LOD_PROXY) != 0u;
    if (is_lod_proxy) normal = TO_EYE; // flat, so that it does not sparkle
    if (is_cap) normal = is_on_plane ? -clip_plane.xyz : TO_EYE;
    float facing = is_cap ? 1.0 : clamp(-dot(normal, hit.direction), 0.0, 1.0);
    // The triangle behind a cap says nothing of the atoms that are cut.
    bool is_selected = (flags & SELECTED) != 0u && !(is_cap && primitive.kind == TRIANGLE);
    write_surface(Surface(colour / 255.0, normal, facing, depth, is_cap, is_lod_proxy, is_selected, (flags & NO_ATOM) == 0u));
}
