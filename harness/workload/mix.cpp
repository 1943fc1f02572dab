#include "workload/mix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <queue>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

std::uint64_t parse_weight(std::string_view text) {
  text = trim(text);
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) {
    throw InputError(
        fmt::format("the weight '{}' is not a whole number; weights count messages", text));
  }
  const std::uint64_t weight = parse_size(text);
  if (weight == 0) throw InputError("a weight is zero; leave that length out");
  return weight;
}

MixPart parse_part(std::string_view text) {
  if (trim(text).empty()) throw InputError("a part is empty");
  MixPart part;
  // One star is a multiplication, but two are a power, as in --sizes.
  const std::string_view star = text.find("**") == std::string_view::npos ? "*" : "x";
  for (const std::string_view times : std::array<std::string_view, 4>{"x", "X", "×", star}) {
    const std::size_t at = text.find(times);
    if (at == std::string_view::npos) continue;
    part.weight = parse_weight(text.substr(at + times.size()));
    text = text.substr(0, at);
    break;
  }
  part.bytes = parse_size(text);
  check_message_bytes(part.bytes);
  return part;
}

std::uint64_t common_divisor(const Mix& mix) {
  std::uint64_t divisor = 0;
  for (const MixPart& part : mix) divisor = std::gcd(divisor, part.weight);
  return divisor;
}

// Where in its share of the list each message of a part is due, from 0 to 1. A histogram has many
// rare lengths, which would all be due after the pass has ended unless they were staggered.
double phase_of(std::size_t part, std::size_t parts) {
  constexpr std::size_t few_parts = 16;
  if (parts <= few_parts) return 0.5;
  return std::fmod(0.5 + static_cast<double>(part) * std::numbers::phi, 1.0);
}

}  // namespace

Mix parse_mix(std::string_view text) {
  try {
    Mix mix;
    std::uint64_t messages = 0;
    for (std::size_t at = 0; at <= text.size();) {
      const std::size_t end = std::min(text.find('+', at), text.size());
      mix.push_back(parse_part(text.substr(at, end - at)));
      if (mix.back().weight > max_messages - messages) {
        throw InputError(fmt::format("its weights add up to more than {}", max_messages));
      }
      messages += mix.back().weight;
      at = end + 1;
    }
    return mix;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("in the mix '{}': {}. A mix looks like 64x7+576x4+1500x1", text, error.what()));
  }
}

std::string to_string(const Mix& mix) {
  std::string text;
  for (const MixPart& part : mix) {
    text += fmt::format("{}{}x{}", text.empty() ? "" : "+", part.bytes, part.weight);
  }
  return text;
}

Mix scaled_to_at_most(const Mix& mix, std::uint64_t most_messages) {
  const std::uint64_t divisor = common_divisor(mix);
  std::uint64_t total = 0;
  for (const MixPart& part : mix) total += part.weight / divisor;
  const double scale =
      static_cast<double>(std::min(total, most_messages)) / static_cast<double>(total);

  // Running totals are rounded, so that what one part loses goes to the next.
  Mix scaled;
  std::uint64_t seen = 0;
  std::uint64_t given = 0;
  for (const MixPart& part : mix) {
    seen += part.weight / divisor;
    const std::uint64_t due = std::llround(static_cast<double>(seen) * scale);
    if (due > given) scaled.push_back({part.bytes, due - given});
    given = due;
  }
  return scaled;
}

Workload workload_of(const Mix& mix) {
  const std::uint64_t divisor = common_divisor(mix);

  // Of a part's n messages, number i is due at (i + phase) / n of the way through the list.
  using Turn = std::pair<double, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  std::vector<std::uint64_t> taken(mix.size());
  const auto queue_next = [&](std::size_t part) {
    const std::uint64_t share = mix[part].weight / divisor;
    if (taken[part] == share) return;
    const double turn = static_cast<double>(taken[part]++) + phase_of(part, mix.size());
    turns.emplace(turn / static_cast<double>(share), part);
  };
  for (std::size_t part = 0; part < mix.size(); ++part) queue_next(part);

  Workload workload{to_string(mix), {}};
  while (!turns.empty()) {
    const std::size_t part = turns.top().second;
    turns.pop();
    workload.lengths.append(mix[part].bytes);
    queue_next(part);
  }
  return workload;
}

}  // namespace aesbench
