// What the two ALUs compute. Common operations are inline, on the host's vector unit.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "qpu/isa/instruction.hpp"

// Inlining lets the caller's instruction set apply.
#define QPU_INLINE __attribute__((always_inline)) inline

namespace aesbench::qpu {

using Half = std::uint32_t __attribute__((vector_size(32)));
using SignedHalf = std::int32_t __attribute__((vector_size(32)));
using HalfBytes = std::uint8_t __attribute__((vector_size(32)));
using Lanes = std::array<std::uint32_t, lanes>;

// Two halves, because compilers split wider vectors badly.
struct alignas(32) Vector {
  Half low;
  Half high;

  QPU_INLINE void set(const Vector& other) {
    low = other.low;
    high = other.high;
  }
  std::uint32_t first() const { return low[0]; }
};

QPU_INLINE Vector splat(std::uint32_t value) { return {Half{} + value, Half{} + value}; }

QPU_INLINE Lanes to_lanes(const Vector& vector) {
  Lanes values;
  std::memcpy(values.data(), &vector, sizeof vector);
  return values;
}

QPU_INLINE Vector to_vector(const Lanes& values) {
  Vector vector;
  std::memcpy(&vector, values.data(), sizeof vector);
  return vector;
}

// Every operation, a lane at a time: the definition, and the path of the rare ones.
Vector add_by_lane(AddOp op, const Vector& x, const Vector& y);
Vector mul_by_lane(MulOp op, const Vector& x, const Vector& y);
// All ones where the operation sets the carry flag.
Vector add_carry(AddOp op, const Vector& x, const Vector& y);
// The operand as the instruction unpacks it.
Vector unpack(const Instruction& in, const Vector& operand);
// What a register that held `old` holds after the instruction packs `result` into it.
Vector pack(const Instruction& in, const Vector& result, const Vector& old);
// Addition or subtraction with signed saturation, for the pack mode that asks for it.
Vector saturating(AddOp op, const Vector& x, const Vector& y);

inline constexpr std::uint8_t pack_saturate_word = 8;

constexpr bool reads_floats(AddOp op) { return op >= AddOp::fadd && op <= AddOp::ftoi; }
constexpr bool yields_floats(AddOp op) {
  return op >= AddOp::fadd && op <= AddOp::itof && op != AddOp::ftoi;
}

namespace half {

QPU_INLINE Half rotate_right(Half x, Half count) { return x >> (count & 31) | x << (-count & 31); }
QPU_INLINE Half shift_signed(Half x, Half count) {
  return reinterpret_cast<Half>(reinterpret_cast<SignedHalf>(x) >> (count & 31));
}
QPU_INLINE Half byte_min(Half x, Half y) {
  const auto a = reinterpret_cast<HalfBytes>(x), b = reinterpret_cast<HalfBytes>(y);
  return reinterpret_cast<Half>(a < b ? a : b);
}
QPU_INLINE Half byte_max(Half x, Half y) { return ~byte_min(~x, ~y); }
QPU_INLINE Half byte_add(Half x, Half y) { return x + byte_min(~x, y); }
QPU_INLINE Half byte_scale(Half x, Half y) {
  Half result{};
  for (int shift = 0; shift < 32; shift += 8) {
    const Half product = (x >> shift & 255) * (y >> shift & 255) + 128;
    result |= (product + (product >> 8)) >> 8 << shift;
  }
  return result;
}
QPU_INLINE Half is_zero(Half x) { return ~shift_signed(x | -x, Half{} + 31); }

template <int n>
QPU_INLINE Half rotate_quads(Half x) {
  constexpr int a = -n & 3, b = (1 - n) & 3, c = (2 - n) & 3, d = (3 - n) & 3;
  return Half{x[a], x[b], x[c], x[d], x[4 + a], x[4 + b], x[4 + c], x[4 + d]};
}

}  // namespace half

QPU_INLINE Vector add_alu(AddOp op, const Vector& x, const Vector& y) {
  switch (op) {
    case AddOp::nop:
    case AddOp::bit_or:
      return {x.low | y.low, x.high | y.high};
    case AddOp::bit_xor:
      return {x.low ^ y.low, x.high ^ y.high};
    case AddOp::bit_and:
      return {x.low & y.low, x.high & y.high};
    case AddOp::add:
      return {x.low + y.low, x.high + y.high};
    case AddOp::sub:
      return {x.low - y.low, x.high - y.high};
    case AddOp::shl:
      return {x.low << (y.low & 31), x.high << (y.high & 31)};
    case AddOp::shr:
      return {x.low >> (y.low & 31), x.high >> (y.high & 31)};
    case AddOp::asr:
      return {half::shift_signed(x.low, y.low), half::shift_signed(x.high, y.high)};
    case AddOp::ror:
      return {half::rotate_right(x.low, y.low), half::rotate_right(x.high, y.high)};
    default:
      const Vector result = add_by_lane(op, x, y);
      return {result.low, result.high};
  }
}

QPU_INLINE Vector mul_alu(MulOp op, const Vector& x, const Vector& y) {
  constexpr std::uint32_t low24 = 0xffffff;
  switch (op) {
    case MulOp::nop:
    case MulOp::v8min:
      return {half::byte_min(x.low, y.low), half::byte_min(x.high, y.high)};
    case MulOp::v8max:
      return {half::byte_max(x.low, y.low), half::byte_max(x.high, y.high)};
    case MulOp::v8adds:
      return {half::byte_add(x.low, y.low), half::byte_add(x.high, y.high)};
    case MulOp::v8muld:
      return {half::byte_scale(x.low, y.low), half::byte_scale(x.high, y.high)};
    case MulOp::mul24:
      return {(x.low & low24) * (y.low & low24), (x.high & low24) * (y.high & low24)};
    default:
      const Vector result = mul_by_lane(op, x, y);
      return {result.low, result.high};
  }
}

// Lane i moves to lane i + count, within its quad or within the whole vector.
QPU_INLINE Vector rotate(const Vector& x, unsigned count, bool within_quads) {
  if (!within_quads) {
    const Half twice[] = {x.low, x.high, x.low, x.high};
    const char* start = reinterpret_cast<const char*>(twice) + 4 * (lanes - count % lanes);
    Half low, high;
    std::memcpy(&low, start, sizeof low);
    std::memcpy(&high, start + sizeof low, sizeof high);
    return {low, high};
  }
  switch (count % 4) {
    case 1:
      return {half::rotate_quads<1>(x.low), half::rotate_quads<1>(x.high)};
    case 2:
      return {half::rotate_quads<2>(x.low), half::rotate_quads<2>(x.high)};
    case 3:
      return {half::rotate_quads<3>(x.low), half::rotate_quads<3>(x.high)};
    default:
      return {x.low, x.high};
  }
}

QPU_INLINE Vector select(const Vector& mask, const Vector& chosen, const Vector& otherwise) {
  return {(mask.low & chosen.low) | (~mask.low & otherwise.low),
          (mask.high & chosen.high) | (~mask.high & otherwise.high)};
}

}  // namespace aesbench::qpu
