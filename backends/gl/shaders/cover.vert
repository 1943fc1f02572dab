#version 100
// One triangle that covers the viewport.
attribute vec2 corner;
uniform vec2 viewport;
varying vec2 position;  // in texels

void main() {
  position = (corner + 1.0) / 2.0 * viewport;
  gl_Position = vec4(corner, 0.0, 1.0);
}
