#include "qpu/bursts/units.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace aesbench::qpu {
namespace {

constexpr std::size_t unit_pass_bytes = Unit::in_a_pass * Unit::bytes;

std::size_t units_for(std::size_t blocks) { return divide_up(blocks, Unit::blocks); }

// Each chunk costs launches, and one chunk's copying is not hidden. Their sum is least when the
// chunks grow with the root of the whole. Where bursts overlap, the next burst hides that
// copying. All chunks but the last give each QPU the same passes.
std::size_t units_in_a_chunk(std::size_t units, const Launcher& launcher) {
  const unsigned qpus = launcher.qpus();
  const auto largest = static_cast<double>(qpus * largest_chunk_for_a_qpu) / Unit::bytes;
  const double best = launcher.overlaps()
                          ? largest
                          : std::min(largest, std::sqrt(static_cast<double>(units) * largest / 8));
  const std::size_t wave = qpus * Unit::in_a_pass;
  const std::size_t chunks = divide_up(units, round_up(static_cast<std::size_t>(best), wave));
  return round_up(divide_up(units, chunks), wave);
}

}  // namespace

Running start_in_pieces(Launcher& launcher, std::span<const std::size_t> blocks_of_runs,
                        std::size_t more_for_a_unit, const StagePieces& stage, Finish finish) {
  std::size_t units = 0;
  for (const std::size_t blocks : blocks_of_runs) units += units_for(blocks);
  if (units == 0) return {};
  const std::size_t chunk_units = units_in_a_chunk(units, launcher);
  const std::size_t buffer_bytes = (chunk_units + 1) * Unit::bytes;  // GHASH reads ahead
  const std::size_t slot_bytes = 2 * buffer_bytes + chunk_units * (sizeof(Unit) + more_for_a_unit);

  std::size_t run = 0, done = 0;
  const auto stage_chunk = [&](std::size_t, StagingSlot& slot) {
    const BusAddress input = slot.take(buffer_bytes), output = slot.take(buffer_bytes);
    std::vector<Piece> pieces;
    for (std::size_t used = 0; used < chunk_units && run < blocks_of_runs.size();) {
      const std::size_t blocks =
          std::min(blocks_of_runs[run] - done, (chunk_units - used) * Unit::blocks);
      const auto offset = static_cast<BusAddress>(used * Unit::bytes);
      if (blocks > 0) pieces.push_back({run, done, blocks, input + offset, output + offset});
      used += units_for(blocks);
      done += blocks;
      if (done < blocks_of_runs[run]) continue;
      ++run;
      done = 0;
    }
    return stage(std::move(pieces), slot);
  };
  return launcher.start(divide_up(units, chunk_units), slot_bytes, stage_chunk, finish);
}

Launch launch_of_units(const Launcher& launcher, StagingSlot& slot, BurstPrograms::Entry entry,
                       std::span<const Piece> pieces, const Describe& describe) {
  // They hold XTS's tweaks, and GCM's counters, from which H follows if the IV was hashed.
  Secrets<Unit> units;
  std::size_t count = 0;
  for (const Piece& piece : pieces) count += units_for(piece.blocks);
  units.reserve(round_up(count, Unit::in_a_pass));
  for (const Piece& piece : pieces) {
    for (std::size_t block = 0; block < piece.blocks; block += Unit::blocks) {
      units.push_back(describe(piece.run, piece.first_block + block));
    }
  }
  // An idle quad still needs a key that it can read.
  units.resize(round_up(units.size(), Unit::in_a_pass), {.key = units.back().key});
  constexpr std::size_t units_of_a_pass_bytes = Unit::in_a_pass * sizeof(Unit);
  const BusAddress first_unit = slot.upload(bytes_of(units), units_of_a_pass_bytes);

  const std::size_t passes = units.size() / Unit::in_a_pass;
  const std::size_t jobs = std::min<std::size_t>(passes, launcher.qpus());
  std::vector<Words> uniforms;
  for (std::size_t job = 0; job < jobs; ++job) {
    const std::size_t first = job * passes / jobs, end = (job + 1) * passes / jobs;
    const auto offset = static_cast<BusAddress>(first * unit_pass_bytes);
    uniforms.push_back(
        UnitUniforms{.passes = static_cast<std::uint32_t>(end - first),
                     .input = pieces.front().input + offset,
                     .output = pieces.front().output + offset,
                     .units = first_unit + static_cast<BusAddress>(first * units_of_a_pass_bytes),
                     .pitch = block_bytes}
            .words());
  }
  return slot.launch_of(entry, std::move(uniforms));
}

Running start_texts(Launcher& launcher, BurstPrograms::Entry entry, std::span<const Text> texts,
                    const Describe& describe, Finish finish) {
  std::vector<std::size_t> blocks;
  for (const Text& text : texts) blocks.push_back(divide_up(text.bytes, block_bytes));
  const auto part_of = [&](const Piece& piece) {
    const Text& text = texts[piece.run];
    const std::size_t skipped = piece.first_block * block_bytes;
    return Text{text.in + skipped, text.out + skipped,
                std::min(text.bytes - skipped, piece.blocks * block_bytes)};
  };
  Gpu& gpu = launcher.gpu();
  const auto stage = [&](const std::vector<Piece>& pieces, StagingSlot& slot) {
    std::vector<Output> outputs;
    for (const Piece& piece : pieces) {
      const Text part = part_of(piece);
      gpu.write(piece.input, {part.in, part.bytes});
      outputs.push_back({piece.output, {part.out, part.bytes}});
    }
    return StagedChunk{{launch_of_units(launcher, slot, entry, pieces, describe)},
                       copying_out(gpu, std::move(outputs))};
  };
  return start_in_pieces(launcher, blocks, 0, stage, finish);
}

void encrypt_blocks(Launcher& launcher, std::span<Block> blocks, std::span<const BusAddress> keys) {
  std::vector<Text> texts;
  std::vector<BusAddress> text_keys;
  auto* const bytes = reinterpret_cast<std::uint8_t*>(blocks.data());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (i == 0 || keys[i] != keys[i - 1]) {
      texts.push_back({bytes + i * block_bytes, bytes + i * block_bytes, 0});
      text_keys.push_back(keys[i]);
    }
    texts.back().bytes += block_bytes;
  }
  const auto describe = [&](std::size_t text, std::size_t) { return Unit{.key = text_keys[text]}; };
  start_texts(launcher, BurstPrograms::single_blocks, texts, describe, Finish::at_once).finish();
}

Block counter_for_unit(const Block& counter, std::size_t blocks_on) {
  auto words = std::bit_cast<std::array<std::uint32_t, 4>>(counter);
  for (std::uint32_t& word : words) word = __builtin_bswap32(word);
  words[3] += static_cast<std::uint32_t>(blocks_on);
  return std::bit_cast<Block>(words);
}

}  // namespace aesbench::qpu
