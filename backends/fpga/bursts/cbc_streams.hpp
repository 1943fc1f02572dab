// CBC encryption of many messages at once. Each has a lane of the core, and a row holds one block
// of each. aes_batch makes the rows itself, from tiles. For aes_burst the host interleaves them,
// since a descriptor for each block would cost more.
#pragma once

#include "fpga/bursts/framing.hpp"
#include "fpga/bursts/job.hpp"

namespace aesbench::fpga {

class CbcStreams {
 public:
  CbcStreams(Dma& dma, Module module) : dma_(dma), framing_(dma, module), module_(module) {}

  // Reorders the jobs. `command` has the size of their keys.
  void encrypt(std::span<Job> jobs, Header command);

 private:
  struct Rows {
    std::vector<Job> lanes;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void encrypt_together(std::span<const Job> longest_first, Header command);
  // Sends some of the rows, and gives their count.
  std::size_t send_some(Rows rows, Header command);
  void send_each_lane(const Rows& rows);
  void send_interleaved(const Rows& rows, const Header& command);

  Dma& dma_;
  Framing framing_;
  Module module_;
};

}  // namespace aesbench::fpga
