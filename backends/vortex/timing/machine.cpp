#include "vortex/timing/machine.hpp"

#include <memory>

namespace aesbench::vortex {

void run_machine(const Config& config, Memory& memory, Statistics& statistics,
                 const Tracer& tracer) {
  struct Slot {
    Cycle wake_at = 0;
    std::unique_ptr<Core> core;
  };
  Dram dram(config, statistics);
  std::vector<Slot> slots(config.cores);
  for (unsigned i = 0; i < config.cores; ++i) {
    slots[i].core = std::make_unique<Core>(config, i, memory, dram, statistics, tracer);
  }

  // Cycles in which nothing can happen are counted but not visited.
  Cycle now = 0;
  for (Cycle next = 0; next != never;) {
    now = next;
    dram.step(now, [&](unsigned core, DramRequest request) {
      slots[core].core->receive(request, now);
      slots[core].wake_at = now;
    });
    next = never;
    for (Slot& slot : slots) {
      if (slot.wake_at <= now) slot.wake_at = slot.core->run(now);
      next = std::min(next, slot.wake_at);
    }
    next = std::min(next, dram.next_event(now));
  }

  Cycle cycles = now + 1;
  for (Slot& slot : slots) cycles = std::max(cycles, slot.core->finish());
  statistics.cycles += cycles;
}

}  // namespace aesbench::vortex
