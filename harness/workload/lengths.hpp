#pragma once

#include <cstdint>
#include <vector>

namespace aesbench {

inline constexpr std::uint64_t max_messages = 1 << 24;
inline constexpr std::uint64_t max_message_bytes = 1ULL << 35;

// Throws InputError for zero, or past the limit.
void check_message_bytes(std::uint64_t bytes);

// A list of message lengths, which repeats for as long as a pass needs.
class Lengths {
 public:
  void append(std::uint64_t bytes);

  std::uint64_t count() const { return ends_.size() - 1; }
  std::uint64_t shortest() const { return shortest_; }
  std::uint64_t longest() const { return longest_; }

  std::uint64_t operator[](std::uint64_t message) const {
    return ends_[message % count() + 1] - ends_[message % count()];
  }
  std::uint64_t bytes_of_first(std::uint64_t messages) const {
    return messages / count() * ends_.back() + ends_[messages % count()];
  }
  double mean_of_first(std::uint64_t messages) const {
    return static_cast<double>(bytes_of_first(messages)) / static_cast<double>(messages);
  }
  // The fewest messages that hold that many bytes.
  std::uint64_t messages_for(std::uint64_t bytes) const;

 private:
  std::vector<std::uint64_t> ends_ = {0};  // running totals
  std::uint64_t shortest_ = UINT64_MAX;
  std::uint64_t longest_ = 0;
};

}  // namespace aesbench
