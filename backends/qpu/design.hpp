// What the host must know of a kernel, and the calling convention that all kernels share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "aesbench/cipher.hpp"
#include "common/key_schedule.hpp"
#include "qpu/gpu.hpp"
#include "qpu/secrets.hpp"

namespace aesbench::qpu {

// A job's uniforms, in the order that it reads them. docs/qpu.md describes them for users.
struct Uniforms {
  std::uint32_t job;
  std::uint32_t jobs;
  std::uint32_t passes;
  BusAddress input;
  BusAddress output;
  std::uint32_t stride;
  BusAddress keys;
  BusAddress table;
  std::uint32_t rounds;
  BusAddress iv;
};

struct Variant {
  Cipher cipher;
  Direction direction;

  bool serial() const { return cipher.mode == Mode::cbc && direction == Direction::encrypt; }
  bool inverse() const { return uses_inverse_cipher(cipher.mode, direction); }
};

using Words = std::vector<std::uint32_t>;
using KeyWords = Secrets<std::uint32_t>;

struct Design {
  std::string (*source)(Variant);
  KeyWords (*keys)(Bytes key, Variant);
  Words (*table)(Variant);
  // What one QPU takes in one pass, unless the mode is serial.
  std::size_t pass_bytes;
  // Instruction times for one round of one pass, roughly. It only sizes launches and budgets.
  unsigned (*round_slots)(Variant);
  // The host copies while the QPUs work. The thesis's host does one thing at a time.
  bool overlaps_copies;
  // Each byte travels in a word of its own.
  bool widens_bytes = false;
};

extern const Design fixsliced_design, ttable_design, packed_design, naive_design;

}  // namespace aesbench::qpu
