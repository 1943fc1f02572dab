void main() {
  vec2 at = (place() + vec2(0.5, 4.0 * round_number + 0.5)) / vec2(4.0, 64.0);
  gl_FragColor = vec4(exclusive_or(own_byte(), texture2D(round_keys, at).r));
}
