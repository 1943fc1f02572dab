// The host's side of the calling convention in kernels/abi.h.
#pragma once

#include "aesbench/chain.hpp"
#include "aesbench/cipher.hpp"
#include "vortex/isa/memory.hpp"
#include "vortex/timing/parameters.hpp"
#include "vortex/timing/statistics.hpp"

namespace aesbench::vortex {

constexpr std::uint32_t line_aligned(std::size_t address) {
  return static_cast<std::uint32_t>((address + line_bytes - 1) / line_bytes * line_bytes);
}

void put_tables(std::uint8_t* to, bool inverse);

// One key, mode and direction for one program.
class Driver {
 public:
  Driver(const Config& config, const Program& program, Mode mode, Direction direction, Bytes key,
         bool hybrid);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  static Layout layout(const Chunk& chunk);

  // Copies the chunk in, runs the kernel from reset and copies its output back.
  void launch(const Chunk& chunk, Statistics& statistics) const;
  // The same in memory that the caller made with layout(), to look at afterwards.
  void launch(const Chunk& chunk, Statistics& statistics, Memory& memory) const;

 private:
  Config config_;
  const Program& program_;
  VortexArguments arguments_{};
};

}  // namespace aesbench::vortex
