// CBC encryption of many messages at once. Each has a lane of the core, and a row holds one block
// of each. The host interleaves the rows, since a descriptor for each block would cost more.
#pragma once

#include "fpga/bursts/dma.hpp"
#include "fpga/bursts/job.hpp"

namespace aesbench::fpga {

// The most that the host interleaves at once.
inline constexpr std::size_t staging_bytes = 128 << 10;

class CbcStreams {
 public:
  explicit CbcStreams(Dma& dma) : dma_(dma) {}

  // Reorders the jobs. `command` has the size of their keys.
  void encrypt(std::span<Job> jobs, Header command);
  void clear() { staged_bytes_ = 0; }

 private:
  struct Rows {
    std::vector<Job> lanes;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void encrypt_together(std::span<const Job> longest_first, Header command);
  void send_rows(const Rows& rows, Header command);
  std::span<std::uint8_t> stage(std::size_t bytes);

  Dma& dma_;
  std::vector<std::uint8_t> staging_;
  std::size_t staged_bytes_ = 0;
};

}  // namespace aesbench::fpga
