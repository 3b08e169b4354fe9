// Pixels and their rays. Points are in eye space with depth, the distance ahead, in place of z.

uniform vec2 ray_corner;   // the ray coordinates of the bottom left corner
uniform vec2 ray_step;     // how much they grow from one pixel to the next
uniform float perspective; // 1 or 0
uniform vec2 texel_size;   // of the render targets, in texture coordinates

// The depth of a pixel that shows nothing.
const float INFINITE_DEPTH = 1e30;

// The ray coordinates of a point that is given in pixels.
vec2 ray_at(vec2 pixel) {
    return pixel * ray_step + ray_corner;
}

// A texel of a render target, given by its centre. On llvmpipe this takes half the time of `texelFetch`.
uvec4 read_target(usampler2DArray target, vec2 centre, int layer) {
    return textureLod(target, vec3(centre * texel_size, layer), 0.0);
}

// Where a ray is at a depth.
vec2 unproject(vec2 ray, float depth) {
    return ray * (perspective > 0.0 ? depth : 1.0);
}

float pixel_height_at(float depth) {
    return unproject(ray_step, depth).y;
}
