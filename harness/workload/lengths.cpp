#include "workload/lengths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/error.hpp"

namespace aesbench {

void check_message_bytes(std::uint64_t bytes) {
  if (bytes == 0 || bytes > max_message_bytes) {
    throw InputError(fmt::format("a message has 1 B to 32 GiB, not {} B", bytes));
  }
}

void Lengths::append(std::uint64_t bytes) {
  if (count() == max_messages) {
    throw InputError(fmt::format("there are more messages than the limit of {}", max_messages));
  }
  check_message_bytes(bytes);
  ends_.push_back(ends_.back() + bytes);
  shortest_ = std::min(shortest_, bytes);
  longest_ = std::max(longest_, bytes);
}

std::uint64_t Lengths::messages_for(std::uint64_t bytes) const {
  const auto enough = std::lower_bound(ends_.begin(), ends_.end(), bytes % ends_.back());
  return bytes / ends_.back() * count() + (enough - ends_.begin());
}

}  // namespace aesbench
