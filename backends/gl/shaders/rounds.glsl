// AES's rounds with one T-table. The host puts these in front:
//   #version 310 es
//   ROUNDS, INVERSE (true or false), GROUP_SIZE, TABLE_SIZE, and one of ECB, CBC, CTR, XTS, GCM
//   one of CONSTANT_TABLE (with TABLE_ENTRIES), TEXTURE_TABLE, SHARED_TABLE
precision highp int;

layout(local_size_x = GROUP_SIZE) in;
layout(std430, binding = 0) readonly restrict buffer Input { uvec4 input_blocks[]; };
layout(std430, binding = 1) restrict buffer Output { uvec4 output_blocks[]; };
layout(location = 0) uniform uvec4 arguments[2];

#ifdef CONSTANT_TABLE
const uint table[TABLE_SIZE] = uint[TABLE_SIZE](TABLE_ENTRIES);
#else
layout(binding = 0) uniform highp usampler2D table_texture;
#endif

// A macro, since barrier() may stand only in main().
#ifdef SHARED_TABLE
shared uint table[TABLE_SIZE];
void fill_table() {
  for (int i = int(gl_LocalInvocationIndex); i < TABLE_SIZE; i += GROUP_SIZE) {
    table[i] = texelFetch(table_texture, ivec2(i, 0), 0).x;
  }
}
#define PREPARE_TABLE fill_table(); memoryBarrierShared(); barrier();
#else
#define PREPARE_TABLE
#endif

uint entry(uint index) {
#ifdef TEXTURE_TABLE
  return texelFetch(table_texture, ivec2(index, 0), 0).x;
#else
  return table[index];
#endif
}

// The entries for one row of the state, in the columns to which ShiftRows moves it. Where there are
// two tables, the forward one is the second.
uvec4 entries(uvec4 state, int row, bool inverted) {
  int steps = inverted ? (4 - row) % 4 : row;
  uvec4 columns = steps == 0 ? state : steps == 1 ? state.yzwx : steps == 2 ? state.zwxy : state.wxyz;
  uvec4 at = ((columns >> (8 * row)) & 255u) + (inverted ? 0u : uint(TABLE_SIZE - 256));
  return uvec4(entry(at.x), entry(at.y), entry(at.z), entry(at.w));
}

uvec4 turned(uvec4 words, int bits) { return (words << bits) | (words >> (32 - bits)); }

uvec4 full_round(uvec4 state, uvec4 key, bool inverted) {
  return key ^ entries(state, 0, inverted) ^ turned(entries(state, 1, inverted), 8) ^
         turned(entries(state, 2, inverted), 16) ^ turned(entries(state, 3, inverted), 24);
}

// An entry holds s times 2, 1, 1, 3, or times 14, 9, 13, 11. Either way its bytes add up to s.
uvec4 substituted(uvec4 state, int row, bool inverted) {
  uvec4 words = entries(state, row, inverted);
  words ^= words >> 16;
  return ((words ^ (words >> 8)) & 255u) << (8 * row);
}

uvec4 last_round(uvec4 state, uvec4 key, bool inverted) {
  return key ^ substituted(state, 0, inverted) ^ substituted(state, 1, inverted) ^
         substituted(state, 2, inverted) ^ substituted(state, 3, inverted);
}

// Unrolled, since llvmpipe counts the steps of all loops against one silent limit.
#define THROUGH_9(STEP) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9)
#if ROUNDS == 10
#define EACH_FULL_ROUND(STEP) THROUGH_9(STEP)
#elif ROUNDS == 12
#define EACH_FULL_ROUND(STEP) THROUGH_9(STEP) STEP(10) STEP(11)
#else
#define EACH_FULL_ROUND(STEP) THROUGH_9(STEP) STEP(10) STEP(11) STEP(12) STEP(13)
#endif

uvec4 round_key(int number);  // from 0 to ROUNDS

uvec4 cipher(uvec4 state) {
  state ^= round_key(0);
#define RUN_ROUND(number) state = full_round(state, round_key(number), INVERSE);
  EACH_FULL_ROUND(RUN_ROUND)
  return last_round(state, round_key(ROUNDS), INVERSE);
}

uvec4 swap_bytes(uvec4 words) {
  return turned(words & 0x00ff00ffu, 24) | turned(words & 0xff00ff00u, 8);
}

// Over all 128 bits, big-endian.
uvec4 advanced(uvec4 counter, uint blocks) {
  uvec4 words = swap_bytes(counter);
  words.w = uaddCarry(words.w, blocks, blocks);
  words.z = uaddCarry(words.z, blocks, blocks);
  words.y = uaddCarry(words.y, blocks, blocks);
  words.x += blocks;
  return swap_bytes(words);
}
