// Covers a solid's outline with a quad or a square point, or one contested pixel of it with a point.

layout(location = 0) in uvec2 job; // an id; and the length of the run that it starts, or a pixel
uniform uint proxy;
uniform bool backwards; // whether a run is drawn from its end
uniform vec2 depth_range;

const uint QUAD = 0u;
const uint PIXEL = 2u;

flat out uint id;
invariant flat out vec4 ball;
#if defined STICKS || defined MESHES
invariant flat out vec4 rod;
#endif
#ifdef MESHES
invariant flat out vec3 third;
#endif

// A box in ray coordinates is its least x and y, negated, and its greatest. So `max` joins two.
// This is the one round a sphere that is wholly ahead of the eye.
vec4 outline(vec3 centre, float radius) {
    vec4 middle = vec4(-centre.xy, centre.xy);
    if (perspective == 0.0) return middle + radius;
    float flatness = (centre.z - radius) * (centre.z + radius);
    return (middle * centre.z + sqrt(centre.xy * centre.xy + flatness).xyxy * radius) / flatness;
}

// A point in ray coordinates, at a depth that no part of the solid is before.
vec4 position(vec2 ray, float front) {
    float depth = clamp((front - depth_range.x) * depth_range.y - 1e-5, 0.0, 0.99999);
    return vec4((projection * vec4(ray, -1.0, 1.0)).xy, 2.0 * depth - 1.0, 1.0);
}

const vec4 NOWHERE = vec4(0.0, 0.0, 2.0, 1.0);

// A corner of the quad, or the middle of the square.
vec4 cover(Solid solid, vec2 side) {
    float radius = max(solid.radius, 0.0) + 2e-6 * length(solid.centre);
    vec2 slack = grid.zw / 16.0; // GL may snap corners to sixteenths of a pixel
    vec3 half_axis = solid.axis * solid.half_length;
    vec3 low = solid.centre - abs(half_axis) - radius;
    vec3 high = solid.centre + abs(half_axis) + radius;
#ifdef MESHES
    bool triangle = solid.radius < 0.0;
    if (triangle) {
        low = min(solid.centre, min(solid.axis, solid.third)) - radius;
        high = max(solid.centre, max(solid.axis, solid.third)) + radius;
    }
#endif
    if (high.z < near) return NOWHERE;

    vec4 box;
    if (perspective > 0.0 && low.z <= near) {
        box = vec4(-low.xy, high.xy);
        box = max(box / near, box / high.z);
    } else {
        box = outline(solid.centre - half_axis, radius);
#ifdef STICKS
        vec4 end = outline(solid.centre + half_axis, radius);
        vec4 middles = 0.5 * vec4(box.zw - box.xy, end.zw - end.xy);
        vec2 run = middles.zw - middles.xy;
        vec2 width = 0.5 * max(box.xy + box.zw, end.xy + end.zw) + slack;
        if (proxy == QUAD && dot(run, run) > 4.0 * dot(width, width) && low.z > solid.half_length) {
            vec2 along = normalize(run);
            vec2 outwards = side.x * along + side.y * vec2(-along.y, along.x);
            return position((side.x < 0.0 ? middles.xy : middles.zw) + outwards * length(width), low.z);
        }
        box = max(box, end);
#endif
#ifdef MESHES
        if (triangle) {
            // One that faces away by far more than rounding can explain meets no ray.
            vec3 sight = perspective > 0.0 ? solid.centre / high.z : vec3(0.0, 0.0, 1.0);
            float area = dot(cross(solid.axis - solid.centre, solid.third - solid.centre), sight);
            float size = distance(low, high) * (1.0 + length(sight));
            if (!insides && area < -1e-5 * size * (length(solid.centre) + size)) return NOWHERE;
            box = max(box, max(outline(solid.axis, radius), outline(solid.third, radius)));
        }
#endif
    }
    // Within the picture, so that GL has nothing to clip.
    vec2 far_corner = grid.xy + 2.0 / vec2(projection[0][0], projection[1][1]);
    box = clamp(vec4(-box.xy - slack, box.zw + slack), grid.xyxy, far_corner.xyxy);
    if (proxy == QUAD) return position(mix(box.xy, box.zw, greaterThan(side, vec2(0.0))), low.z);

    // The edges of the pixels whose middles are in the box.
    vec4 edges = floor((box - grid.xyxy) / grid.zwzw + 0.5);
    vec2 size = edges.zw - edges.xy;
    gl_PointSize = max(1.0, max(size.x, size.y));
    return min(size.x, size.y) > 0.0 ? position((edges.xy + 0.5 * size) * grid.zw + grid.xy, low.z) : NOWHERE;
}

void main() {
    uint place = proxy == PIXEL ? 0u : uint(proxy == QUAD ? gl_VertexID >> 2 : gl_VertexID);
    bool listed = proxy != PIXEL && place < job.y;
    id = job.x + (listed ? backwards ? job.y - 1u - place : place : 0u);
    Record record;
    Solid solid = fetch(id, record);
    ball = vec4(solid.centre, solid.radius);
#if defined STICKS || defined MESHES
    rod = vec4(solid.axis, solid.half_length);
#endif
#ifdef MESHES
    third = solid.third;
#endif
    gl_PointSize = 1.0;
    vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0;
    vec2 pixel = vec2(job.y & 0xffffu, job.y >> 16) + 0.5;
    gl_Position = proxy == PIXEL ? position(pixel * grid.zw + grid.xy, -BEYOND) : listed ? cover(solid, side) : NOWHERE;
}
