#include "measure/miniatures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

namespace aesbench {
namespace {

template <typename Key>
std::vector<std::size_t> order_by(std::size_t count, Key key) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t one, std::size_t other) { return key(one) < key(other); });
  return order;
}

std::size_t nearest_length(double bytes, Cipher cipher) {
  const double grain = cipher.whole_blocks() ? block_bytes : 1;
  return static_cast<std::size_t>(grain * std::round(bytes / grain));
}

}  // namespace

// The sorted lengths are cut into equal slices, and each slice gives its mean.
Messages miniature_of(MessageSpan burst, std::size_t count, Cipher cipher) {
  const auto length = [&](std::size_t i) { return burst[i].bytes; };
  const std::vector<std::size_t> sorted = order_by(burst.size(), length);
  const std::vector<std::size_t> places = order_by(count, length);

  // A slice has burst.size() parts, and each message gives `count` of them.
  Messages miniature(burst.begin(), burst.begin() + count);
  std::size_t giver = 0;
  std::size_t parts_left = count;
  for (const std::size_t place : places) {
    double sum = 0;
    for (std::size_t wanted = burst.size(); wanted > 0;) {
      const std::size_t parts = std::min(wanted, parts_left);
      sum += static_cast<double>(parts) * static_cast<double>(length(sorted[giver]));
      wanted -= parts;
      parts_left -= parts;
      if (parts_left > 0) continue;
      ++giver;
      parts_left = count;
    }
    const double mean = sum / static_cast<double>(burst.size());
    miniature[place].bytes = nearest_length(mean, cipher);
  }
  return miniature;
}

Messages shrunk(MessageSpan burst, std::size_t kept_bytes, double share) {
  Messages shorter(burst.begin(), burst.end());
  for (MessageShape& message : shorter) {
    if (message.bytes <= kept_bytes) continue;
    const double cut_bytes = (1 - share) * static_cast<double>(message.bytes - kept_bytes);
    message.bytes -= static_cast<std::size_t>(std::round(cut_bytes)) / block_bytes * block_bytes;
  }
  return shorter;
}

void deal_share_of_keys(Messages& miniature, MessageSpan burst) {
  std::unordered_set<std::uint32_t> distinct;
  for (const MessageShape& message : burst) distinct.insert(message.key);
  const std::uint64_t share = std::uint64_t{distinct.size()} * miniature.size() / burst.size();
  // Under one key, neighbours might be merged where the burst's cannot.
  const std::uint64_t keys = std::max<std::uint64_t>(share, distinct.size() > 1 ? 2 : 1);
  for (std::size_t i = 0; i < miniature.size(); ++i) miniature[i].key = i % keys;
}

}  // namespace aesbench
