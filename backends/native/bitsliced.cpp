// Constant time on any CPU, in Kasper and Schwabe's layout: vector i holds bit i of eight
// blocks in each lane, with every byte in its usual place. So moving bytes is a byte shuffle.
#include "native/routines.hpp"
#include "native/software_kernel.hpp"

namespace aesbench::native {
namespace {

using Plane = Blocks<KERNEL_LANES>;
using Planes = Plane[8];

#if defined(__SSSE3__) || defined(__ARM_NEON)

template <int Step>
constexpr int shifted_row(int i) {
  return (i + 4 * Step * (i % 4)) % 16;
}

template <int Rows>
constexpr int lower_row(int i) {
  return i / 4 * 4 + (i + Rows) % 4;
}

// Row r moves r * Step columns to the left.
template <int Step>
ALWAYS_INLINE inline Plane shift_rows(Plane x) {
  return permute_bytes<shifted_row<Step>>(x);
}

// Each byte is replaced by the one so many rows below it.
template <int Rows>
ALWAYS_INLINE inline Plane rows_below(Plane x) {
  return permute_bytes<lower_row<Rows>>(x);
}

#else
// The same for a CPU that cannot shuffle bytes. A column is a word.

template <int Step>
ALWAYS_INLINE inline Plane shift_rows(Plane x) {
  auto columns = as<std::uint32_t>(x);
  const auto by_one = __builtin_shufflevector(columns, columns, Step, (Step + 1) % 4,
                                              (Step + 2) % 4, (Step + 3) % 4);
  columns ^= (columns ^ by_one) & 0xff00ff00;
  const auto by_two = __builtin_shufflevector(columns, columns, 2, 3, 0, 1);
  return Plane(columns ^ ((columns ^ by_two) & 0xffff0000));
}

template <int Rows>
ALWAYS_INLINE inline Plane rows_below(Plane x) {
  const auto columns = as<std::uint32_t>(x);
  return Plane(columns >> 8 * Rows | columns << (32 - 8 * Rows));
}

#endif

// Exchanges bit j of vector i with bit i of vector j, in every byte.
ALWAYS_INLINE inline void transpose(Planes& x) {
  UNROLLED for (int distance = 1; distance < 8; distance *= 2) {
    const std::uint64_t low_bits = ~0ULL / ((1U << distance) + 1);
    UNROLLED for (int i = 0; i < 8; ++i) {
      if ((i & distance) != 0) continue;
      const Plane moved = (x[i] >> distance ^ x[i + distance]) & low_bits;
      x[i + distance] ^= moved;
      x[i] ^= moved << distance;
    }
  }
}

// Bit i of twice the bytes in `x`.
ALWAYS_INLINE inline Plane doubled(const Planes& x, int i) {
  return (i == 0 ? Plane{} : x[(i + 7) % 8]) ^ ((0x1b >> i & 1) != 0 ? x[7] : Plane{});
}

ALWAYS_INLINE inline void mix_columns(Planes& x) {
  Planes pairs;
  UNROLLED for (int i = 0; i < 8; ++i) {
    const Plane below = rows_below<1>(x[i]);
    pairs[i] = x[i] ^ below;
    x[i] = below ^ rows_below<2>(pairs[i]);
  }
  UNROLLED for (int i = 0; i < 8; ++i) x[i] ^= doubled(pairs, i);
}

// InvMixColumns is this, then MixColumns.
ALWAYS_INLINE inline void prepare_inverse_mix(Planes& x) {
  Planes once, twice;
  UNROLLED for (int i = 0; i < 8; ++i) once[i] = x[i] ^ rows_below<2>(x[i]);
  UNROLLED for (int i = 0; i < 8; ++i) twice[i] = doubled(once, i);
  UNROLLED for (int i = 0; i < 8; ++i) x[i] ^= doubled(twice, i);
}

template <bool Inverse>
[[gnu::noinline]] void crypt_batch(const Schedule& schedule, Planes& blocks) {
  Planes x;
  UNROLLED for (int i = 0; i < 8; ++i) x[i] = blocks[i];
  const auto add_key = [&](int round) ALWAYS_INLINE {
    UNROLLED for (int i = 0; i < 8; ++i) {
      x[i] ^= broadcast<Plane>(load<OneBlock>(schedule.keys + (8 * round + i) * block_bytes));
    }
  };
  transpose(x);
  for (int round = 0;;) {
    add_key(round);
    UNROLLED for (int i = 0; i < 8; ++i) x[i] = shift_rows<(Inverse ? 3 : 1)>(x[i]);
    Inverse ? common::inverse_sbox_circuit(x) : common::sbox_circuit(x);
    if (++round == schedule.rounds) break;
    if (Inverse) prepare_inverse_mix(x);
    mix_columns(x);
  }
  add_key(schedule.rounds);
  transpose(x);
  UNROLLED for (int i = 0; i < 8; ++i) blocks[i] = x[i];
}

struct Bitsliced : SoftwareKernel {
  static constexpr int lanes = KERNEL_LANES;
  static constexpr int batch = 8;
  static constexpr std::size_t round_key_bytes = 8 * block_bytes;

  template <bool Inverse>
  [[gnu::flatten]] static void expand(Schedule schedule, const std::uint8_t* key) {
    const common::RoundKeys keys = round_keys<Inverse>(schedule, key);
    for (int round = 0; round <= keys.rounds; ++round) {
      auto bytes = as<std::uint8_t>(
          load<OneBlock>(reinterpret_cast<const std::uint8_t*>(&keys.words[4 * round])));
      if (round != (Inverse ? keys.rounds : 0)) bytes ^= std::uint8_t{common::sbox_constant};
      for (int bit = 0; bit < 8; ++bit) {
        store(schedule.keys + (8 * round + bit) * block_bytes, -(bytes >> bit & 1));
      }
    }
  }

  // A smaller batch costs as much as a whole one.
  template <bool Inverse, typename V, int N, typename Mask>
  ALWAYS_INLINE static void rounds(const Schedule& schedule, V (&x)[N], Mask mask) {
    UNROLLED for (int first = 0; first < N; first += batch) {
      Planes whole;
      UNROLLED for (int i = 0; i < batch; ++i) {
        if constexpr (lanes_of<V> == lanes)
          whole[i] = x[(first + i) % N];
        else
          whole[i] = broadcast<Plane>(x[(first + i) % N]);
      }
      crypt_batch<Inverse>(schedule, whole);
      UNROLLED for (int i = first; i < first + batch; ++i) {
        if (i >= N) break;
        x[i] = load<V>(reinterpret_cast<const std::uint8_t*>(&whole[i - first])) ^ mask(i);
      }
    }
  }
};

}  // namespace

Routines KERNEL_ROUTINES(Mode mode, Direction direction) {
  return routines_for<Bitsliced>(mode, direction);
}

}  // namespace aesbench::native
