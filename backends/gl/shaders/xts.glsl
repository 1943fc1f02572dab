
// XTS. Each lane encrypts the tweak, jumps to its first block, and then steps by x^lanes.

// Times x^bits, for up to 24 bits.
uvec4 shifted_tweak(uvec4 tweak, uint bits) {
  uvec4 over = (tweak.wxyz >> 1) >> (31u - bits);
  over.x ^= (over.x << 1) ^ (over.x << 2) ^ (over.x << 7);
  return (tweak << bits) ^ over;
}

// A bit at a time: only the later segments of a long unit need it, and only once.
uvec4 tweak_product(uvec4 tweak, uvec4 factor) {
  uvec4 product = uvec4(0);
  while (factor != uvec4(0)) {
    product ^= tweak & (0u - (factor.x & 1u));
    factor = (factor >> 1) | (uvec4(factor.yzw, 0) << 31);
    tweak = shifted_tweak(tweak, 1u);
  }
  return product;
}

uvec4 first_tweak() {
  uint keys = segment.key + SCHEDULE_BLOCKS;
  uvec4 state = segment.iv ^ key_blocks[keys];
  for (uint i = 1u; i < uint(ROUNDS); ++i) state = full_round(state, key_blocks[keys + i], false);
  state = last_round(state, key_blocks[keys + LAST_ROUND_KEY], false);
  if (segment.blocks_before > 0u) state = tweak_product(state, work_block(segment.extras));
  return shifted_tweak(state, lane);
}

// With a tail, the last whole block's lane takes one more step, which steals from the first. One
// loop does it all, so that the cipher's code stands once.
void run_segment() {
  uint tail_bytes = segment.bytes % 16u;
  uint whole = segment.bytes / 16u;
  uvec4 tweak = first_tweak();
  uvec4 stolen = uvec4(0);
  bool second_step = false;
  for (uint at = lane; at < whole;) {
    bool last_pair = tail_bytes > 0u && at + 1u == whole;
    bool first_step = last_pair && !second_step;
    // Decryption takes the pair's two tweaks in the other order.
    uvec4 mask = shifted_tweak(tweak, last_pair && second_step == ENCRYPTING ? 1u : 0u);
    uvec4 text = input_blocks[segment.start + at + (second_step ? 1u : 0u)];
    if (second_step) text = stolen ^ first_bytes(stolen ^ text, tail_bytes);
    stolen = cipher(text ^ mask) ^ mask;
    output_blocks[segment.start + at + (first_step ? 1u : 0u)] = stolen;
    second_step = first_step;
    if (!first_step) {
      at += lanes;
      tweak = shifted_tweak(tweak, lanes);
    }
  }
}
