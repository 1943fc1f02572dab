#include "pass/guarded_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace aesbench {
namespace {

// A page, which keeps the contents page-aligned and all buffers alike to the caches.
constexpr std::size_t guard_bytes = 4096;

constexpr auto guard = [] {
  std::array<std::uint8_t, guard_bytes> pattern{};
  for (std::size_t i = 0; i < guard_bytes; ++i) pattern[i] = 0x81 + i % 113;
  return pattern;
}();

}  // namespace

GuardedBuffer::GuardedBuffer(std::size_t bytes, const Allocate& allocate,
                             std::size_t misalignment) {
  const std::size_t total = bytes + misalignment + 2 * guard_bytes;
  if (allocate) memory_ = allocate(total);
  if (!memory_) {
    constexpr std::align_val_t page{guard_bytes};
    memory_ = Buffer(static_cast<std::uint8_t*>(operator new(total, page)),
                     [](std::uint8_t* memory) { operator delete(memory, page); });
  }
  view_ = {memory_.get() + guard_bytes + misalignment, bytes};
  std::copy(guard.begin(), guard.end(), data() - guard_bytes);
  std::copy(guard.begin(), guard.end(), data() + bytes);
}

void GuardedBuffer::poison(Bytes expected) const {
  std::transform(expected.begin(), expected.end(), data(), [](std::uint8_t byte) { return ~byte; });
}

void GuardedBuffer::check_guards(std::string_view what) const {
  if (!std::equal(guard.begin(), guard.end(), data() - guard_bytes)) {
    throw WrongOutput(fmt::format("wrote before the start of the {}", what));
  }
  if (!std::equal(guard.begin(), guard.end(), data() + view_.size())) {
    throw WrongOutput(fmt::format("wrote past the end of the {}", what));
  }
}

void GuardedBuffer::check(std::string_view what, Bytes expected) const {
  check_guards(what);
  if (expected.empty() || std::memcmp(data(), expected.data(), expected.size()) == 0) return;
  const auto [right, found] = std::mismatch(expected.begin(), expected.end(), data());
  throw WrongOutput(fmt::format("wrong {} at byte {} of {}: {:02x}, expected {:02x}", what,
                                found - data(), expected.size(), *found, *right));
}

}  // namespace aesbench
