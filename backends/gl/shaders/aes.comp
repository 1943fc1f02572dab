// AES with one T-table, a block for each invocation. The host puts these in front:
//   #version 310 es
//   ROUNDS, INVERSE (0 or 1), GROUP_SIZE, and TABLE_ENTRIES
//   one of ECB, CBC, CTR; and one of CONSTANT_TABLE, TEXTURE_TABLE, SHARED_TABLE
precision highp int;

layout(local_size_x = GROUP_SIZE) in;
layout(std430, binding = 0) readonly restrict buffer Input { uvec4 input_blocks[]; };
layout(std430, binding = 1) writeonly restrict buffer Output { uvec4 output_blocks[]; };
layout(std140, binding = 0) uniform Keys { uvec4 keys[15]; };
layout(location = 0) uniform uint block_count;
layout(location = 1) uniform uvec4 iv;

#ifdef CONSTANT_TABLE
const uint table[256] = uint[256](TABLE_ENTRIES);
#else
layout(binding = 0) uniform highp usampler2D table_texture;
#endif
#ifdef SHARED_TABLE
shared uint table[256];
#endif

uint entry(uint index) {
#ifdef TEXTURE_TABLE
  return texelFetch(table_texture, ivec2(index, 0), 0).x;
#else
  return table[index];
#endif
}

// The entries for one row of the state, in the columns to which ShiftRows moves it.
uvec4 entries(uvec4 columns, int row) {
  uvec4 bytes = (columns >> (8 * row)) & 255u;
  return uvec4(entry(bytes.x), entry(bytes.y), entry(bytes.z), entry(bytes.w));
}

#if INVERSE
#define ROW_1 wxyz
#define ROW_3 yzwx
#else
#define ROW_1 yzwx
#define ROW_3 wxyz
#endif

uvec4 turned(uvec4 words, int bits) { return (words << bits) | (words >> (32 - bits)); }

uvec4 full_round(uvec4 state, uvec4 key) {
  return key ^ entries(state, 0) ^ turned(entries(state.ROW_1, 1), 8) ^
         turned(entries(state.zwxy, 2), 16) ^ turned(entries(state.ROW_3, 3), 24);
}

// An entry holds s times 2, 1, 1, 3, or times 14, 9, 13, 11. Either way its bytes add up to s.
uvec4 substituted(uvec4 columns, int row) {
  uvec4 words = entries(columns, row);
  words ^= words >> 16;
  return ((words ^ (words >> 8)) & 255u) << (8 * row);
}

// Unrolled, since llvmpipe counts the steps of all loops against one silent limit.
#define TWO_ROUNDS(first) state = full_round(full_round(state, keys[first]), keys[first + 1]);

uvec4 cipher(uvec4 state) {
  state = full_round(state ^ keys[0], keys[1]);
  TWO_ROUNDS(2) TWO_ROUNDS(4) TWO_ROUNDS(6) TWO_ROUNDS(8)
#if ROUNDS > 10
  TWO_ROUNDS(10)
#endif
#if ROUNDS > 12
  TWO_ROUNDS(12)
#endif
  return keys[ROUNDS] ^ substituted(state, 0) ^ substituted(state.ROW_1, 1) ^
         substituted(state.zwxy, 2) ^ substituted(state.ROW_3, 3);
}

uvec4 swap_bytes(uvec4 words) {
  return turned(words & 0x00ff00ffu, 24) | turned(words & 0xff00ff00u, 8);
}

uvec4 counter(uint blocks) {
  uvec4 words = swap_bytes(iv);
  words.w = uaddCarry(words.w, blocks, blocks);
  words.z = uaddCarry(words.z, blocks, blocks);
  words.y = uaddCarry(words.y, blocks, blocks);
  words.x += blocks;
  return swap_bytes(words);
}

void main() {
#ifdef SHARED_TABLE
  for (uint i = gl_LocalInvocationIndex; i < 256u; i += uint(GROUP_SIZE)) {
    table[i] = texelFetch(table_texture, ivec2(i, 0), 0).x;
  }
  memoryBarrierShared();
  barrier();
#endif
  uint at = gl_GlobalInvocationID.x;
#if defined(CBC) && !INVERSE
  if (at != 0u) return;
  uvec4 chain = iv;
  for (; at < block_count; ++at) {
    chain = cipher(chain ^ input_blocks[at]);
    output_blocks[at] = chain;
  }
#else
  if (at >= block_count) return;
#if defined(CBC)
  output_blocks[at] = cipher(input_blocks[at]) ^ (at == 0u ? iv : input_blocks[at - 1u]);
#elif defined(CTR)
  output_blocks[at] = cipher(counter(at)) ^ input_blocks[at];
#else
  output_blocks[at] = cipher(input_blocks[at]);
#endif
#endif
}
