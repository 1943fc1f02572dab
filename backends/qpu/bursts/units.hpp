// Cuts runs of blocks into chunks of units. Each run starts a new unit, so each may have its own
// key.
#pragma once

#include "qpu/bursts/launcher.hpp"
#include "qpu/kernels/burst_programs.hpp"

namespace aesbench::qpu {

// Launches then last about 20 ms at most.
inline constexpr std::size_t largest_chunk_for_a_qpu = std::size_t{128} * 1024;
// Past this length, chunks no longer grow.
inline constexpr std::size_t steady_burst_bytes = 8 * max_qpus * largest_chunk_for_a_qpu;

// The part of a run that lies in one chunk.
struct Piece {
  std::size_t run = 0;
  std::size_t first_block = 0;
  std::size_t blocks = 0;
  BusAddress input = 0;
  BusAddress output = 0;
};

using StagePieces = std::function<StagedChunk(std::vector<Piece> pieces, StagingSlot& slot)>;
using Describe = std::function<Unit(std::size_t run, std::size_t first_block)>;

// `more_for_a_unit` is what `stage` takes from the slot, beside the launch of the units.
Running start_in_pieces(Launcher& launcher, std::span<const std::size_t> blocks_of_runs,
                        std::size_t more_for_a_unit, const StagePieces& stage, Finish finish);

Launch launch_of_units(const Launcher& launcher, StagingSlot& slot, BurstPrograms::Entry entry,
                       std::span<const Piece> pieces, const Describe& describe);

// A run that is only copied in and out.
struct Text {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::size_t bytes;
};

Running start_texts(Launcher& launcher, BurstPrograms::Entry entry, std::span<const Text> texts,
                    const Describe& describe, Finish finish);

// Encrypts each block in place under its own key. Neighbours under one key share units.
void encrypt_blocks(Launcher& launcher, std::span<Block> blocks, std::span<const BusAddress> keys);

// As Unit::block takes a counter, so many blocks on. Only the last 32 bits count.
Block counter_for_unit(const Block& counter, std::size_t blocks_on);

}  // namespace aesbench::qpu
