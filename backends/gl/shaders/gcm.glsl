
// GCM. A segment's hash input is its header blocks, its text and perhaps the block of lengths. Each
// lane hashes its own blocks by Horner's rule with H^lanes, multiplies by the power of H that its
// last block is owed, and adds that to the segment's sum. The field is as in common/ghash.hpp.
const uint STORED_POWERS = 8u;

// Between a block and its element, either way.
uvec4 reversed(uvec4 block) { return swap_bytes(block.wzyx); }

// Three carry-less products from integer ones, as in BearSSL. Of each factor's bits every fourth is
// taken, so at most eight meet in a place, and their carries stay in the gap above it.
void spaced_products(uvec3 one, uvec3 other, out uvec3 low, out uvec3 high) {
  const uint fourths = 0x11111111u;
  low = high = uvec3(0);
  for (int place = 0; place < 4; ++place) {
    for (int i = 0; i < 4; ++i) {
      uvec3 upper, lower;
      umulExtended(one & (fourths << i), other & (fourths << ((place + 4 - i) % 4)), upper, lower);
      low ^= lower & (fourths << place);
      high ^= upper & (fourths << place);
    }
  }
}

// Of 64 bits by 64, by Karatsuba's method.
uvec4 carryless_product(uvec2 one, uvec2 other) {
  uvec3 low, high;
  spaced_products(uvec3(one, one.x ^ one.y), uvec3(other, other.x ^ other.y), low, high);
  return uvec4(low.x, high.x ^ low.z ^ low.x ^ low.y, low.y ^ high.z ^ high.x ^ high.y, high.y);
}

// Adds the multiple of x^128 + x^127 + x^126 + x^121 + 1 that clears the lowest word, which goes.
uvec4 folded(uvec4 words) {
  uint low = words.x;
  return uvec4(words.yz, words.w ^ (low << 31) ^ (low << 30) ^ (low << 25),
               low ^ (low >> 1) ^ (low >> 2) ^ (low >> 7));
}

uvec4 hash_product(uvec4 one, uvec4 other) {
  uvec4 low = carryless_product(one.xy, other.xy);
  uvec4 high = carryless_product(one.zw, other.zw);
  uvec4 middle = carryless_product(one.xy ^ one.zw, other.xy ^ other.zw) ^ low ^ high;
  return high ^ folded(folded(middle ^ folded(folded(low))));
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

void run_segment() {
  uint text_end = segment.header_blocks + (segment.bytes + 15u) / 16u;
  uint end = text_end + segment.closes;
  if (lane >= end) return;
  uvec4 stride = power_of_h(lanes);
  uvec4 sum = uvec4(0);
  uvec4 mask = uvec4(0);
  uint place = lane;
  for (; place < end; place += lanes) {
    uint at = place - segment.header_blocks;
    bool is_text = place >= segment.header_blocks && place < text_end;
    uvec4 block, stream = uvec4(0);
    if (place >= segment.header_blocks) stream = cipher(is_text ? counter_of(at) : segment.iv);
    if (is_text) {
      block = input_blocks[segment.start + at];
      output_blocks[segment.start + at] = block ^ stream;
      if (ENCRYPTING) block ^= stream;
      if (at == segment.bytes / 16u) block = first_bytes(block, segment.bytes % 16u);
    } else {
      block = work_block(segment.extras + min(place, segment.header_blocks));
      mask = stream;
    }
    sum = hash_product(sum, stride) ^ reversed(block);
  }
  sum = reversed(times_power(sum, end + lanes - place + segment.blocks_after)) ^ mask;
  uint sum_at = 4u * (arguments[0].z + segment_number);
  for (uint i = 0u; i < 4u; ++i) atomicXor(work[sum_at + i], sum[i]);
}
