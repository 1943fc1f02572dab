
// GCM. A segment's hash input is its header blocks, its text and perhaps the block of lengths. Each
// lane hashes its own blocks by Horner's rule with H^lanes, multiplies by the power of H that its
// last block is owed, and adds that to the segment's sum. The field is as in common/ghash.hpp.
const uint STORED_POWERS = 8u;

// Between a block and its element, either way.
uvec4 reversed(uvec4 block) { return swap_bytes(block.wzyx); }

// Carry-less products come from integer ones, as in BearSSL. Of each factor's 16 bits every third is
// taken, so at most six meet in a place, and their carries stay in the gap above it. Wider factors
// would need umulExtended(), on which the compilers for the Pi and for Mali spill, and take minutes.
uint carryless_16(uint one, uint other) {
  const uvec3 thirds = uvec3(0x49249249u, 0x92492492u, 0x24924924u);
  uvec3 ones = one & thirds & 0xffffu, others = other & thirds & 0xffffu;
  uvec3 places = (ones.x * others ^ ones.y * others.zxy ^ ones.z * others.yzx) & thirds;
  return places.x | places.y | places.z;
}

// Each wider product is three of half the width, by Karatsuba's method.
uvec2 carryless_32(uint one, uint other) {
  uint low = carryless_16(one, other);
  uint high = carryless_16(one >> 16, other >> 16);
  uint middle = carryless_16(one ^ (one >> 16), other ^ (other >> 16)) ^ low ^ high;
  return uvec2(low ^ (middle << 16), high ^ (middle >> 16));
}

// The three are of the low halves, of the halves' sums, and of the high halves. The host gives their
// number, so that no compiler can unroll a loop over them. Unrolled, they need more registers than
// the Pi has. backends/gl/check-compilers shows whether a change here still fits.
#define KARATSUBA_PARTS arguments[0].w

uint factor_of(uint part, uvec2 halves) {
  return (part < 2u ? halves.x : 0u) ^ (part > 0u ? halves.y : 0u);
}

uvec4 carryless_64(uvec2 one, uvec2 other) {
  uvec4 product = uvec4(0);
  for (uint part = 0u; part < KARATSUBA_PARTS; ++part) {
    uvec2 term = carryless_32(factor_of(part, one), factor_of(part, other));
    product.yz ^= term;
    product ^= uvec4(part == 0u ? term : uvec2(0), part == 2u ? term : uvec2(0));
  }
  return product;
}

// Adds the multiple of x^128 + x^127 + x^126 + x^121 + 1 that clears the lowest word, which goes.
uvec4 folded(uvec4 words) {
  uint low = words.x;
  return uvec4(words.yz, words.w ^ (low << 31) ^ (low << 30) ^ (low << 25),
               low ^ (low >> 1) ^ (low >> 2) ^ (low >> 7));
}

// With F for two foldings, the three terms add up to high ^ F(high ^ sums ^ low ^ F(low)).
uvec4 hash_product(uvec4 one, uvec4 other) {
  uvec4 product = uvec4(0);
  for (uint part = 0u; part < KARATSUBA_PARTS; ++part) {
    uvec4 term = carryless_64(uvec2(factor_of(part, one.xz), factor_of(part, one.yw)),
                              uvec2(factor_of(part, other.xz), factor_of(part, other.yw)));
    product ^= term;
    product = part == 1u ? product : term ^ folded(folded(product));
  }
  return product;
}

uvec4 power_of_h(uint exponent) {
  return key_blocks[segment.key + SCHEDULE_BLOCKS + exponent - 1u];
}

// Times H^exponent, which is at least 1. Each step multiplies either the sum or the square, so that
// the product's code stands once.
uvec4 times_power(uvec4 sum, uint exponent) {
  uvec4 factor = power_of_h((exponent - 1u) % STORED_POWERS + 1u);
  uvec4 square = power_of_h(STORED_POWERS);
  for (uint left = (exponent - 1u) / STORED_POWERS, pending = 1u; left + pending > 0u;) {
    bool squaring = pending == 0u && left % 2u == 0u;
    uvec4 product = hash_product(squaring ? square : sum, pending == 1u ? factor : square);
    if (squaring) square = product; else sum = product;
    left = squaring ? left / 2u : left + pending - 1u;
    pending = 0u;
  }
  return sum;
}

// The counter of a text block. GCM counts in 32 bits, and wraps.
uvec4 counter_of(uint at) {
  uvec4 words = swap_bytes(segment.iv);
  words.w += 1u + segment.blocks_before + at;
  return swap_bytes(words);
}

void add_to_sum(uvec4 block) {
  uint sum_at = 4u * (arguments[0].z + segment_number);
  for (uint i = 0u; i < 4u; ++i) atomicXor(work[sum_at + i], block[i]);
}

// Encrypts or decrypts this lane's text. The lane that has the block of lengths adds the tag's mask.
void run_counters(uint text_end, uint end) {
  for (uint place = lane; place < end; place += lanes) {
    if (place < segment.header_blocks) continue;
    uint at = place - segment.header_blocks;
    uvec4 stream = cipher(place < text_end ? counter_of(at) : segment.iv);
    if (place == text_end) {
      add_to_sum(stream);
    } else {
      output_blocks[segment.start + at] = input_blocks[segment.start + at] ^ stream;
    }
  }
}

uvec4 hashed_block(uint place, uint text_end) {
  if (place < segment.header_blocks || place == text_end) {
    return work_block(segment.extras + min(place, segment.header_blocks));
  }
  uint at = place - segment.header_blocks;
  uvec4 block = ENCRYPTING ? output_blocks[segment.start + at] : input_blocks[segment.start + at];
  return at == segment.bytes / 16u ? first_bytes(block, segment.bytes % 16u) : block;
}

// Two loops, since the Pi's registers do not hold the cipher's values beside the hash's.
void run_segment() {
  uint text_end = segment.header_blocks + (segment.bytes + 15u) / 16u;
  uint end = text_end + segment.closes;
  if (lane >= end) return;
  run_counters(text_end, end);
  uvec4 sum = uvec4(0);
  uint place = lane;
  for (; place < end; place += lanes) {
    sum = hash_product(sum, power_of_h(lanes)) ^ reversed(hashed_block(place, text_end));
  }
  add_to_sum(reversed(times_power(sum, end + lanes - place + segment.blocks_after)));
}
