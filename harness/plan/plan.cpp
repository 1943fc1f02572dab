#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/cpu.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "pass/pass.hpp"
#include "system/core_kinds.hpp"

namespace aesbench {
namespace {

using Words = std::vector<std::string>;
using Counts = std::vector<std::uint64_t>;

constexpr unsigned max_threads = 1024;

Words given_or(const Words& given, const char* otherwise) {
  return given.empty() ? Words{otherwise} : given;
}

template <typename Value>
void add_once(std::vector<Value>& values, Value value) {
  if (std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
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

void check_label(const std::string& label) {
  constexpr std::size_t max_label_bytes = 200;
  if (label.size() <= max_label_bytes) return;
  throw InputError(
      fmt::format("--label takes up to {} bytes, not {}", max_label_bytes, label.size()));
}

// Those of --cipher; or else each workload's own, and for --sizes the usual one.
std::vector<Cipher> ciphers_of(const PlanOptions& options, const std::vector<Load>& loads) {
  if (!options.ciphers.empty() || options.workloads.empty()) {
    return parse_ciphers(given_or(options.ciphers, "aes-128-ecb"));
  }
  std::vector<Cipher> ciphers;
  for (const Load& load : loads) add_once(ciphers, load.workload->cipher);
  return ciphers;
}

bool is_for_disks(Cipher cipher) { return cipher.info().for_disks; }

// Beside other ciphers, a disk's only gives `unsupported` rows.
void refuse_hopeless_disks(const std::vector<Cipher>& ciphers, const std::vector<Load>& loads) {
  if (!std::ranges::all_of(ciphers, is_for_disks)) return;
  for (const Load& load : loads) {
    const std::string why = load.why_unfit(ciphers[0], ciphers[0].iv_bytes(), 0);
    if (!why.empty()) throw InputError(why);
  }
}

// How much memory a pass takes for each byte of a plain size, whose data units are messages.
double memory_of_a_plain_byte(const std::vector<Cipher>& ciphers,
                              const std::vector<Settings>& messages) {
  double lists = 0;
  for (const Settings& message : messages) {
    lists = std::max(lists, Pass::overhead_bytes / message.number("xts_unit"));
  }
  return Pass::buffers + (std::ranges::any_of(ciphers, is_for_disks) ? lists : 0);
}

std::uint64_t most_header_bytes(const std::vector<Settings>& messages) {
  std::int64_t most = 0;
  for (const Settings& message : messages) {
    most = std::max(most, message.integer("gcm_iv") + message.integer("gcm_aad"));
  }
  return most;
}

void check_memory(const Load& load, std::uint64_t header_bytes, double plain_byte,
                  std::uint64_t threads, std::uint64_t memory_bytes) {
  if (load.is_plain()) {
    const std::uint64_t for_a_thread = memory_bytes / threads;
    const auto largest = static_cast<std::uint64_t>(static_cast<double>(for_a_thread) / plain_byte);
    if (load.bytes <= largest) return;
    throw InputError(
        fmt::format("size '{}' does not fit this machine's memory: each thread needs {} "
                    "buffers of that size; with {}, use at most {} MiB",
                    load.label(), Pass::buffers, counted(threads, "thread"), largest >> 20));
  }
  const std::uint64_t needed = load.pass_memory(header_bytes);
  if (needed <= memory_bytes / threads) return;
  throw InputError(fmt::format(
      "a pass of {} does not fit this machine's memory: its {} messages need {} MiB "
      "for each thread, and there are {} MiB for {}; use shorter messages, or a "
      "lower --messages, --burst, --keys or --depth",
      load.label(), load.messages, needed >> 20, memory_bytes >> 20, counted(threads, "thread")));
}

// No device is known yet, so it takes each to overlap if its backend can.
Counts likely_depths(const Target& target, const Counts& depths) {
  return target.backend->capabilities().overlaps ? depths : Counts{1};
}

double count_cases_of_a_line(const std::vector<SelectedTarget>& targets, Cipher cipher,
                             const Counts& depths) {
  std::size_t count = 0;
  for (const SelectedTarget& each : targets) {
    if (each.is_for(cipher)) count += likely_depths(each.target, depths).size();
  }
  return static_cast<double>(count);
}

// Thread i runs on the i-th of --cpus. Without that option, any thread may run anywhere.
CpuList cpus_at_work(CpuList chosen, std::size_t threads) {
  if (chosen.empty()) return usable_cpus();
  chosen.resize(std::min(chosen.size(), threads));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

std::string Case::description() const {
  std::string text = fmt::format("{} {} {} {}", series->probed->name(), to_string(cipher),
                                 to_string(direction), load->label());
  if (series->threads > 1) text += fmt::format(" threads={}", series->threads);
  if (series->depth > 1) text += fmt::format(" depth={}", series->depth);
  for (const std::string& pair : setting_pairs()) text += " " + pair;
  return text;
}

std::vector<std::string> Case::setting_pairs() const {
  Words pairs = series->setting_pairs();
  for (std::string& pair : load->setting_pairs()) pairs.push_back(std::move(pair));
  return pairs;
}

Series make_series(const ProbedTarget& probed, const Settings& message, std::uint64_t threads,
                   std::uint64_t depth, const CpuList& chosen_cpus, const std::string& label) {
  const CpuList cpus = cpus_at_work(chosen_cpus, threads);
  const std::string& name = probed.device.name;
  return {&probed,
          message,
          static_cast<unsigned>(threads),
          format_cpu_list(cpus),
          name == cpu_name() ? name_of_cores(name, cpus) : name,
          static_cast<unsigned>(depth),
          label};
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

std::vector<ProbedTarget> resolve_targets(const std::vector<SelectedTarget>& selected,
                                          const Assignments& assignments) {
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

Plan::Plan(const Backends& backends, const PlanOptions& options, std::uint64_t memory_bytes,
           std::uint64_t seed, const CpuList& chosen_cpus) {
  const Assignments assignments = parse_assignments(backends, options.settings);
  const auto messages = combinations(message_settings(), message_prefix, assignments);
  const Counts depths = parse_counts("--depth", given_or(options.depths, "1"), max_depth);
  auto selected = select_targets(backends, given_or(options.backends, "all"), assignments);
  std::uint64_t most_depth = 1;
  for (const SelectedTarget& each : selected) {
    most_depth = std::max(most_depth, likely_depths(each.target, depths).back());
  }
  loads = plan_loads(options, messages, most_depth);
  const auto ciphers = ciphers_of(options, loads);
  const bool own_ciphers = options.ciphers.empty() && !options.workloads.empty();
  const auto directions = parse_directions(given_or(options.directions, "encrypt"));
  const auto thread_counts = parse_counts("--threads", given_or(options.threads, "1"), max_threads);
  const Shard shard = parse_shard(options.shard);
  check_label(options.label);

  if (!options.workloads.empty()) refuse_hopeless_disks(ciphers, loads);
  const std::uint64_t header_bytes = most_header_bytes(messages);
  const double plain_byte = memory_of_a_plain_byte(ciphers, messages);
  for (const Load& load : loads) {
    check_memory(load, header_bytes, plain_byte, thread_counts.back(), memory_bytes);
  }
  selected = expand_targets(selected, ciphers);
  double count = 0;
  for (const Cipher cipher : ciphers) {
    count = std::max(count, count_cases_of_a_line(selected, cipher, depths));
  }
  for (const std::size_t factor : {loads.size(), own_ciphers ? 1 : ciphers.size(),
                                   directions.size(), thread_counts.size(), messages.size()}) {
    count *= static_cast<double>(factor);
  }
  check_case_count(count);

  targets = resolve_targets(selected, assignments);
  for (const Settings& message : messages) {
    for (const std::uint64_t threads : thread_counts) {
      for (const ProbedTarget& probed : targets) {
        for (const std::uint64_t depth : probed.takes_depth() ? depths : Counts{1}) {
          series.push_back(
              make_series(probed, message, threads, depth, chosen_cpus, options.label));
        }
      }
    }
  }
  depth_has_no_effect = depths.back() > 1 && std::ranges::none_of(series, [](const Series& each) {
                          return each.depth > 1 && each.probed->verdict.status == Status::ok;
                        });
  // Whole lines go to a shard, so that the series of one line are still measured side by side.
  std::uint64_t line = 0;
  for (const Cipher cipher : ciphers) {
    for (const Direction direction : directions) {
      for (const Load& load : loads) {
        if (own_ciphers && load.workload->cipher != cipher) continue;
        if (line++ % shard.count != shard.index - 1) continue;
        for (const Series& column : series) {
          if (column.probed->is_for(cipher))
            cases.push_back({&column, cipher, direction, &load, seed});
        }
      }
    }
  }
}

}  // namespace aesbench
