void main() { gl_FragColor = vec4(look_up(own_byte()).r); }
