// Spheres, sticks and triangles: where they are stored, and where a pixel's ray hits them.
// `src/cull/occlusion` does the same on the CPU, and the two must agree to within rounding.

uniform mat4 projection;
uniform mat4 modelview;
uniform float near;
uniform float far;
uniform vec4 clip_plane;       // its positive side is kept
uniform bool shows_back_faces; // whether a cut may show the inside of a mesh
uniform uint slot_bits;
uniform uint first_stick_slot;
uniform uint first_triangle_slot;
uniform samplerBuffer points;     // a texel for each sphere or vertex, then one for each end of each stick
uniform samplerBuffer operators;  // three rows for each copy
uniform usamplerBuffer triangles; // the texels of each one's corners
#ifdef PAGED
uniform isamplerBuffer page_table; // for each 64 slots, how far their points and colours have been moved
#endif

// The kinds of primitive.
const int SPHERE = 0;
const int STICK = 1;
const int TRIANGLE = 2;

// These keep what is divided by from being zero.
const float MIN_LENGTH = 1e-12;
const float MIN_SQUARE = 1e-20;
const float MIN_SLOPE = 1e-10;

// How far under zero a barycentric weight may be, so that no ray slips between two triangles.
const float DILATION = 2e-6;

struct Primitive {
    int kind;
    vec3 origin;        // the centre of a sphere or a stick, or a triangle's first corner
    float radius;       // of a sphere or a stick
    vec3 second;        // a stick's unit axis, or a triangle's second corner
    float half_length;  // of a stick
    vec3 third;         // a triangle's third corner
};

// Where a primitive is stored.
struct Storage {
    ivec3 texels;
    vec3 packed_normals; // of a triangle's corners
    mat3x4 operator;
};

uint slot_of(uint id) {
    return id & ((1u << slot_bits) - 1u);
}

int kind_of(uint id) {
    int kind = SPHERE;
#ifdef STICKS
    if (slot_of(id) >= first_stick_slot) kind = STICK;
#endif
#ifdef MESHES
    if (slot_of(id) >= first_triangle_slot) kind = TRIANGLE;
#endif
    return kind;
}

vec3 to_eye(Storage storage, vec4 point) {
#ifdef COPIES
    point.xyz = point * storage.operator;
#endif
    return (modelview * point).xyz * vec3(1.0, 1.0, -1.0);
}

ivec3 corners_of(uvec4 triangle) {
#ifdef PACKED_TRIANGLES
    // Two words hold three indices of 21 bits, the last of them in their high bits.
    return ivec3(triangle.xy & 0x1fffffu, triangle.x >> 21 | triangle.y >> 21 << 11);
#else
    return ivec3(triangle);
#endif
}

Primitive fetch(uint id, out Storage storage) {
    uint slot = slot_of(id);
    int kind = kind_of(id);
    storage.texels = ivec3(slot);
    storage.packed_normals = vec3(0.0);
    storage.operator = mat3x4(1.0);
    bool is_stick = false;
    bool is_triangle = false;
#ifdef MESHES
    is_triangle = kind == TRIANGLE;
    if (is_triangle) storage.texels = corners_of(texelFetch(triangles, int(slot - first_triangle_slot)));
#endif
#ifdef STICKS
    is_stick = kind == STICK;
    if (is_stick) storage.texels.xy = int(2u * slot - first_stick_slot) + ivec2(0, 1);
#endif
#ifdef PAGED
    storage.texels += texelFetch(page_table, int(slot >> 6)).r;
#endif
#ifdef COPIES
    for (int row = 0; row < 3; row++) storage.operator[row] = texelFetch(operators, 3 * int(id >> slot_bits) + row);
    // A mirror turns the winding round.
    if (is_triangle && determinant(mat3(storage.operator)) < 0.0) storage.texels.yz = storage.texels.zy;
#endif
    vec4 first = texelFetch(points, storage.texels.x);
    vec3 origin = to_eye(storage, vec4(first.xyz, 1.0));
    Primitive primitive = Primitive(kind, origin, first.w, vec3(0.0, 0.0, 1.0), 0.0, vec3(0.0));
    if (is_stick || is_triangle) {
        vec4 second = texelFetch(points, storage.texels.y);
        primitive.second = to_eye(storage, vec4(second.xyz, 1.0));
        storage.packed_normals.xy = vec2(first.w, second.w);
    }
    if (is_stick) {
        vec3 half_axis = 0.5 * (primitive.second - primitive.origin);
        primitive.origin += half_axis;
        primitive.half_length = max(length(half_axis), MIN_LENGTH);
        primitive.second = half_axis / primitive.half_length;
    }
    if (is_triangle) {
        vec4 third = texelFetch(points, storage.texels.z);
        primitive.third = to_eye(storage, vec4(third.xyz, 1.0));
        primitive.radius = 0.0;
        storage.packed_normals.z = third.w;
    }
    return primitive;
}

