// Turns keys and messages into the commands of aes_burst or aes_batch.
#pragma once

#include "aesbench/burst.hpp"
#include "fpga/bursts/cbc_streams.hpp"
#include "fpga/bursts/framing.hpp"
#include "fpga/bursts/job.hpp"

namespace aesbench::fpga {

// Each call adds to the burst that the Dma has begun.
class Commands {
 public:
  Commands(Dma& dma, Module module, Cipher cipher, Direction direction);

  void load_key(Bytes key, unsigned slot);
  // May reorder the jobs.
  void run(std::span<Job> jobs);

 private:
  Header header(Operation operation, unsigned slot) const;
  void send_text(const Message& message, std::size_t from, std::size_t bytes);

  // Takes as many of the jobs as belong together, and gives their count.
  std::size_t send_command(std::span<const Job> jobs);
  void plain(Operation operation, const Job& job);
  std::size_t gcm(std::span<const Job> jobs);
  void send_packet(const Message& message, Header command);
  void receive_tag(const Job& job);
  void receive_held_tags(std::span<const Job> jobs);
  std::size_t xts(std::span<const Job> jobs);

  Dma& dma_;
  Framing framing_;
  Module module_;
  Cipher cipher_;
  Direction direction_;
  CbcStreams cbc_streams_;
};

}  // namespace aesbench::fpga
