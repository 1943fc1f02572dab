// One launch of a burst kernel, in the steps that the driver takes.
#pragma once

#include "vortex/built_in.hpp"
#include "vortex/bursts/tapes.hpp"
#include "vortex/platform.hpp"

namespace aesbench::vortex {

// What all the launches of a context share.
struct LaunchSetup {
  const Platform& platform;
  const BurstKernel& kernel;
  VortexBurstArguments arguments;  // but for the tapes
  std::span<std::uint8_t> keys;

  VortexOperation operation() const { return static_cast<VortexOperation>(arguments.operation); }
};

class Launch {
 public:
  // Cuts the pieces into tasks, and lays them out with their input. The device has no part in it.
  Launch(const LaunchSetup& setup, std::span<const Piece> pieces);

  std::size_t tasks() const { return tapes_.tasks(); }
  // What must cross the link before run().
  std::size_t input_bytes() const { return input_bytes_; }

  void run(Statistics& statistics);

  // Writes the pieces' output, and for GCM adds to their messages' tags. Returns the bytes that
  // crossed the link.
  std::size_t read(std::span<Block> tags) { return tapes_.read(memory_, tags); }

 private:
  Config config_;
  Tapes tapes_;
  Memory memory_;
  std::size_t input_bytes_ = 0;
};

}  // namespace aesbench::vortex
