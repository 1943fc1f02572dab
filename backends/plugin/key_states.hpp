#pragma once

#include <span>
#include <vector>

#include "aesbench/burst.hpp"
#include "plugin/library.hpp"

namespace aesbench::plugin {

// The plug-in's state for each of some keys, and the calls that take one message under one.
class KeyStates {
 public:
  KeyStates(const Library& library, const Request& request, std::span<const Bytes> keys);
  KeyStates(const KeyStates&) = delete;
  KeyStates& operator=(const KeyStates&) = delete;
  ~KeyStates();

  const Library& library() const { return library_; }
  void* state(std::size_t key) { return &lines_[key * lines_of_a_state_]; }

  // Where there is just one.
  void replace_key(Bytes key);

  aesbench_message translate(const Message& message) const {
    return {.mode = mode_,
            .decrypt = decrypt_,
            .iv = message.iv.data(),
            .iv_bytes = message.iv.size(),
            .aad = message.additional_data.data(),
            .aad_bytes = message.additional_data.size(),
            .in = message.in,
            .out = message.out,
            .bytes = message.bytes,
            .tag = message.tag.data(),
            .tag_bytes = message.tag.size()};
  }

  bool checks_tags() const { return checks_tags_; }

  // Returns false for a wrong tag.
  bool process(std::size_t key, const Message& message) {
    const aesbench_message translated = translate(message);
    const int status = library_.calls.process(state(key), &translated);
    if (status == AESBENCH_WRONG_TAG && checks_tags()) return false;
    library_.require_ok("process", status);
    return true;
  }

  // Of the last call, which began under that key.
  Cost last_cost(std::size_t key);

 private:
  struct alignas(64) Line {
    std::uint8_t bytes[64];
  };

  void add_key(Bytes key);
  void add_guarded_key(Bytes key);
  void clear_keys();
  void erase();

  const Library& library_;
  std::uint32_t mode_;
  std::uint32_t decrypt_;
  bool checks_tags_;
  std::size_t lines_of_a_state_;
  std::vector<Line> lines_;
  std::size_t keys_set_ = 0;
};

}  // namespace aesbench::plugin
