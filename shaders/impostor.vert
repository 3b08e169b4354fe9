// Covers a primitive's outline with a quad or a point sprite, or one ambiguous pixel of it with a point.

layout(location = 0) in uvec2 item; // an id; and the length of the run that it starts, or a packed pixel
uniform uint shape;
uniform bool backwards; // whether a run is drawn from its end
uniform float min_depth;
uniform float depth_scale;

// Two of the shapes that `src/render/opengl/draw_calls.rs` lists. The third is a point sprite.
const uint QUAD = 0u;
const uint PIXEL = 2u;

const vec4 CULLED = vec4(0.0, 0.0, 2.0, 1.0); // outside the clip volume
const float SUBPIXELS = 16.0;     // GL may snap corners to these parts of a pixel
const float RADIUS_MARGIN = 2e-6; // for rounding, as a part of the distance from the eye
const float AREA_MARGIN = 1e-5;   // the same for the area that tells a back face
const float DEPTH_MARGIN = 1e-5;  // the same for window depth
const float MAX_WINDOW_DEPTH = 0.99999;

flat out uint id;
invariant flat out vec4 origin_and_radius;
#if defined STICKS || defined MESHES
invariant flat out vec4 second_and_half_length;
#endif
#ifdef MESHES
invariant flat out vec3 third;
#endif

// A box in ray coordinates is its least x and y, negated, and its greatest. So `max` joins two.
// This is the one round a sphere that is wholly ahead of the eye.
vec4 sphere_box(vec3 centre, float radius) {
    vec4 middle = vec4(-centre.xy, centre.xy);
    if (perspective == 0.0) return middle + radius;
    float tangent_squared = (centre.z - radius) * (centre.z + radius);
    return (middle * centre.z + sqrt(centre.xy * centre.xy + tangent_squared).xyxy * radius) / tangent_squared;
}

// A point in ray coordinates, at a depth that no part of the primitive is in front of.
vec4 clip_position(vec2 ray, float front) {
    float depth = clamp((front - min_depth) * depth_scale - DEPTH_MARGIN, 0.0, MAX_WINDOW_DEPTH);
    return vec4((projection * vec4(ray, -1.0, 1.0)).xy, 2.0 * depth - 1.0, 1.0);
}

// A corner of the quad, or the middle of the point sprite.
vec4 impostor_vertex(Primitive primitive, vec2 corner) {
    vec3 origin = primitive.origin;
    float radius = primitive.radius + RADIUS_MARGIN * length(origin);
    vec2 margin = ray_step / SUBPIXELS;
    vec3 half_axis = primitive.second * primitive.half_length;
    vec3 low = origin - abs(half_axis) - radius;
    vec3 high = origin + abs(half_axis) + radius;
#ifdef MESHES
    if (primitive.kind == TRIANGLE) {
        low = min(origin, min(primitive.second, primitive.third)) - radius;
        high = max(origin, max(primitive.second, primitive.third)) + radius;
    }
#endif
    if (high.z < near) return CULLED;

    vec4 box;
    if (perspective > 0.0 && low.z <= near) {
        box = vec4(-low.xy, high.xy);
        box = max(box / near, box / high.z);
    } else {
        box = sphere_box(origin - half_axis, radius);
#ifdef STICKS
        // A long stick gets a quad that is turned to lie along it.
        vec4 end_box = sphere_box(origin + half_axis, radius);
        vec2 start = 0.5 * (box.zw - box.xy);
        vec2 end = 0.5 * (end_box.zw - end_box.xy);
        vec2 run = end - start;
        vec2 half_width = 0.5 * max(box.xy + box.zw, end_box.xy + end_box.zw) + margin;
        if (shape == QUAD && dot(run, run) > 4.0 * dot(half_width, half_width) && low.z > primitive.half_length) {
            vec2 along = normalize(run);
            vec2 outwards = corner.x * along + corner.y * vec2(-along.y, along.x);
            return clip_position((corner.x < 0.0 ? start : end) + outwards * length(half_width), low.z);
        }
        box = max(box, end_box);
#endif
#ifdef MESHES
        if (primitive.kind == TRIANGLE) {
            // Back-face culling, of those that face away by far more than rounding can explain.
            vec3 sight = perspective > 0.0 ? origin / high.z : vec3(0.0, 0.0, 1.0);
            float area = dot(cross(primitive.second - origin, primitive.third - origin), sight);
            float size = distance(low, high) * (1.0 + length(sight));
            if (!shows_back_faces && area < -AREA_MARGIN * size * (length(origin) + size)) return CULLED;
            box = max(box, max(sphere_box(primitive.second, radius), sphere_box(primitive.third, radius)));
        }
#endif
    }
    // Within the viewport, so that GL has nothing to clip.
    vec2 far_corner = ray_corner + 2.0 / vec2(projection[0][0], projection[1][1]);
    box = clamp(vec4(-box.xy - margin, box.zw + margin), ray_corner.xyxy, far_corner.xyxy);
    if (shape == QUAD) return clip_position(mix(box.xy, box.zw, greaterThan(corner, vec2(0.0))), low.z);

    // The edges of the pixels whose centres are in the box.
    vec4 edges = floor((box - ray_corner.xyxy) / ray_step.xyxy + 0.5);
    vec2 size = edges.zw - edges.xy;
    gl_PointSize = max(1.0, max(size.x, size.y));
    return min(size.x, size.y) > 0.0 ? clip_position(ray_at(edges.xy + 0.5 * size), low.z) : CULLED;
}

void main() {
    uint first_id = item.x;
    uint run_length = item.y;
    uint index = shape == PIXEL ? 0u : uint(shape == QUAD ? gl_VertexID >> 2 : gl_VertexID);
    bool is_in_run = shape != PIXEL && index < run_length;
    id = first_id + (is_in_run ? backwards ? run_length - 1u - index : index : 0u);
    Storage storage;
    Primitive primitive = fetch(id, storage);
    origin_and_radius = vec4(primitive.origin, primitive.radius);
#if defined STICKS || defined MESHES
    second_and_half_length = vec4(primitive.second, primitive.half_length);
#endif
#ifdef MESHES
    third = primitive.third;
#endif
    gl_PointSize = 1.0;
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0;
    vec2 pixel = vec2(item.y & 0xffffu, item.y >> 16) + 0.5;
    gl_Position = shape == PIXEL ? clip_position(ray_at(pixel), -INFINITE_DEPTH)
        : is_in_run ? impostor_vertex(primitive, corner) : CULLED;
}
