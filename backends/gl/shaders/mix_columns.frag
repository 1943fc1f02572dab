void main() {
  float products = exclusive_or(look_up(own_byte()).g, look_up(neighbour(0.0, 1.0)).b);
  float others = exclusive_or(neighbour(0.0, 2.0), neighbour(0.0, 3.0));
  gl_FragColor = vec4(exclusive_or(products, others));
}
