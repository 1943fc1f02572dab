#pragma once

#include "check/workload.hpp"

namespace aesbench {

// Puts a workload through a context, and checks what comes out.
class Trial {
 public:
  struct Options {
    bool in_place = false;
    bool rekey = false;  // each message expands its key again
  };

  Trial(Context& context, const Workload& workload, const GuardedBuffer& output, Options options);

  // Poisons the output, or for work in place lays the input there, and starts the message.
  void prepare();

  // The timed loop. After prepare(), one message gives the expected output.
  void run(std::uint64_t messages);

  // Instead of run(1), for the modes that stream.
  Cost profile();
  void run_in_pieces(std::span<const std::size_t> piece_bytes);

  // Throws WrongOutput.
  void check() const;

  // Decrypting in place destroys the ciphertext that the tag belongs to.
  bool restores_input_in_loop() const;

 private:
  void run_streaming(std::uint64_t messages);
  void run_whole(std::uint64_t messages);

  Context& context_;
  const Workload& workload_;
  const GuardedBuffer& output_;
  Options options_;
  const std::uint8_t* in_;
  Block tag_{};
};

}  // namespace aesbench
