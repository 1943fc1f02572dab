#include "qpu/emulator/alu.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "qpu/emulator/fault.hpp"

namespace aesbench::qpu {
namespace {

using Word = std::uint32_t;

constexpr Word sign_bit = 0x80000000;
constexpr Word exponent_bits = 0x7f800000;

std::int32_t as_signed(Word word) { return static_cast<std::int32_t>(word); }

// The QPU has no denormals, and what it makes of NaN is not documented.
double as_float(Word word) {
  const float value = std::bit_cast<float>((word & exponent_bits) == 0 ? word & sign_bit : word);
  if (std::isnan(value)) throw Fault("not implemented: arithmetic on NaN");
  return value;
}

// Rounds toward zero.
Word from_float(double value) {
  if (std::isnan(value)) throw Fault("not implemented: arithmetic that gives NaN");
  const Word sign = std::signbit(value) ? sign_bit : 0;
  const double size = std::abs(value);
  if (size < std::numeric_limits<float>::min()) return sign;
  if (size > std::numeric_limits<float>::max()) return sign | exponent_bits;
  const auto nearest = static_cast<float>(size);
  return sign | (std::bit_cast<Word>(nearest) - (nearest > size ? 1 : 0));
}

Word from_half_float(Word half) {
  const Word sign = (half & 0x8000) << 16, exponent = half >> 10 & 31;
  if (exponent == 0) return sign;
  return sign | (exponent == 31 ? 255 : exponent + 112) << 23 | (half & 0x3ff) << 13;
}

template <typename Function>
Word each_byte(Word x, Word y, Function function) {
  Word result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const int value = function(as_signed(x >> shift & 255), as_signed(y >> shift & 255));
    result |= static_cast<Word>(std::clamp(value, 0, 255)) << shift;
  }
  return result;
}

template <typename Function>
Vector each_lane(const Vector& x, const Vector& y, Function function) {
  Lanes result = to_lanes(x);
  std::ranges::transform(result, to_lanes(y), result.begin(), function);
  return to_vector(result);
}

Word mul_lane(MulOp op, Word x, Word y) {
  switch (op) {
    case MulOp::fmul:
      return from_float(as_float(x) * as_float(y));
    case MulOp::mul24:
      return (x & 0xffffff) * (y & 0xffffff);
    case MulOp::v8muld:
      return each_byte(x, y, [](int a, int b) { return (a * b + 127) / 255; });
    case MulOp::v8min:
      return each_byte(x, y, [](int a, int b) { return std::min(a, b); });
    case MulOp::v8max:
      return each_byte(x, y, [](int a, int b) { return std::max(a, b); });
    case MulOp::v8adds:
      return each_byte(x, y, [](int a, int b) { return a + b; });
    case MulOp::v8subs:
      return each_byte(x, y, [](int a, int b) { return a - b; });
    default:
      return 0;
  }
}

Word add_lane(AddOp op, Word x, Word y) {
  switch (op) {
    case AddOp::fadd:
      return from_float(as_float(x) + as_float(y));
    case AddOp::fsub:
      return from_float(as_float(x) - as_float(y));
    case AddOp::fmin:
      return from_float(std::min(as_float(x), as_float(y)));
    case AddOp::fmax:
      return from_float(std::max(as_float(x), as_float(y)));
    case AddOp::fminabs:
      return add_lane(AddOp::fmin, x & ~sign_bit, y & ~sign_bit);
    case AddOp::fmaxabs:
      return add_lane(AddOp::fmax, x & ~sign_bit, y & ~sign_bit);
    case AddOp::ftoi:
      return std::abs(as_float(x)) < 0x1p31 ? static_cast<std::int32_t>(as_float(x)) : 0;
    case AddOp::itof:
      return from_float(as_signed(x));
    case AddOp::add:
      return x + y;
    case AddOp::sub:
      return x - y;
    case AddOp::shr:
      return x >> (y & 31);
    case AddOp::asr:
      return as_signed(x) >> (y & 31);
    case AddOp::ror:
      return std::rotr(x, as_signed(y & 31));
    case AddOp::shl:
      return x << (y & 31);
    case AddOp::min:
      return std::min(as_signed(x), as_signed(y));
    case AddOp::max:
      return std::max(as_signed(x), as_signed(y));
    case AddOp::bit_and:
      return x & y;
    case AddOp::bit_or:
      return x | y;
    case AddOp::bit_xor:
      return x ^ y;
    case AddOp::bit_not:
      return ~x;
    case AddOp::clz:
      return std::countl_zero(x);
    case AddOp::v8adds:
      return mul_lane(MulOp::v8adds, x, y);
    case AddOp::v8subs:
      return mul_lane(MulOp::v8subs, x, y);
    default:
      return 0;
  }
}

bool carry_lane(AddOp op, Word x, Word y) {
  const Word count = y & 31;
  switch (op) {
    case AddOp::fadd:
    case AddOp::fsub:
      return as_float(add_lane(op, x, y)) > 0;
    case AddOp::fmin:
    case AddOp::fmax:
      return as_float(x) > as_float(y);
    case AddOp::fminabs:
    case AddOp::fmaxabs:
      return std::abs(as_float(x)) > std::abs(as_float(y));
    case AddOp::add:
      return x + y < x;
    case AddOp::sub:
      return x < y;
    case AddOp::shr:
    case AddOp::asr:
      return count != 0 && (x >> (count - 1) & 1) != 0;
    case AddOp::shl:
      return count != 0 && (x >> (32 - count) & 1) != 0;
    case AddOp::min:
    case AddOp::max:
      return as_signed(x) > as_signed(y);
    default:
      return false;
  }
}

Word unpack_lane(unsigned mode, bool to_float, Word word) {
  if (mode == 3) return (word >> 24) * 0x01010101;
  if (mode >= unpack_byte0) {
    const Word byte = word >> 8 * (mode - unpack_byte0) & 255;
    return to_float ? std::bit_cast<Word>(static_cast<float>(byte) / 255) : byte;
  }
  const Word half = word >> 16 * (mode - 1) & 0xffff;
  return to_float ? from_half_float(half) : static_cast<std::int16_t>(half);
}

Word pack_lane(unsigned mode, bool colour, Word word, Word old) {
  const unsigned place = mode & 7;
  if (place == 0) return word;
  const bool to_half = place < 3;
  if (colour) word = std::lround(std::clamp(as_float(word), 0.0, 1.0) * 255);
  if (mode > pack_saturate_word) {
    word = std::clamp(as_signed(word), to_half ? -32768 : 0, to_half ? 32767 : 255);
  }
  if (place == 3) return (word & 255) * 0x01010101;
  const unsigned shift = to_half ? 16 * (place - 1) : 8 * (place - 4);
  const Word mask = (to_half ? 0xffffU : 0xffU) << shift;
  return (old & ~mask) | (word << shift & mask);
}

}  // namespace

