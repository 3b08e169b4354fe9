// Fills the visibility buffer: casts a pixel's ray at one primitive, and writes its id at the depth where the ray
// enters it. That may be in front of a cut, which gives every cap a depth of its own.

uniform float min_depth;   // the least that is possible
uniform float depth_scale; // one over the distance from there to the greatest

#ifdef PEELED
// Only what lies behind the surface in this layer is drawn, by the factor of `src/render/frame/peeling.rs`.
uniform usampler2DArray layers;
uniform float front_layer;
uniform float peel_factor;
#endif

flat in uint id;
invariant flat in vec4 origin_and_radius;
#if defined STICKS || defined MESHES
invariant flat in vec4 second_and_half_length;
#else
const vec4 second_and_half_length = vec4(0.0);
#endif
#ifdef MESHES
invariant flat in vec3 third;
#else
const vec3 third = vec3(0.0);
#endif

out uint visible_id;

void main() {
    Primitive primitive = Primitive(kind_of(id), origin_and_radius.xyz, origin_and_radius.w,
        second_and_half_length.xyz, second_and_half_length.w, third);
    Hit hit = intersect(primitive, gl_FragCoord.xy);
    if (!hit.is_hit) discard;
#ifdef PEELED
    float front = uintBitsToFloat(read_target(layers, gl_FragCoord.xy, int(front_layer)).r);
    if (primitive.origin.z + hit.entry <= front * peel_factor) discard;
#endif
    gl_FragDepth = (primitive.origin.z + (hit.entry - min_depth)) * depth_scale;
    visible_id = id;
}
