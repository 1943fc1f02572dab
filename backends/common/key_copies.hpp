#pragma once

#include <span>
#include <vector>

#include "aesbench/cipher.hpp"
#include "common/wipe.hpp"

namespace aesbench::common {

// The host's copy of a context's keys, all of one length, for a device that needs them again later.
class KeyCopies {
 public:
  explicit KeyCopies(std::span<const Bytes> keys) : key_bytes_(keys[0].size()) {
    bytes_.reserve(keys.size() * key_bytes_);  // growing would leave copies behind
    for (const Bytes key : keys) bytes_.insert(bytes_.end(), key.begin(), key.end());
  }
  KeyCopies(const KeyCopies&) = delete;
  KeyCopies& operator=(const KeyCopies&) = delete;
  ~KeyCopies() { wipe(); }

  std::size_t size() const { return bytes_.size() / key_bytes_; }
  Bytes operator[](std::size_t index) const {
    return Bytes(bytes_).subspan(index * key_bytes_, key_bytes_);
  }

  // Every key becomes zeros.
  void wipe() { common::wipe(bytes_.data(), bytes_.size()); }

 private:
  std::size_t key_bytes_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace aesbench::common
