#include "workload/workload.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <random>

#include "api/text.hpp"
#include "system/input_file.hpp"
#include "workload/mix.hpp"
#include "workload/presets.hpp"
#include "workload/workload_file.hpp"

namespace aesbench {
namespace {

constexpr std::uint64_t least_pass_bytes = 1 << 20;

// So that a missing file is reported as one. A point in a mix, as in 1.5K, has a digit after it.
bool looks_like_a_path(const std::string& name) {
  const std::size_t point = name.rfind('.');
  return name.find('/') != std::string::npos ||
         (point != std::string::npos && std::isalpha(static_cast<unsigned char>(name[point + 1])));
}

// A short pass may lack a rare length that has most of the bytes, or hold too many of it.
bool has_mean_length(const Lengths& lengths, std::uint64_t messages) {
  constexpr double tolerance = 0.02;
  const double mean_of_all = lengths.mean_of_first(lengths.count());
  return std::abs(lengths.mean_of_first(messages) / mean_of_all - 1) <= tolerance;
}

// Some seconds of a fast disk's trace would not fit in memory.
std::uint64_t sectors_in_default_pass(const Workload& trace) {
  const std::uint64_t most = std::min((256 << 20) / trace.lengths[0], max_messages);
  std::uint64_t sectors = 0;
  for (const std::uint32_t request : trace.requests) {
    if (sectors > 0 && sectors + request > most) break;
    sectors += request;
  }
  return sectors;
}

// By hand, since std::shuffle may differ between standard libraries.
template <typename Field>
void shuffle(std::vector<MessageShape>& messages, Field MessageShape::*field,
             std::mt19937_64& random) {
  for (std::size_t left = messages.size(); left > 1; --left) {
    std::swap(messages[left - 1].*field, messages[random() % left].*field);
  }
}

}  // namespace

Workload find_workload(const std::string& name, const HowToRead& reading) {
  std::string spelling = lower(name);
  std::replace(spelling.begin(), spelling.end(), '_', '-');
  std::vector<std::string> preset_names;
  for (const Preset& preset : presets()) {
    if (preset.name == spelling) return workload_of(preset);
    preset_names.emplace_back(preset.name);
  }
  if (is_file(name) || looks_like_a_path(name)) return read_workload_file(name, reading);
  if (std::isalpha(static_cast<unsigned char>(name[0])) != 0) {
    find_name("workload or file", name, preset_names);  // throws, with the nearest
  }
  return workload_of(parse_mix(name));
}

std::uint64_t default_messages(const Workload& workload, std::uint64_t burst, std::uint64_t least) {
  if (workload.is_disk_trace()) return sectors_in_default_pass(workload);
  if (workload.in_order) return workload.lengths.count();
  least = std::max(least, workload.lengths.messages_for(least_pass_bytes));
  std::uint64_t messages = (least + burst - 1) / burst * burst;
  while (!has_mean_length(workload.lengths, messages) && messages + burst <= max_messages) {
    messages += burst;
  }
  return messages;
}

std::vector<std::size_t> starts_of_requests(const Workload& workload, std::uint64_t messages,
                                            std::uint64_t longest) {
  std::vector<std::size_t> starts;
  for (std::uint64_t start = 0, i = 0; start < messages; ++i) {
    const std::uint64_t end =
        std::min(start + workload.requests[i % workload.requests.size()], messages);
    for (; start < end; start += std::min(longest, end - start)) starts.push_back(start);
  }
  return starts;
}

std::vector<MessageShape> deal_messages(const Workload& workload, std::size_t messages,
                                        std::size_t keys, std::uint64_t seed) {
  std::vector<MessageShape> dealt(messages);
  for (std::size_t i = 0; i < messages; ++i) {
    dealt[i] = {static_cast<std::size_t>(workload.lengths[i]),
                static_cast<std::uint32_t>(i % keys)};
  }
  std::mt19937_64 random(seed);
  if (!workload.in_order) shuffle(dealt, &MessageShape::bytes, random);
  shuffle(dealt, &MessageShape::key, random);
  return dealt;
}

}  // namespace aesbench
