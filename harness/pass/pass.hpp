#pragma once

#include <algorithm>
#include <vector>

#include "aesbench/burst.hpp"
#include "pass/guarded_buffer.hpp"
#include "pass/pass_shape.hpp"
#include "reference/reference.hpp"

namespace aesbench {

void fill_random(std::span<std::uint8_t> bytes, std::uint64_t seed);

// Random keys. They depend on the seed and the cipher alone, so a backend can open them first.
class SeededKeys {
 public:
  SeededKeys(Cipher cipher, std::uint64_t seed, std::size_t count = 1);

  Bytes operator[](std::size_t index) const {
    return {bytes_->data() + index * key_bytes_, key_bytes_};
  }
  std::size_t count() const { return bytes_->size() / key_bytes_; }
  std::vector<Bytes> all() const;

 private:
  std::size_t key_bytes_;
  std::shared_ptr<std::vector<std::uint8_t>> bytes_;  // copies share it
};

// Seeded random messages, each with buffers of its own between guard bytes, and the output that a
// reference gives for them.
class Pass {
 public:
  // Input and output lie in memory from `allocate`, if that gives any.
  Pass(PassShape shape, Reference reference, const Allocate& allocate = {});
  // With the shape's keys, if they are already made.
  Pass(PassShape shape, std::optional<SeededKeys> keys, Reference reference,
       const Allocate& allocate);

  static constexpr unsigned buffers = 3;  // input, output and the reference's output
  // For each message, beside those, its IV and its additional data: the gaps, tags and lists.
  static constexpr std::size_t overhead_bytes = 480;

  const PassShape& shape() const { return shape_; }
  const SeededKeys& keys() const { return keys_; }
  std::span<const KeyedMessage> messages() const { return messages_; }

  Burst burst(std::size_t index) {
    return burst_between(shape_.start_of_burst(index), shape_.start_of_burst(index + 1));
  }
  // Of the messages from `first` up to `end`.
  Burst burst_between(std::size_t first, std::size_t end) {
    return {{messages_.data() + first, end - first}, {authentic_.data() + first, end - first}};
  }

  // Poisons outputs, tags and verdicts. For work in place, lays the input there instead.
  void prepare();

  bool checks_tags() const { return shape_.cipher.checks_tags(shape_.direction); }

  // Decrypting in place destroys the ciphertext that a tag belongs to, so each run must put it
  // back.
  bool needs_restoring() const { return shape_.in_place && checks_tags(); }
  void restore(const Message& message) const {
    std::copy_n(input_.data() + (message.out - output_.data()), message.bytes, message.out);
  }

  // After prepare() and one run of every burst. Throws WrongOutput.
  void check() const;
  // The same for the messages from `first` up to `end`, while others may be in flight.
  void check_messages(std::size_t first, std::size_t end) const;

  // Throws WrongOutput if a backend wrote to what it may only read.
  void check_input() const;

 private:
  bool has_tags() const { return shape_.cipher.authenticates(); }
  std::size_t iv_bytes() const { return shape_.iv_bytes(); }
  std::size_t aad_bytes() const { return has_tags() ? shape_.aad_bytes : 0; }

  void make_ivs();
  void describe_messages();
  void run_reference(Reference reference);
  void move_headers_in_line();
  void forge(std::size_t index);
  void check_output(std::size_t first, std::size_t end) const;
  void check_tags(std::size_t first, std::size_t end) const;
  std::string place_of(std::size_t index) const;
  std::size_t input_digest() const;

  PassShape shape_;
  SeededKeys keys_;
  std::vector<std::size_t> offsets_;  // of each message in the three buffers; then their length
  GuardedBuffer input_;
  GuardedBuffer expected_;
  GuardedBuffer output_;
  GuardedBuffer ivs_;
  GuardedBuffer additional_data_;
  GuardedBuffer tags_;
  std::vector<std::uint8_t> expected_tags_;
  std::vector<KeyedMessage> messages_;
  std::vector<std::uint8_t> authentic_;
  std::size_t input_digest_ = 0;
};

}  // namespace aesbench
