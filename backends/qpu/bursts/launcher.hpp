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

struct Output {
  BusAddress from;
  std::span<std::uint8_t> to;
};

// A chunk's `copy_out`, where that has nothing else to do.
inline std::function<void()> copying_out(Gpu& gpu, std::vector<Output> outputs) {
  return [&gpu, outputs = std::move(outputs)] {
    for (const Output& output : outputs) gpu.read(output.from, output.to);
  };
}

// When the host will ask for the results: at once, or only when it completes the burst.
enum class Finish : std::uint8_t { at_once, with_burst };

class Launcher {
 public:
  // It `overlaps` if the host goes on to another burst while the last chunk of one is running.
  Launcher(Gpu& gpu, Variant variant, unsigned qpus, bool overlaps);

  Gpu& gpu() const { return gpu_; }
  unsigned qpus() const { return qpus_; }
  bool overlaps() const { return overlaps_; }

  // As in Pipeline.
  using Stage = std::function<StagedChunk(std::size_t chunk, StagingSlot& slot)>;
  Running start(std::size_t chunks, std::size_t slot_bytes, const Stage& stage, Finish finish);
  void abandon() noexcept { pipeline_.abandon(); }

 private:
  Gpu& gpu_;
  const BurstPrograms& programs_;
  unsigned qpus_;
  bool overlaps_;
  BusAddress code_;
  Pipeline pipeline_;
};

}  // namespace aesbench::qpu
