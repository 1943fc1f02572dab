void main() { gl_FragColor = vec4(neighbour(place().y, 0.0)); }
