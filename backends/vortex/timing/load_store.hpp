// A core's load/store unit, with its banked shared memory and data cache.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "vortex/isa/executor.hpp"
#include "vortex/timing/cache_tags.hpp"
#include "vortex/timing/dram.hpp"
#include "vortex/timing/scoreboard.hpp"

namespace aesbench::vortex {

class LoadStoreUnit {
 public:
  LoadStoreUnit(const Config& config, unsigned core, Scoreboard& scoreboard, Dram& dram,
                Statistics& statistics);

  bool accepts() const { return !accesses_.full(); }
  void issue(unsigned warp, const Step& step, Cycle now);
  void fill(std::uint32_t line, Cycle due);

  // Zero while it has nothing to do, or only waits for DRAM.
  std::uint32_t work() const {
    return accesses_.size() | occupied_lanes_ | working_banks_ | sending_banks_;
  }
  // The banks that have a request for DRAM.
  std::uint32_t sending() const { return sending_banks_; }
  void step(Cycle now);

 private:
  static constexpr unsigned no_load = loads_in_flight;

  // A request reaches its bank through its thread's lane, then the bank's queue.
  static constexpr unsigned cycles_to_bank = address_cycles + 2;

  struct Access {
    Cycle due = 0;
    unsigned warp = 0;
    unsigned rd = 0;
    bool store = false;
    unsigned load = no_load;
    unsigned requests = 0;
    std::uint32_t unsent = 0;  // threads
    std::array<std::uint32_t, max_threads> addresses{};
  };
  struct Load {
    unsigned warp = 0;
    unsigned rd = 0;
    unsigned unanswered = 0;
    Cycle complete = 0;  // so far
    Cycle free_at = 0;
  };
  // One thread's request; a store has no load.
  struct Request {
    std::uint32_t line = 0;
    unsigned load = no_load;
  };
  struct Fill {
    std::uint32_t line = 0;
    Cycle due = 0;
  };
  struct Bank {
    Queue<Request, bank_queue_entries> requests;
    Queue<DramRequest, bank_queue_entries> to_dram;
    Queue<Request, mshr_entries> misses;   // waiting for their line
    Queue<Request, mshr_entries> replays;  // whose line has come
    Queue<Fill, mshr_entries> fills;
  };
  // A memory answers one load a cycle, for any number of its threads.
  struct ResponsePort {
    unsigned latency = 0;
    Cycle used_at = never;
    unsigned load = no_load;
  };

  bool begin_load(Access& access, Cycle now);
  void send_requests(Cycle now);
  void enter_banks(std::uint32_t lanes);
  void step_bank(unsigned index, Cycle now);
  bool serve(unsigned index, Request request, Cycle now);
  void send_to_dram(Cycle now);
  bool answer(ResponsePort& port, unsigned index, Cycle now);

  unsigned core_;
  Scoreboard& scoreboard_;
  Dram& dram_;
  Statistics& statistics_;
  std::uint32_t occupied_lanes_ = 0;
  std::uint32_t working_banks_ = 0;
  std::uint32_t sending_banks_ = 0;
  unsigned last_load_ = 0;
  unsigned last_sender_ = 0;
  unsigned shared_bank_mask_;
  unsigned cache_bank_mask_;
  ResponsePort shared_port_{shared_latency - address_cycles};
  ResponsePort cache_port_{dcache_latency - cycles_to_bank};
  std::array<Load, loads_in_flight> loads_{};
  Queue<Access, load_store_queue_entries> accesses_;
  std::vector<Queue<Request, lane_queue_entries>> lanes_;
  std::vector<Bank> banks_;
  CacheTags tags_;
};

}  // namespace aesbench::vortex
