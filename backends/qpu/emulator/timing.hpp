// When the chip's shared units answer. Nothing here touches data.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "qpu/counters.hpp"
#include "qpu/emulator/memory.hpp"
#include "qpu/emulator/parameters.hpp"
#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {

using Clock = std::uint64_t;

// Set-associative, least recently used. A line that is on its way counts as a hit that must wait.
class Cache {
 public:
  struct Line {
    std::uint32_t number = ~0U;
    Clock ready = 0;
    Clock used = 0;
  };

  Cache(double bytes, unsigned ways)
      : ways_(ways),
        sets_(static_cast<unsigned>(bytes) / line_bytes / ways),
        lines_(ways * sets_) {}

  void clear() { std::ranges::fill(lines_, Line{}); }

  const Line* find(std::uint32_t number) {
    for (Line& line : set(number)) {
      if (line.number != number) continue;
      line.used = ++accesses_;
      return &line;
    }
    return nullptr;
  }

  void insert(std::uint32_t number, Clock ready) {
    *std::ranges::min_element(set(number), {}, &Line::used) = {number, ready, ++accesses_};
  }

 private:
  std::span<Line> set(std::uint32_t number) { return {&lines_[number % sets_ * ways_], ways_}; }

  unsigned ways_;
  unsigned sets_;
  std::vector<Line> lines_;
  Clock accesses_ = 0;
};

class ChipTiming {
 public:
  static constexpr unsigned qpus_per_slice = 4;
  static constexpr unsigned slices = max_qpus / qpus_per_slice;

  ChipTiming(const Parameters& parameters, Counters& counters)
      : parameters_(parameters),
        counters_(counters),
        instructions_(slices, Cache(parameters.icache_bytes, 4)),
        uniforms_(slices, Cache(parameters.uniform_cache_bytes, 4)),
        textures_(2 * slices, Cache(parameters.tmu_cache_bytes, 1)),
        level2_(parameters.l2_bytes, 4),
        tmu_busy_(clocks(lanes * parameters.tmu_clocks_per_word)),
        tmu_latency_(std::max(tmu_busy_, clocks(parameters.tmu_latency_clocks))) {}

  void start_launch() {
    for (auto* level1 : {&instructions_, &uniforms_, &textures_}) {
      for (Cache& cache : *level1) cache.clear();
    }
    level2_.clear();
    tmu_free_ = {};
    dma_free_ = {};
  }

  const Parameters& parameters() const { return parameters_; }
  Cache& instruction_cache(unsigned qpu) { return instructions_[qpu / qpus_per_slice]; }

  // Each of these returns the time at which the answer is there.

  Clock instruction_miss(unsigned qpu, std::uint32_t line, Clock now) {
    ++counters_.icache_misses;
    return fill(instruction_cache(qpu), line, now);
  }

  Clock uniform(unsigned qpu, BusAddress address, Clock now) {
    Cache& cache = uniforms_[qpu / qpus_per_slice];
    const Cache::Line* hit = cache.find(address / line_bytes);
    ++(hit != nullptr ? counters_.uniform_hits : counters_.uniform_misses);
    return hit != nullptr ? std::max(now, hit->ready) : fill(cache, address / line_bytes, now);
  }

  // A TMU takes one vector at a time, and goes on to the next while lines are fetched.
  Clock gather(unsigned qpu, unsigned tmu, std::span<const std::uint32_t> lines, Clock now) {
    const unsigned unit = qpu / qpus_per_slice * 2 + tmu;
    const Clock start = std::max(now, tmu_free_[unit]);
    tmu_free_[unit] = start + tmu_busy_;
    counters_.tmu_quads += lanes / 4;
    Clock present = start;
    for (const std::uint32_t line : lines) {
      const Cache::Line* hit = textures_[unit].find(line);
      if (hit == nullptr) ++counters_.tmu_misses;
      present = std::max(present, hit != nullptr ? hit->ready : fill(textures_[unit], line, start));
    }
    return present + tmu_latency_;
  }

  // One engine each way serves the whole chip.
  Clock transfer(bool store, unsigned rows, unsigned words, Clock now) {
    const Parameters& p = parameters_;
    const double vectors = static_cast<double>(words) / lanes;
    const double streaming = store ? p.dma_store_ns + vectors * p.dma_store_vector_ns
                                   : p.dma_load_ns + vectors * p.dma_load_vector_ns;
    Clock& free = dma_free_[store ? 1 : 0];
    free = std::max(now, free) + clocks(std::max(streaming, rows * p.dma_row_ns) * p.mhz / 1000);
    return free;
  }

 private:
  static Clock clocks(double count) { return static_cast<Clock>(std::ceil(count)); }

  Clock fill(Cache& level1, std::uint32_t line, Clock now) {
    Clock ready = now;
    if (const Cache::Line* hit = level2_.find(line)) {
      ++counters_.l2_hits;
      ready = std::max(now, hit->ready);
    } else {
      ++counters_.l2_misses;
      ready += clocks(parameters_.memory_clocks);
      level2_.insert(line, ready);
    }
    ready += clocks(parameters_.l2_clocks);
    level1.insert(line, ready);
    return ready;
  }

  Parameters parameters_;
  Counters& counters_;
  std::vector<Cache> instructions_, uniforms_, textures_;
  Cache level2_;
  Clock tmu_busy_;
  Clock tmu_latency_;
  std::array<Clock, std::size_t{2} * slices> tmu_free_{};
  std::array<Clock, 2> dma_free_{};
};

}  // namespace aesbench::qpu
