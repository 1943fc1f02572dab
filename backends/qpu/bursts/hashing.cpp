// Each lane hashes some blocks, and multiplies its sum by H to the power of the blocks that follow,
// a digit at a time. The host only adds the lanes' sums.
#include "qpu/bursts/hashing.hpp"

#include <algorithm>

#include "qpu/kernels/burst_programs.hpp"

namespace aesbench::qpu {
namespace {

using LaneShares = std::span<const HashedBlocks>;

// One part is shared out evenly. Several leave uneven remainders, which shorter shares even out.
std::size_t most_for_a_lane(const std::vector<HashedBlocks>& parts, std::size_t all_lanes) {
  constexpr std::size_t least = Unit::blocks;
  std::size_t blocks = 0, longest = 0;
  for (const HashedBlocks& part : parts) {
    blocks += part.count;
    longest = std::max(longest, part.count);
  }
  const std::size_t share = divide_up(blocks, all_lanes);
  const bool cuts_finely = parts.size() > 1 && longest > share;
  return round_up(std::max(least, cuts_finely ? share / 4 : share), 2);
}

// The longest first, so that a vector's lanes are alike.
std::vector<HashedBlocks> shares_of(const std::vector<HashedBlocks>& parts, std::size_t most) {
  std::vector<HashedBlocks> shares;
  for (HashedBlocks rest : parts) {
    while (rest.count > 0) {
      const std::size_t count = std::min(rest.count, most);
      rest.count -= count;
      shares.push_back({rest.start, count, rest.after + rest.count, rest.key, rest.total});
      rest.start += count * block_bytes;
    }
  }
  std::ranges::stable_sort(shares, std::greater{}, &HashedBlocks::count);
  return shares;
}

LaneShares vector_of(const std::vector<HashedBlocks>& shares, std::size_t number) {
  const LaneShares rest = std::span(shares).subspan(number * lanes);
  return rest.first(std::min<std::size_t>(lanes, rest.size()));
}

// The run over the text, and then one of a single step for each digit that any lane needs.
std::vector<HashRun> runs_of(LaneShares shares, const KeyTable& keys) {
  // An idle lane repeats the last.
  const auto share = [&](unsigned lane) {
    return shares[std::min<std::size_t>(lane, shares.size() - 1)];
  };
  std::vector<HashRun> runs(1);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    runs[0].bytes[lane] = share(lane).count * block_bytes;
    runs[0].ends[lane] = share(lane).start + runs[0].bytes[lane];
    runs[0].factors[lane] = keys.power(share(lane).key, 0, 1);
  }
  std::size_t any_after = 0;
  for (const HashedBlocks& own : shares) any_after |= own.after;
  for (unsigned digit = 0; digit < KeyTable::digits; ++digit) {
    const auto value_in = [&](std::size_t after) {
      return static_cast<unsigned>(after >> KeyTable::digit_bits * digit) % KeyTable::digit_values;
    };
    if (value_in(any_after) == 0) continue;
    HashRun scaling{.ends = runs[0].ends, .bytes = {}, .factors = {}};
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const BusAddress power = keys.power(share(lane).key, digit, value_in(share(lane).after));
      scaling.factors[lane] = power - block_bytes;
    }
    runs.push_back(scaling);
  }
  return runs;
}

void add_sums(Gpu& gpu, BusAddress from, LaneShares shares) {
  HashSums sums;
  gpu.read(from, {reinterpret_cast<std::uint8_t*>(&sums), sizeof sums});
  gpu.note_host_work({.computed_bytes = shares.size() * block_bytes});
  for (std::size_t lane = 0; lane < shares.size(); ++lane) {
    const auto pair = [&](int word) {
      return sums.words[word][lane] | std::uint64_t{sums.words[word + 1][lane]} << 32;
    };
    *shares[lane].total ^= {pair(0), pair(2)};
  }
  common::wipe(&sums, sizeof sums);
}

}  // namespace

StagedChunk stage_hashing(const Launcher& launcher, const KeyTable& keys, StagingSlot& slot,
                          const std::vector<HashedBlocks>& parts) {
  const std::size_t most = most_for_a_lane(parts, std::size_t{lanes} * launcher.qpus());
  std::vector<HashedBlocks> shares = shares_of(parts, most);
  const std::size_t vectors = divide_up(shares.size(), lanes);
  const BusAddress sums = slot.take(vectors * sizeof(HashSums));

  // Each vector goes to the job with the least work so far. See hash_program() for the uniforms.
  std::vector<Words> uniforms(launcher.qpus());
  std::vector<std::size_t> steps_of_jobs(launcher.qpus());
  for (std::size_t number = 0; number < vectors; ++number) {
    const LaneShares own = vector_of(shares, number);
    const std::vector<HashRun> runs = runs_of(own, keys);
    const BusAddress first_run = slot.upload(bytes_of(runs));
    const auto least_busy = std::ranges::min_element(steps_of_jobs);
    Words& job = uniforms[least_busy - steps_of_jobs.begin()];
    if (!job.empty()) job.back() = 1;  // new sums start
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::size_t steps = i == 0 ? divide_up(own.front().count, 2) : 1;
      *least_busy += steps;
      job.insert(job.end(), {first_run + static_cast<BusAddress>(i * sizeof(HashRun)),
                             static_cast<std::uint32_t>(steps * hash_step_bytes),
                             i + 1 < runs.size() ? 1U : 0U});
    }
    job.insert(job.end(), {sums + static_cast<BusAddress>(number * sizeof(HashSums)), 0});
  }
  return {{slot.launch_of(BurstPrograms::hash, std::move(uniforms))},
          [&gpu = launcher.gpu(), sums, vectors, shares = std::move(shares)] {
            for (std::size_t number = 0; number < vectors; ++number) {
              add_sums(gpu, sums + number * sizeof(HashSums), vector_of(shares, number));
            }
          }};
}

}  // namespace aesbench::qpu