Vector add_by_lane(AddOp op, const Vector& x, const Vector& y) {
  return each_lane(x, y, [op](Word a, Word b) { return add_lane(op, a, b); });
}

Vector mul_by_lane(MulOp op, const Vector& x, const Vector& y) {
  return each_lane(x, y, [op](Word a, Word b) { return mul_lane(op, a, b); });
}

Vector add_carry(AddOp op, const Vector& x, const Vector& y) {
  return each_lane(x, y, [op](Word a, Word b) { return carry_lane(op, a, b) ? ~0U : 0U; });
}

Vector unpack(const Instruction& in, const Vector& operand) {
  const auto uses_a = [](const auto& slot) { return slot.x == select_a || slot.y == select_a; };
  const bool to_float = in.pack_mul || (reads_floats(in.add.op) && uses_a(in.add)) ||
                        (in.mul.op == MulOp::fmul && uses_a(in.mul));
  if (!to_float && in.unpack >= unpack_byte0) {
    const unsigned shift = 8 * (in.unpack - unpack_byte0);
    return {operand.low >> shift & 255, operand.high >> shift & 255};
  }
  return each_lane(operand, operand,
                   [&](Word a, Word) { return unpack_lane(in.unpack, to_float, a); });
}

Vector pack(const Instruction& in, const Vector& result, const Vector& old) {
  return each_lane(result, old,
                   [&](Word a, Word b) { return pack_lane(in.pack, in.pack_mul, a, b); });
}

Vector saturating(AddOp op, const Vector& x, const Vector& y) {
  return each_lane(x, y, [op](Word a, Word b) {
    const std::int64_t wide = as_signed(b);
    const std::int64_t exact = as_signed(a) + (op == AddOp::sub ? -wide : wide);
    return static_cast<Word>(std::clamp<std::int64_t>(exact, INT32_MIN, INT32_MAX));
  });
}

}  // namespace aesbench::qpu
