#version 100
// Stands before each stage of Pilkington and Irwin's method. A texel's red channel is one byte, and
// a state is 4 x 4 texels, with its columns along x. ES 2.0 has no bit operations, so XOR is a table.
precision highp float;

uniform highp sampler2D states;
uniform highp sampler2D byte_tables;  // red: the S-box; green: times 2; blue: times 3
uniform highp sampler2D xor_table;
uniform highp sampler2D round_keys;   // 4 x 64: each round's key, shaped like a state
uniform vec2 states_size;
uniform float round_number;
// In place of gl_FragCoord, which is mediump and so may lose a texel's centre from 1024 on.
varying vec2 position;

// This texel's column and row within its state.
vec2 place() { return mod(floor(position), 4.0); }

// Another byte of the same state, so many columns and rows on, wrapping around.
float neighbour(float columns, float rows) {
  vec2 wanted = mod(place() + vec2(columns, rows), 4.0);
  return texture2D(states, (floor(position) - place() + wanted + 0.5) / states_size).r;
}

float own_byte() { return texture2D(states, (floor(position) + 0.5) / states_size).r; }

// The centre of the texel that a byte picks.
float centre(float value) { return (255.0 * value + 0.5) / 256.0; }

vec3 look_up(float value) { return texture2D(byte_tables, vec2(centre(value), 0.5)).rgb; }

float exclusive_or(float one, float other) {
  return texture2D(xor_table, vec2(centre(one), centre(other))).r;
}
