
// One message under one key, a block for each invocation.
layout(std140, binding = 0) uniform Keys { uvec4 keys[15]; };

uvec4 round_key(int number) { return keys[number]; }

void main() {
  PREPARE_TABLE
  uint block_count = arguments[0].x;
  uvec4 iv = arguments[1];
  uint at = gl_GlobalInvocationID.x;
#ifdef CBC
  if (!INVERSE) {
    if (at != 0u) return;
    for (; at < block_count; ++at) {
      iv = cipher(iv ^ input_blocks[at]);
      output_blocks[at] = iv;
    }
    return;
  }
#endif
  if (at >= block_count) return;
#if defined(CBC)
  output_blocks[at] = cipher(input_blocks[at]) ^ (at == 0u ? iv : input_blocks[at - 1u]);
#elif defined(CTR)
  output_blocks[at] = cipher(advanced(iv, at)) ^ input_blocks[at];
#else
  output_blocks[at] = cipher(input_blocks[at]);
#endif
}
