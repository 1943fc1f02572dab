#pragma once

#include <memory>
#include <span>
#include <vector>

#include "aesbench/target.hpp"

#pragma GCC visibility push(default)
namespace aesbench {

class MessageStream;

// Encrypts or decrypts on a target, checking every argument. Nothing is padded.
// Output is as long as the input, and either the same memory or apart from it.
// OpenSSL runs beside a user's plug-in, program or core, and output that differs is a DeviceError.
class Cryptor {
 public:
  // Throws Unavailable, Unsupported, or InputError for a key of the wrong length. It refuses to
  // encrypt with an XTS key whose halves are equal.
  Cryptor(const Target& target, Cipher cipher, Direction direction, Bytes key);
  Cryptor(Cryptor&&) noexcept;
  Cryptor& operator=(Cryptor&&) noexcept;
  ~Cryptor();

  // Begins a message in ECB, CBC, CTR, CFB or OFB. ECB takes no IV.
  void start(Bytes iv = {});

  // Continues it. ECB and CBC take whole blocks; CTR and OFB any length; in CFB a part of a block
  // ends the message.
  void update(Bytes in, std::span<std::uint8_t> out);

  // A message in any other mode. A wrong tag zeroes the output and throws AuthenticationError.
  void process_whole(const Message& message);

 private:
  Cipher cipher_;
  std::unique_ptr<BurstContext> context_;
  std::unique_ptr<MessageStream> stream_;
  bool started_ = false;
};

// Encrypts or decrypts bursts of whole messages under many keys, checking every message first.
class BurstCryptor {
 public:
  // Throws as Cryptor does. There may be 1 to `max_keys` keys.
  BurstCryptor(const Target& target, Cipher cipher, Direction direction,
               std::span<const Bytes> keys);

  // Gives each message's verdict. Only a wrong tag is false: that message's output is zeroed,
  // and the others stand. It is the caller's part to keep one message's memory from another's.
  std::vector<bool> process(std::span<const KeyedMessage> messages);

  // As process(), and tells what the burst cost, as far as the device or its model can.
  std::vector<bool> profile(std::span<const KeyedMessage> messages, Cost& cost);

 private:
  std::vector<bool> run(std::span<const KeyedMessage> messages, Cost* cost);

  Cipher cipher_;
  std::size_t key_count_;
  std::unique_ptr<BurstContext> context_;
};

}  // namespace aesbench
#pragma GCC visibility pop
