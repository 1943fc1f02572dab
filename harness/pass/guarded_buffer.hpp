#pragma once

#include <span>

#include "aesbench/backend.hpp"

namespace aesbench {

// A backend's output was not what the reference gave.
struct WrongOutput : Error {
  using Error::Error;
};

// Gives host memory that suits a device, or null if any will do.
using Allocate = std::function<Buffer(std::size_t bytes)>;

// Memory with guard bytes on both sides, taken from `allocate` if that gives any.
class GuardedBuffer {
 public:
  explicit GuardedBuffer(std::size_t bytes, const Allocate& allocate = {},
                         std::size_t misalignment = 0);

  std::uint8_t* data() const { return view_.data(); }
  std::span<std::uint8_t> view() const { return view_; }

  // Makes every byte differ from `expected`, so that one left unwritten cannot pass.
  void poison(Bytes expected) const;

  // Throws WrongOutput, naming `what`, unless the guards stand and the contents are `expected`.
  void check(std::string_view what, Bytes expected) const;
  void check_guards(std::string_view what) const;

 private:
  Buffer memory_;
  std::span<std::uint8_t> view_;
};

}  // namespace aesbench
