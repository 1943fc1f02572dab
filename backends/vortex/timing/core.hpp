// When a core fetches, decodes and issues. An instruction takes effect as it is decoded, in the
// Executor; from there on only its registers, unit and addresses matter.
#pragma once

#include <functional>
#include <vector>

#include "vortex/isa/executor.hpp"
#include "vortex/timing/load_store.hpp"

namespace aesbench::vortex {

// Hears of each instruction as it issues.
using Tracer = std::function<void(unsigned core, unsigned warp, const Instruction&, Cycle)>;

class Core {
 public:
  Core(const Config& config, unsigned index, Memory& memory, Dram& dram, Statistics& statistics,
       const Tracer& tracer);

  // Runs cycle `now`, and goes on ahead of the other cores for as long as it neither hears from
  // DRAM nor has a request for it. Returns the next cycle in which it has work, short of an answer.
  Cycle run(Cycle now);
  void receive(DramRequest request, Cycle now);
  // Adds the totals that are not counted as they happen, and returns the core's cycles.
  Cycle finish();

 private:
  static constexpr unsigned no_warp = max_warps;

  struct Warp {
    Cycle resolved_at = 0;
    std::uint32_t missing_line = 0;
    Queue<Step, instruction_buffer_entries> buffer;
  };
  struct Fetch {
    unsigned warp = 0;
    Cycle due = 0;
  };

  // With `|`, each is one branch on the host.
  bool has_request_for_dram() const {
    return (lines_to_request_.size() | load_store_.sending()) != 0;
  }
  bool has_memory_work() const { return (lines_to_request_.size() | load_store_.work()) != 0; }

  Cycle step(Cycle now);
  void issue(Cycle now);
  bool start_in_unit(const Step& step, Cycle now);
  void resolve(unsigned index, Cycle now);
  void follow_executor(Cycle now);
  // Gives the warp that it decoded, or `no_warp`. Sets its bit if it may fetch in the next cycle.
  unsigned decode(Cycle now, std::uint32_t& fetchable_next);
  void choose_offer(std::uint32_t buffered_before, unsigned decoded);
  Cycle schedule(Cycle now);
  void fetch(unsigned index, Cycle now);

  unsigned index_;
  Config config_;
  Dram& dram_;
  Statistics& statistics_;
  const Tracer& tracer_;

  // Sets of warps.
  std::uint32_t runnable_ = 1;
  std::uint32_t fetch_round_ = 1;  // yet to be fetched in this round
  std::uint32_t fetchable_ = ~0U;  // with no fetch under way, and nothing to wait for
  std::uint32_t resolving_ = 0;    // fetchable from `resolved_at`
  std::uint32_t missing_ = 0;      // waiting for the instruction cache
  std::uint32_t buffered_ = 0;     // with a decoded instruction
  std::uint32_t offer_round_ = 0;  // yet to be offered in this round

  unsigned offered_ = no_warp;
  Cycle offers_ = 0;
  Cycle last_step_ = 0;
  Cycle divider_free_at_ = 0;
  std::vector<Warp> warps_;
  CacheTags icache_;
  Scoreboard scoreboard_;
  Executor executor_;
  Queue<std::uint32_t, max_warps> lines_to_request_;
  Queue<Fetch, max_warps> fetches_;
  LoadStoreUnit load_store_;
};

}  // namespace aesbench::vortex
