// The arbiter and the one DRAM port that all cores share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "vortex/bits.hpp"
#include "vortex/timing/parameters.hpp"
#include "vortex/timing/queue.hpp"
#include "vortex/timing/statistics.hpp"

namespace aesbench::vortex {

struct DramRequest {
  enum class Kind : std::uint8_t { write, data_read, code_read };
  Kind kind = Kind::write;
  std::uint32_t line = 0;
};

constexpr unsigned reads_in_flight(unsigned bandwidth) {
  return dram_reads_in_flight * std::max(bandwidth, line_bytes) / line_bytes;
}

class Dram {
 public:
  Dram(const Config& config, Statistics& statistics)
      : latency_(config.dram_latency),
        bandwidth_(config.dram_bandwidth),
        most_reads_(reads_in_flight(config.dram_bandwidth)),
        statistics_(statistics),
        queues_(config.cores),
        answers_due_(config.cores) {}

  bool accepts(unsigned core) const { return !queues_[core].full(); }

  void send(unsigned core, DramRequest request, Cycle now) {
    queues_[core].push() = {request, core, now + arbiter_cycles};
    requesting_ |= std::uint64_t{1} << core;
  }

  // Calls answer(core, request) for each read whose line arrives in this cycle.
  template <typename Answer>
  void step(Cycle now, Answer&& answer) {
    while (!reads_.empty() && reads_.front().due <= now) {
      answer(reads_.front().core, reads_.front().request);
      answers_due_[reads_.front().core].pop();
      reads_.pop();
    }
    if (now % dram_pause_interval == dram_pause_interval - 1) return;
    // The port's time is counted in the bytes that it could have carried, so without its pauses.
    const std::uint64_t start = (now - now / dram_pause_interval) * bandwidth_;
    std::uint64_t candidates = requesting_;
    while (candidates != 0 && busy_until_ < start + bandwidth_ && reads_.size() < most_reads_) {
      const unsigned core = next_in_turn(candidates, last_core_);
      candidates &= ~(std::uint64_t{1} << core);
      if (queues_[core].front().due > now) continue;
      accept(core, now);
      busy_until_ = std::max(busy_until_, start) + line_bytes;
    }
  }

  // After step(now): no answer reaches the core before this cycle.
  Cycle quiet_until(unsigned core, Cycle now) const {
    return answers_due_[core].empty() ? now + 1 + latency_ : answers_due_[core].front();
  }

  Cycle next_event(Cycle now) const {
    if (requesting_ != 0) return now + 1;
    return reads_.empty() ? never : reads_.front().due;
  }

 private:
  struct Transfer {
    DramRequest request;
    unsigned core = 0;
    Cycle due = 0;
  };

  void accept(unsigned core, Cycle now) {
    auto& queue = queues_[core];
    if (queue.front().request.kind == DramRequest::Kind::write) {
      ++statistics_.dram_writes;
    } else {
      ++statistics_.dram_reads;
      reads_.push() = {queue.front().request, core, now + latency_};
      answers_due_[core].push() = now + latency_;
    }
    queue.pop();
    if (queue.empty()) requesting_ &= ~(std::uint64_t{1} << core);
    last_core_ = core;
  }

  static constexpr unsigned read_slots = reads_in_flight(max_dram_bandwidth);

  unsigned latency_;
  unsigned bandwidth_;
  unsigned most_reads_;
  std::uint64_t busy_until_ = 0;
  Statistics& statistics_;
  std::vector<Queue<Transfer, arbiter_entries>> queues_;
  std::vector<Queue<Cycle, read_slots>> answers_due_;
  std::uint64_t requesting_ = 0;
  unsigned last_core_ = 0;
  Queue<Transfer, read_slots> reads_;
};

}  // namespace aesbench::vortex
