// A cipher's burst programs on the GPU, and the pipeline that feeds them.
#pragma once

#include <functional>
#include <vector>

#include "qpu/bursts/programs.hpp"
#include "qpu/pipeline.hpp"

namespace aesbench::qpu {

// The memory for one chunk, handed out from its start.
class StagingSlot {
 public:
  // That of keys and of units.
  static constexpr std::size_t alignment = 128;

  StagingSlot(Gpu& gpu, BusAddress code, const BurstPrograms& programs, BusAddress start,
              std::size_t bytes)
      : gpu_(gpu), code_(code), programs_(programs), next_(start), left_(bytes) {}

  BusAddress take(std::size_t bytes);
  // Of what the host has worked out. `margin` more bytes may be read after it.
  BusAddress upload(Bytes bytes, std::size_t margin = 0);
  // A job for each list of uniforms that is not empty. It adds `job` and `jobs` to each.
  Launch launch_of(BurstPrograms::Entry entry, std::vector<Words> uniforms);

 private:
  Gpu& gpu_;
  BusAddress code_;
  const BurstPrograms& programs_;
  BusAddress next_;
  std::size_t left_;
};

class Launcher {
 public:
  Launcher(Gpu& gpu, Variant variant, unsigned qpus);

  Gpu& gpu() const { return gpu_; }
  unsigned qpus() const { return qpus_; }

  // As Pipeline::run().
  using Stage = std::function<StagedChunk(std::size_t chunk, StagingSlot& slot)>;
  void run(std::size_t chunks, std::size_t slot_bytes, const Stage& stage);

 private:
  Gpu& gpu_;
  const BurstPrograms& programs_;
  unsigned qpus_;
  BusAddress code_;
  Pipeline pipeline_;
};

}  // namespace aesbench::qpu
