
// The segments of a burst, each under any key: see common/segment.hpp. The host also defines
// ENCRYPTING (true or false), and one of KEYS_IN_REGISTERS, KEYS_IN_BUFFER.
layout(std430, binding = 2) readonly restrict buffer Keys { uvec4 key_blocks[]; };
layout(std430, binding = 3) restrict buffer Work { uint work[]; };

const uint LAST_ROUND_KEY = 14u;
const uint SCHEDULE_BLOCKS = 15u;

// An invocation takes the blocks `lane`, `lane + lanes`, and so on, of this segment.
struct Segment {
  uvec4 iv;
  uint start, bytes, key, extras;
  uint blocks_before, header_blocks, blocks_after, closes;
} segment;
uint segment_number, lane, lanes;

uvec4 work_block(uint at) {
  return uvec4(work[4u * at], work[4u * at + 1u], work[4u * at + 2u], work[4u * at + 3u]);
}

uvec4 stored_key(int number) {
  return key_blocks[segment.key + (number == ROUNDS ? LAST_ROUND_KEY : uint(number))];
}

#ifdef KEYS_IN_REGISTERS
uvec4 held_keys[ROUNDS + 1];
#define HOLD_KEY(number) held_keys[number] = stored_key(number);
void hold_keys() { HOLD_KEY(0) EACH_FULL_ROUND(HOLD_KEY) HOLD_KEY(ROUNDS) }
uvec4 round_key(int number) { return held_keys[number]; }
#else
void hold_keys() {}
uvec4 round_key(int number) { return stored_key(number); }
#endif

// Up to 15 bytes of the block, and then zeros.
uvec4 first_bytes(uvec4 block, uint bytes) {
  uvec4 whole = uvec4(lessThan(uvec4(0, 1, 2, 3), uvec4(bytes / 4u)));
  uvec4 partial = uvec4(equal(uvec4(0, 1, 2, 3), uvec4(bytes / 4u)));
  return block & ((0u - whole) | ((0u - partial) & ((1u << (8u * (bytes % 4u))) - 1u)));
}

void run_segment();

void main() {
  PREPARE_TABLE
  lanes = 1u << arguments[0].y;
  lane = gl_GlobalInvocationID.x & (lanes - 1u);
  segment_number = gl_GlobalInvocationID.x >> arguments[0].y;
  if (segment_number >= arguments[0].x) return;
  uvec4 places = work_block(3u * segment_number + 1u);
  uvec4 counts = work_block(3u * segment_number + 2u);
  segment = Segment(work_block(3u * segment_number), places.x, places.y, places.z, places.w,
                    counts.x, counts.y, counts.z, counts.w);
  hold_keys();
  run_segment();
}

#if !defined(XTS) && !defined(GCM)
// For CBC encryption there is one lane, so an invocation runs a stream.
void run_segment() {
  uvec4 iv = segment.iv;
  for (uint at = lane; 16u * at < segment.bytes; at += lanes) {
    uvec4 text = input_blocks[segment.start + at];
#if defined(CBC)
    if (!ENCRYPTING && at > 0u) iv = input_blocks[segment.start + at - 1u];
    text = cipher(ENCRYPTING ? text ^ iv : text);
    if (ENCRYPTING) iv = text; else text ^= iv;
#elif defined(CTR)
    text ^= cipher(advanced(iv, at));
#else
    text = cipher(text);
#endif
    output_blocks[segment.start + at] = text;
  }
}
#endif
