// Runs pieces of messages on a burst kernel, in as few launches as they fit.
#pragma once

#include "vortex/built_in.hpp"
#include "vortex/bursts/pieces.hpp"
#include "vortex/platform.hpp"

namespace aesbench::vortex {

// A longer burst takes several launches, so that the host's lists stay small.
inline constexpr std::size_t messages_in_a_launch = 16384;

struct Launcher {
  const Platform& platform;
  const BurstKernel& kernel;
  VortexBurstArguments arguments;  // but for the tapes
  std::span<std::uint8_t> keys;
  Bill& bill;

  // For GCM, adds to the tag of each piece's message.
  void run(std::vector<Piece> pieces, std::span<Block> tags = {}) const;

 private:
  VortexOperation operation() const { return static_cast<VortexOperation>(arguments.operation); }
  std::size_t threads() const;
  std::size_t blocks_that_fit(const Piece& piece) const;
  std::size_t count_that_fit(std::span<const Piece> pieces) const;
  void launch(std::span<const Piece> pieces, std::span<Block> tags) const;
};

}  // namespace aesbench::vortex
