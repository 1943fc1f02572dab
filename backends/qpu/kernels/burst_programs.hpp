// The programs that run bursts, and what the host lays out for them. The last two uniforms of each
// are the number of the job and the count of jobs.
#pragma once

#include <string>

#include "qpu/design.hpp"
#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {

// Eight blocks under one key: the share of one quad in a pass of `fixsliced`.
struct Unit {
  static constexpr std::size_t blocks = 8;
  static constexpr std::size_t bytes = blocks * block_bytes;
  static constexpr std::size_t in_a_pass = 4;

  // CBC decryption: the ciphertext before the unit. XTS: a tweak, up to three units back.
  // CTR and GCM: the first counter, with the bytes of each word reversed.
  Block block = {};
  // CTR and GCM: bit v of byte i says whether byte i of block v gets keystream.
  Block keystream_bits = {};
  BusAddress key = 0;
  // XTS: the blocks from that tweak to the unit.
  // CTR and GCM: the last block's counter less the first's. Below 7, the first blocks share one.
  std::uint32_t steps = 0;
};

struct UnitUniforms {
  std::uint32_t passes;
  BusAddress input;
  BusAddress output;
  BusAddress units;
  // From one block of a unit to the next. A pass takes its 32 blocks at this distance, and the
  // next pass starts after them. In CBC encryption it starts one block further into each stream.
  std::uint32_t pitch;

  Words words() const { return {passes, input, output, units, pitch}; }
};

// CBC encryption has one pass's units for the whole job, and each stream's IV just before its
// input. Every mode reads the units of one more pass than it runs.
std::string unit_program(Variant variant);

// Multiplies XTS tweaks, one in each quad, by x^32 again and again. Each turn stores four vectors,
// of which the very first is the input. The uniforms are, for each input vector: its address, the
// output's, the turns, and whether another vector follows.
inline constexpr std::size_t blocks_between_tweaks = 32;
inline constexpr std::size_t tweaks_in_a_turn = 4;
std::string tweak_program();

// GHASH, with a sum in each lane. A step takes two blocks: sum = (sum + one) * F + other * G.
// In a run, the lanes take the same number of steps, and a lane with less text starts with zeros.
// Sums and factors are elements of common/ghash.hpp, low word first.
struct HashRun {
  std::array<BusAddress, lanes> ends;  // of the text; a step's worth past it is read
  std::array<std::uint32_t, lanes> bytes;
  std::array<BusAddress, lanes> factors;  // of G, which F follows
};
struct HashSums {
  std::array<std::array<std::uint32_t, lanes>, 4> words;
};
inline constexpr std::size_t hash_step_bytes = 2 * block_bytes;

// The uniforms are, for each run: its address, the bytes of its steps, and whether the sums go on
// into another. If not, their address follows, and whether new sums start.
std::string hash_program();

}  // namespace aesbench::qpu
