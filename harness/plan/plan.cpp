#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

constexpr unsigned max_threads = 1024;
// Input, output and the reference's output.
constexpr unsigned buffers_per_message = 3;

template <typename Value>
void add_once(std::vector<Value>& values, Value value) {
  if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
}

std::set<std::uint64_t> parse_sizes(const std::vector<std::string>& options) {
  std::set<std::uint64_t> sizes;
  for (const std::string& item : list_items(options)) {
    if (item.size() >= 3 && item[0] == '0' && item.find_first_not_of("0123456789") >= 3) {
      throw InputError(fmt::format(
          "size '{}' looks like part of a larger number; commas separate sizes, so leave them out "
          "of numbers",
          item));
    }
    for (const std::uint64_t size : parse_size_range(item)) sizes.insert(size);
    check_case_count(static_cast<double>(sizes.size()));
  }
  return sizes;
}

std::set<unsigned> parse_threads(const std::vector<std::string>& options) {
  const auto refuse = [](const std::string& item) {
    return InputError(
        fmt::format("--threads takes counts from 1 to {}, not '{}'", max_threads, item));
  };
  std::set<unsigned> counts;
  for (const std::string& item : list_items(options)) {
    std::vector<std::uint64_t> range;
    try {
      range = parse_size_range(item);
    } catch (const InputError&) {
      throw refuse(item);
    }
    if (range.back() > max_threads) throw refuse(item);
    counts.insert(range.begin(), range.end());
  }
  return counts;
}

struct Shard {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

Shard parse_shard(const std::string& text) {
  const auto parts = split(text, "/");
  const bool digits = text.find_first_not_of("0123456789/ ") == std::string::npos;
  const Shard shard =
      digits && parts.size() == 2 ? Shard{parse_size(parts[0]), parse_size(parts[1])} : Shard{0, 0};
  if (shard.index < 1 || shard.index > shard.count) {
    throw InputError(
        fmt::format("--shard takes I/N with I from 1 to N, such as 2/8, not '{}'", text));
  }
  return shard;
}

void check_memory(std::uint64_t bytes, unsigned threads, std::uint64_t memory_bytes) {
  const std::uint64_t largest = memory_bytes / buffers_per_message / threads;
  if (bytes > largest) {
    throw InputError(fmt::format(
        "size '{}' is past this machine's memory: each of {} thread(s) needs {} buffers of it; use "
        "at most {} MiB",
        format_size(bytes), threads, buffers_per_message, largest >> 20));
  }
}

}  // namespace

std::size_t Case::message_bytes() const {
  return cipher.whole_blocks() ? (bytes + block_bytes - 1) / block_bytes * block_bytes : bytes;
}

std::vector<Cipher> parse_ciphers(const std::vector<std::string>& options) {
  std::vector<Cipher> ciphers;
  for (const std::string& item : list_items(options)) {
    const auto named = lower(item) == "all" ? all_ciphers() : std::vector{parse_cipher(item)};
    for (const Cipher cipher : named) add_once(ciphers, cipher);
  }
  return ciphers;
}

std::vector<Direction> parse_directions(const std::vector<std::string>& options) {
  std::vector<Direction> directions;
  for (const std::string& item : list_items(options)) {
    const std::size_t index = find_name("direction", item, {"encrypt", "decrypt", "both"});
    if (index != 1) add_once(directions, Direction::encrypt);
    if (index != 0) add_once(directions, Direction::decrypt);
  }
  return directions;
}

std::vector<ProbedTarget> resolve_targets(const Backends& backends,
                                          const std::vector<std::string>& options,
                                          const Assignments& assignments) {
  const auto selected = select_targets(backends, options, assignments);
  for (const auto& given : assignments) {
    const auto owns = [&](const SelectedTarget& choice) {
      return choice.target.backend->info().name == given.first;
    };
    if (given.first != message_prefix && std::none_of(selected.begin(), selected.end(), owns)) {
      throw InputError(fmt::format("setting '{0}.{1}' would have no effect; add {0} to --backend",
                                   given.first, given.second.begin()->first));
    }
  }
  return probe_targets(selected);
}

Plan::Plan(const Backends& backends, const PlanOptions& options, std::uint64_t memory_bytes) {
  const auto sizes = parse_sizes(options.sizes);
  const auto ciphers = parse_ciphers(options.ciphers);
  const auto directions = parse_directions(options.directions);
  const auto thread_counts = parse_threads(options.threads);
  const Shard shard = parse_shard(options.shard);
  const Assignments assignments = parse_assignments(backends, options.settings);
  const auto messages = combinations(message_settings(), message_prefix, assignments);
  check_memory(*sizes.rbegin(), *thread_counts.rbegin(), memory_bytes);
  double count = 1;
  for (const std::size_t factor :
       {sizes.size(), ciphers.size(), directions.size(), thread_counts.size(), messages.size(),
        select_targets(backends, options.backends, assignments).size()}) {
    count *= static_cast<double>(factor);
  }
  check_case_count(count);

  targets = resolve_targets(backends, options.backends, assignments);
  for (const Settings& message : messages) {
    for (const unsigned threads : thread_counts) {
      for (const ProbedTarget& probed : targets) series.push_back({&probed, message, threads});
    }
  }
  // Whole lines go to a shard, so that the series of one line are still measured side by side.
  std::uint64_t line = 0;
  for (const Cipher cipher : ciphers) {
    for (const Direction direction : directions) {
      for (const std::uint64_t bytes : sizes) {
        if (line++ % shard.count != shard.index - 1) continue;
        for (const Series& column : series) cases.push_back({&column, cipher, direction, bytes});
      }
    }
  }
}

}  // namespace aesbench
