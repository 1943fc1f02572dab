#include "qpu/pipeline.hpp"

#include <algorithm>
#include <utility>

namespace aesbench::qpu {

std::size_t Pipeline::take_slot(std::size_t bytes) {
  const std::size_t index = std::ranges::find(slots_, false, &Slot::is_taken) - slots_.begin();
  if (index == slots_.size()) slots_.emplace_back();
  Slot& slot = slots_[index];
  if (slot.bytes < bytes) {
    if (std::exchange(slot.bytes, 0) != 0) gpu_.release(slot.start);
    slot.start = gpu_.allocate(bytes);
    slot.bytes = bytes;
  }
  slot.is_taken = true;
  return index;
}

Running Pipeline::start_chunk(std::size_t chunk, std::size_t slot_bytes, const Stage& stage,
                              Thread thread) {
  const std::size_t slot = take_slot(slot_bytes);
  StagedChunk staged = stage(chunk, slots_[slot].start);
  const Ticket ticket = gpu_.start(std::move(staged.launches), thread);
  return {ticket, [this, slot, ticket, copy_out = std::move(staged.copy_out)] {
            gpu_.wait(ticket);
            copy_out();
            slots_[slot].is_taken = false;
          }};
}

Running Pipeline::start(std::size_t chunks, std::size_t slot_bytes, const Stage& stage,
                        Thread lone_thread) {
  Running running;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    Running next = start_chunk(chunk, slot_bytes, stage, chunks > 1 ? Thread::second : lone_thread);
    std::exchange(running, std::move(next)).finish();
  }
  return running;
}

void Pipeline::abandon() noexcept {
  gpu_.abandon();
  for (Slot& slot : slots_) slot.is_taken = false;
}

}  // namespace aesbench::qpu
