#include "qpu/pipeline.hpp"

#include <algorithm>
#include <utility>

namespace aesbench::qpu {

void Pipeline::reserve(std::size_t bytes) {
  if (bytes <= staging_bytes_) return;
  if (std::exchange(staging_bytes_, 0) != 0) gpu_.release(staging_);
  staging_ = gpu_.allocate(bytes);
  staging_bytes_ = bytes;
}

void Pipeline::run(std::size_t chunks, std::size_t slot_bytes, const Stage& stage) {
  constexpr std::size_t slots = 2;
  if (chunks == 0) return;
  reserve(slot_bytes * std::min(chunks, slots));
  const auto stage_in_turn = [&](std::size_t chunk) {
    return stage(chunk, static_cast<BusAddress>(staging_ + chunk % slots * slot_bytes));
  };

  StagedChunk finished, running = stage_in_turn(0), next;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    for (const Launch& launch : running.launches) {
      const bool empties = chunk > 0 && &launch == &running.launches.front();
      const bool fills = chunk + 1 < chunks && &launch == &running.launches.back();
      const std::function<void()> meanwhile = [&] {
        if (empties) finished.copy_out();
        if (fills) next = stage_in_turn(chunk + 1);
      };
      // With nothing to overlap, the launch needs no second thread.
      gpu_.launch(launch, empties || fills ? meanwhile : nullptr);
    }
    finished = std::exchange(running, std::exchange(next, {}));
  }
  finished.copy_out();
}

}  // namespace aesbench::qpu