// A ray's points are `offset + t * direction` from a primitive's origin, at the origin's depth plus t.
// Measuring from there keeps every number small, however far away the eye is.
struct Hit {
    vec3 offset;
    vec3 direction;
    float entry; // the t at which it enters
    bool is_hit;
    bool is_flat_end;
    float clip_distance; // from the clip plane, where t is 0
    float clip_rate;     // how that grows with t
    vec3 barycentric;
    float signed_area; // of a triangle as the ray sees it: negative from behind
};

vec2 offset_from(vec2 ray, vec3 point) {
    return unproject(ray, point.z) - point.xy;
}

float edge_function(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

Hit intersect(Primitive primitive, vec2 pixel) {
    vec2 ray = ray_at(pixel);
    Hit hit;
    hit.offset = vec3(offset_from(ray, primitive.origin), 0.0);
    hit.direction = vec3(ray * perspective, 1.0);
    vec3 m = hit.offset;
    vec3 n = hit.direction;
#ifdef STICKS
    // Crossed with the axis, the ray is m + t n, and a stick's side is a circle.
    bool is_stick = primitive.kind == STICK;
    vec3 axis = primitive.second;
    m = is_stick ? cross(m, axis) : m;
    n = is_stick ? cross(n, axis) : n;
#endif
    float inverse_square = 1.0 / (dot(n, n) + MIN_SQUARE);
    float closest = -dot(m, n) * inverse_square;
    vec3 gap = m + closest * n;
    float discriminant = primitive.radius * primitive.radius - dot(gap, gap);
    float half_chord = sqrt(max(discriminant, 0.0) * inverse_square);
    float exit = closest + half_chord;
    float max_depth = far;
    hit.entry = closest - half_chord;
    hit.is_hit = discriminant > 0.0;
    hit.is_flat_end = false;
    hit.barycentric = vec3(1.0, 0.0, 0.0);
    hit.signed_area = 1.0;
#ifdef STICKS
    if (is_stick) {
        // The slab between the flat ends.
        float along = dot(hit.direction, axis);
        float depth_per_length = 1.0 / max(abs(along), MIN_SLOPE);
        float slab_middle = dot(hit.offset, axis) * (along < 0.0 ? depth_per_length : -depth_per_length);
        float half_slab = primitive.half_length * depth_per_length;
        hit.is_flat_end = slab_middle - half_slab > hit.entry;
        hit.entry = max(hit.entry, slab_middle - half_slab);
        exit = min(exit, slab_middle + half_slab);
    }
#endif
#ifdef MESHES
    if (primitive.kind == TRIANGLE) {
        vec2 a = hit.offset.xy;
        vec2 b = offset_from(ray, primitive.second);
        vec2 c = offset_from(ray, primitive.third);
        vec3 areas = vec3(edge_function(b, c), edge_function(c, a), edge_function(a, b));
        hit.signed_area = areas.x + areas.y + areas.z;
        hit.barycentric = areas / hit.signed_area;
        // The test against its box holds even when it is seen edge on.
        vec4 box = vec4(-min(a, min(b, c)), max(a, max(b, c)));
        hit.is_hit = (shows_back_faces ? abs(hit.signed_area) : hit.signed_area) > 0.0
            && all(greaterThan(hit.barycentric, vec3(-DILATION)))
            && all(greaterThanEqual(box, vec4(0.0)));
        vec2 rise = vec2(primitive.second.z, primitive.third.z) - primitive.origin.z;
        hit.entry = clamp(dot(hit.barycentric.yz, rise), min(0.0, min(rise.x, rise.y)), max(0.0, max(rise.x, rise.y)));
        exit = hit.entry;
        max_depth = INFINITE_DEPTH; // a back face past the slab still marks a cap
    }
#endif
    // What the slab leaves of the interval of t, and how far its ends are from the clip plane.
    vec2 interval = vec2(max(hit.entry, near - primitive.origin.z), min(exit, max_depth - primitive.origin.z));
    hit.clip_distance = dot(clip_plane, vec4(primitive.origin + hit.offset, 1.0));
    hit.clip_rate = dot(clip_plane.xyz, hit.direction);
    vec2 distances = hit.clip_distance + interval * hit.clip_rate;
    hit.is_hit = hit.is_hit && interval.x <= interval.y && max(distances.x, distances.y) >= 0.0;
    return hit;
}
