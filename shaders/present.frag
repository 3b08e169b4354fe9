// Copies a finished picture to the window.

uniform sampler2D picture;

in vec2 place;
out vec4 texel;

void main() {
    texel = texture(picture, place);
}
