// Turns keys and messages into the commands of aes_burst.
#pragma once

#include "aesbench/burst.hpp"
#include "fpga/bursts/cbc_streams.hpp"
#include "fpga/bursts/dma.hpp"
#include "fpga/bursts/job.hpp"

namespace aesbench::fpga {

// What these put in the rings may stay there until Dma::run().
class Commands {
 public:
  Commands(Dma& dma, Cipher cipher, Direction direction);

  void load_key(Bytes key, unsigned slot);
  // May reorder the jobs.
  void run(std::span<Job> jobs);
  // Drops what has not run.
  void clear();

 private:
  Header header(Operation operation, unsigned slot) const;
  void send_text(const Message& message, std::size_t from, std::size_t bytes);

  // Takes as many of the jobs as fit one command, and gives their count.
  std::size_t send_command(std::span<const Job> jobs);
  void plain(Operation operation, const Job& job);
  void gcm(const Job& job);
  void check_tag(const Job& job);
  void make_tag(const Message& message);
  std::size_t xts(std::span<const Job> jobs);

  Dma& dma_;
  Cipher cipher_;
  Direction direction_;
  CbcStreams cbc_streams_;
};

}  // namespace aesbench::fpga
