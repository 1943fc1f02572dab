#include "vortex/bursts/launch.hpp"

#include <algorithm>
#include <cstring>

#include "vortex/bursts/tapes.hpp"
#include "vortex/driver.hpp"
#include "vortex/timing/machine.hpp"

namespace aesbench::vortex {
namespace {

// Hashing stores nothing, so the watchdog allows for it: more than any of our ways takes a block.
constexpr std::uint32_t instructions_to_hash_a_block = 2000;

bool is_inverse(VortexOperation operation) {
  return operation == VORTEX_ECB_DECRYPT || operation == VORTEX_CBC_DECRYPT ||
         operation == VORTEX_XTS_DECRYPT;
}

}  // namespace

std::size_t Launcher::threads() const {
  return std::size_t{platform.config.cores} * platform.config.warps * platform.config.threads;
}

// A launch takes `launch_bytes` of text, and as much again of IVs and additional data.
std::size_t Launcher::blocks_that_fit(const Piece& piece) const {
  const std::size_t room = platform.launch_bytes / block_bytes;
  if (operation() == VORTEX_CBC_ENCRYPT) return std::min(room, max_task_blocks);
  const std::size_t additional = blocks_in(piece.additional.size());
  return additional > room ? room : additional + room;
}

// How many of `pieces` the next launch takes: one or more.
std::size_t Launcher::count_that_fit(std::span<const Piece> pieces) const {
  std::size_t text_bytes = pieces[0].bytes, header_bytes = pieces[0].header_bytes();
  for (std::size_t count = 1; count < pieces.size(); ++count) {
    text_bytes += pieces[count].bytes;
    header_bytes += pieces[count].header_bytes();
    if (std::max(text_bytes, header_bytes) <= platform.launch_bytes) continue;
    // Threads cannot share a CBC stream, so a few left over would keep all the others waiting.
    const bool whole_turns = operation() == VORTEX_CBC_ENCRYPT && count > threads();
    return whole_turns ? count - count % threads() : count;
  }
  return pieces.size();
}

void Launcher::run(std::vector<Piece> pieces, std::span<Block> tags) const {
  // Each round runs what fits of every piece, so long CBC streams advance side by side.
  while (!pieces.empty()) {
    std::vector<Piece> rests;
    for (Piece& piece : pieces) {
      const std::size_t blocks = blocks_that_fit(piece);
      if (piece.blocks() <= blocks) continue;
      rests.push_back(piece);
      piece = cut_front(rests.back(), blocks, operation());
    }
    for (std::span<const Piece> left = pieces; !left.empty();) {
      const std::size_t count = count_that_fit(left);
      launch(left.first(count), tags);
      left = left.subspan(count);
    }
    pieces = std::move(rests);
    if (operation() != VORTEX_CBC_ENCRYPT) continue;
    for (Piece& rest : pieces) std::copy_n(rest.out - block_bytes, block_bytes, rest.iv.begin());
  }
}

void Launcher::launch(std::span<const Piece> pieces, std::span<Block> tags) const {
  Config config = platform.config;
  const std::size_t lanes = operation() == VORTEX_CBC_ENCRYPT ? 1 : kernel.lanes;
  VortexBurstArguments complete = arguments;
  complete.tapes = line_aligned(VORTEX_TABLES + 2 * sizeof(VortexTables));
  const Tapes tapes(cut_for_threads(pieces, operation(), threads(), lanes), operation(), lanes,
                    config, complete.tapes);
  complete.warps = tapes.warps();
  config.watchdog += instructions_to_hash_a_block * tapes.longest_hash();

  Memory memory(config, *kernel.program, tapes.layout(), keys);
  put_tables(memory.buffer(VORTEX_TABLES), is_inverse(operation()));
  put_tables(memory.buffer(VORTEX_TABLES + sizeof(VortexTables)), false);
  std::memcpy(memory.arguments(), &complete, sizeof complete);
  bill.copied_bytes += sizeof complete + tapes.write(memory);
  run_machine(config, memory, bill.statistics);
  bill.copied_bytes += tapes.read(memory, tags);
  bill.tasks += tapes.tasks();
  ++bill.launches;
}

}  // namespace aesbench::vortex
