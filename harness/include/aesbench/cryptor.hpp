#pragma once

#include <memory>
#include <span>

#include "aesbench/target.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

// Encrypts or decrypts on a target, checking every argument. Nothing is padded.
// Output is as long as the input, and either the same memory or apart from it.
class Cryptor {
 public:
  // Throws Unavailable, Unsupported, or InputError for a key of the wrong length.
  Cryptor(const Target& target, Cipher cipher, Direction direction, Bytes key);
  Cryptor(Cryptor&&) = default;
  Cryptor& operator=(Cryptor&&) = default;
  ~Cryptor();

  // Begins a message in any mode but XTS and GCM. ECB takes no IV.
  void start(Bytes iv = {});

  // Continues it. ECB and CBC take whole blocks; CTR and OFB any length; in CFB a part of a block
  // ends the message.
  void update(Bytes in, std::span<std::uint8_t> out);

  // One XTS data unit or GCM message. A wrong tag zeroes the output and throws AuthenticationError.
  void process_whole(const Message& message);

 private:
  Cipher cipher_;
  std::unique_ptr<Context> context_;
  bool started_ = false;
  Block keystream_{};
  std::size_t keystream_left_ = 0;
};

}  // namespace aesbench
#pragma GCC visibility pop
