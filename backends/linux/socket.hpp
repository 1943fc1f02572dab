// AF_ALG's system calls, as Linux's Documentation/crypto/userspace-if.rst gives them.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "aesbench/cipher.hpp"

namespace aesbench::linux {

struct Address {
  std::string type;  // skcipher or aead
  std::string name;  // of an algorithm or a driver
};

// What the kernel must know of a request, beside its bytes.
struct Operation {
  Direction direction = Direction::encrypt;
  Bytes iv;
  std::size_t additional_bytes = 0;  // the first of the input, and of the output
};

// A failed call throws std::system_error. No call waits, but for the driver's own work.
class Socket {
 public:
  Socket() = default;
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Socket();

  static Socket unbound();

  // One that stands for a key. The kernel may load a module for it.
  static Socket bound_to(const Address& address);
  void set_key(Bytes key) const;
  void set_tag_bytes(std::size_t bytes) const;

  // One that runs requests under that key, one at a time. It keeps the key alive.
  Socket accept() const;

  // Asks for the largest buffers that the system allows, and gives the longest request that fits.
  std::size_t enlarge_buffers() const;

  // One request. False for a wrong tag.
  bool run(const Operation& operation, std::initializer_list<Bytes> input,
           std::span<std::uint8_t> output) const;

 private:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}

  int descriptor_ = -1;
};

// As `uname -r`.
std::string kernel_release();

}  // namespace aesbench::linux
