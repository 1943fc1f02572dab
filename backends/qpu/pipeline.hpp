// The staging memory, and the order of copies and launches, for messages and bursts alike.
#pragma once

#include <functional>
#include <vector>

#include "qpu/gpu.hpp"

namespace aesbench::qpu {

// One chunk of work, in the GPU's memory.
struct StagedChunk {
  std::vector<Launch> launches;
  std::function<void()> copy_out;
};

// Work that is on the QPUs. finish() waits for it, and brings its results to the host.
struct Running {
  Ticket ticket = 0;
  std::function<void()> finish = [] {};

  // The same work, with one more step at its end.
  Running then(std::function<void()> step) && {
    return {ticket, [first = std::move(finish), step = std::move(step)] {
              first();
              step();
            }};
  }
};

class Pipeline {
 public:
  // Copies a chunk into the slot that starts there. It is not kept, but `copy_out` is.
  using Stage = std::function<StagedChunk(std::size_t chunk, BusAddress slot)>;

  explicit Pipeline(Gpu& gpu) : gpu_(gpu) {}

  // Leaves the last chunk running. While the QPUs work on one chunk, the host empties the one
  // before it and fills the next. So a chunk is staged before the one just ahead of it is copied
  // out. Several chunks are launched by a second thread, and a lone one by `lone_thread`.
  Running start(std::size_t chunks, std::size_t slot_bytes, const Stage& stage, Thread lone_thread);

  // After an error. Nothing that was running may be finished.
  void abandon() noexcept;

 private:
  struct Slot {
    BusAddress start = 0;
    std::size_t bytes = 0;
    bool is_taken = false;
  };

  std::size_t take_slot(std::size_t bytes);
  Running start_chunk(std::size_t chunk, std::size_t slot_bytes, const Stage& stage, Thread thread);

  Gpu& gpu_;
  std::vector<Slot> slots_;
};

}  // namespace aesbench::qpu
