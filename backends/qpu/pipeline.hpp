// The staging memory, and the order of copies and launches, for messages and bursts alike.
#pragma once

#include <functional>
#include <vector>

#include "qpu/gpu.hpp"

namespace aesbench::qpu {

using Launch = std::vector<Job>;

// One chunk of work, in the GPU's memory.
struct StagedChunk {
  std::vector<Launch> launches;
  std::function<void()> copy_out;
};

class Pipeline {
 public:
  // Copies a chunk into the slot that starts there.
  using Stage = std::function<StagedChunk(std::size_t chunk, BusAddress slot)>;

  explicit Pipeline(Gpu& gpu) : gpu_(gpu) {}

  // The chunks take two slots in turn. While the QPUs work in one, the host empties and refills
  // the other. So a chunk is staged before the one just ahead of it is copied out.
  void run(std::size_t chunks, std::size_t slot_bytes, const Stage& stage);

 private:
  void reserve(std::size_t bytes);

  Gpu& gpu_;
  BusAddress staging_ = 0;
  std::size_t staging_bytes_ = 0;
};

}  // namespace aesbench::qpu
