#include "plan/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "aesbench/burst.hpp"
#include "api/selection.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "pass/pass.hpp"
#include "system/input_file.hpp"
#include "workload/mix.hpp"

namespace aesbench {
namespace {

using Words = std::vector<std::string>;
using Counts = std::vector<std::uint64_t>;

constexpr std::uint64_t default_burst = 32;

constexpr const char* digits = "0123456789";

// "1,024" would otherwise be the list of 1 and 24, and "64x7+1,500x1" two mixes.
void refuse_grouped_digits(const std::string& list) {
  for (auto comma = list.find(','); comma != list.npos; comma = list.find(',', comma + 1)) {
    const std::string before = list.substr(0, comma);
    const std::size_t start = before.find_last_not_of(digits) + 1;
    const std::size_t end = std::min(list.find_first_not_of(digits, comma + 1), list.size());
    const bool could_group =
        comma > start && comma - start <= 3 && list[start] != '0' && end - comma == 4;
    const bool in_a_mix = start > 0 && list[start - 1] == '+' && list.find("..") == list.npos;
    if (!could_group || (list[comma + 1] != '0' && !in_a_mix)) continue;
    throw InputError(fmt::format(
        "'{}' looks like part of a larger number; commas separate sizes, counts and workloads, so "
        "leave them out of numbers",
        list.substr(comma + 1, 3)));
  }
}

std::set<std::uint64_t> parse_sizes(const Words& options) {
  std::set<std::uint64_t> sizes;
  for (const std::string& list : options) refuse_grouped_digits(list);
  for (const std::string& item : list_items(options.empty() ? Words{default_sizes} : options)) {
    for (const std::uint64_t size : parse_size_range(item)) sizes.insert(size);
    check_case_count(static_cast<double>(sizes.size()));
  }
  return sizes;
}

// All series of a line run the same messages, so they cannot differ in such a setting.
void refuse_several_values(const std::vector<Settings>& message_settings, const char* name,
                           const char* kind_of_file) {
  for (const Settings& settings : message_settings) {
    if (settings.integer(name) == message_settings.front().integer(name)) continue;
    throw InputError(fmt::format("message.{} takes one value, since it says how to read {}", name,
                                 kind_of_file));
  }
}

std::vector<std::shared_ptr<const Workload>> parse_workloads(const Words& options,
                                                             const HowToRead& reading) {
  std::vector<std::shared_ptr<const Workload>> workloads;
  std::set<std::string> names;
  for (const std::string& option : options) {
    // A file's name may hold a comma.
    const Words items = is_file(option) ? Words{option} : list_items({option});
    if (std::none_of(items.begin(), items.end(), is_file)) refuse_grouped_digits(option);
    for (const std::string& item : items) {
      auto workload = std::make_shared<const Workload>(find_workload(item, reading));
      if (names.insert(workload->name).second) workloads.push_back(std::move(workload));
    }
  }
  return workloads;
}

// In a Grid's lists, these stand for what depends on the workload.
constexpr std::uint64_t by_default = 0;
constexpr std::uint64_t key_for_each_flow = 0;

Counts parse_keys(const Words& options) {
  Words counts;
  bool by_flow = false;
  for (const std::string& option : options) {
    refuse_grouped_digits(option);
    for (const std::string& item : list_items({option})) {
      by_flow |= lower(item) == "flows";
      if (lower(item) != "flows") counts.push_back(item);
    }
  }
  Counts keys = parse_counts("--keys", counts, max_keys);
  if (by_flow) keys.insert(keys.begin(), key_for_each_flow);
  return keys.empty() ? Counts{1} : keys;
}

std::uint64_t count_flows(const Workload& workload, std::uint64_t messages) {
  if (workload.flows.empty()) {
    throw InputError(fmt::format(
        "--keys flows needs a capture, and {} is not one; give a number of keys", workload.name));
  }
  const std::size_t count = std::min<std::uint64_t>(messages, workload.flows.size());
  return 1 + std::ranges::max(std::span(workload.flows).first(count));
}

std::uint64_t longest_request(const Workload& trace, std::uint64_t messages) {
  const std::size_t count =
      std::min(starts_of_requests(trace, messages).size(), trace.requests.size());
  return std::min<std::uint64_t>(std::ranges::max(std::span(trace.requests).first(count)),
                                 messages);
}

Load workload_load(const std::shared_ptr<const Workload>& workload, std::uint64_t keys,
                   std::uint64_t burst, std::uint64_t messages) {
  const bool by_flow = keys == key_for_each_flow;
  if (by_flow) keys = count_flows(*workload, messages);
  if (burst == by_default) burst = longest_request(*workload, messages);
  if (messages < keys && !by_flow) {
    throw InputError(
        fmt::format("{} has {} messages in a pass, too few for {} keys; use --messages {} or more",
                    workload->name, messages, keys, keys));
  }
  return {workload, workload->lengths.bytes_of_first(messages), keys, burst, messages, by_flow};
}

// The lists that multiply with each size or workload.
struct Grid {
  Grid(const PlanOptions& options, std::uint64_t most_depth)
      : keys(parse_keys(options.keys)),
        bursts(parse_counts("--burst", options.bursts, max_messages)),
        messages(parse_counts("--messages", options.messages, max_messages)),
        offers(options),
        depth(most_depth) {
    if (bursts.empty()) bursts = {options.workloads.empty() ? 1 : by_default};
    if (messages.empty()) messages = {by_default};
  }

  double points() const {
    return static_cast<double>(keys.size()) * static_cast<double>(bursts.size()) *
           static_cast<double>(messages.size()) * static_cast<double>(offers.count());
  }
  // A plain size has one key and one buffer, so it cannot queue or be in flight twice.
  bool allows_plain() const { return keys == Counts{1} && depth == 1 && !offers.offers_a_load(); }
  bool only_plain() const { return allows_plain() && bursts == Counts{1}; }

  // All numbers of keys and all depths get the same pass, so that nothing else changes with them.
  void add_loads(const std::shared_ptr<const Workload>& workload, bool as_size,
                 std::vector<Load>& loads) const {
    for (const std::uint64_t key_count : keys) {
      for (std::uint64_t burst : bursts) {
        if (burst == by_default && !workload->is_disk_trace()) burst = default_burst;
        if (as_size && allows_plain() && burst == 1) {
          loads.push_back({nullptr, workload->lengths[0]});
          continue;
        }
        for (const std::uint64_t count : messages) {
          const std::uint64_t pass =
              count == by_default ? default_pass(*workload, keys.back(), burst, depth) : count;
          Load load = workload_load(workload, key_count, burst, pass);
          for (const std::optional<Offer>& offer : offers.offers_for(*workload, pass)) {
            load.offer = offer;
            loads.push_back(load);
          }
        }
      }
    }
  }

  Counts keys;
  Counts bursts;
  Counts messages;
  OfferOptions offers;
  std::uint64_t depth;  // the greatest
};

std::vector<Load> loads_of_sizes(const std::set<std::uint64_t>& sizes, const Grid& grid) {
  if (grid.only_plain() && grid.messages.back() > 1) {
    throw InputError(
        fmt::format("--messages would have no effect, because --sizes alone times a single "
                    "message; add --burst or --keys, or use --workload {}x1",
                    *sizes.begin()));
  }
  check_case_count(static_cast<double>(sizes.size()) * grid.points());
  std::vector<Load> loads;
  for (const std::uint64_t size : sizes) {
    if (grid.only_plain()) {
      loads.push_back({nullptr, size});
    } else {
      grid.add_loads(std::make_shared<const Workload>(workload_of(Mix{{size}})), true, loads);
    }
  }
  return loads;
}

}  // namespace

std::uint64_t Load::pass_memory(std::uint64_t header_bytes) const {
  return Pass::buffers * bytes + messages * (Pass::overhead_bytes + header_bytes);
}

std::string Load::label() const {
  if (is_plain()) return format_size(bytes);
  std::string text = fmt::format("{} keys={}{} burst={}", workload->name, keys,
                                 keyed_by_flow ? " (flows)" : "", burst);
  if (messages != default_messages(*workload, burst, keys)) {
    text += fmt::format(" messages={}", messages);
  }
  return offer ? text + " rate=" + to_string(offer->rate) : text;
}

Load Load::in_another_pass(std::uint64_t new_burst, std::uint64_t new_messages) const {
  return workload_load(workload, keyed_by_flow ? key_for_each_flow : keys, new_burst, new_messages);
}

std::uint64_t Load::bursts() const {
  if (is_plain() || !workload->is_disk_trace()) return (messages + burst - 1) / burst;
  return starts_of_requests(*workload, messages, burst).size();
}

std::optional<double> Load::offered_messages_per_second() const {
  return offer ? std::optional(offer->rate.messages_per_second(mean_bytes())) : std::nullopt;
}

std::vector<std::string> Load::setting_pairs() const {
  Words pairs;
  if (keyed_by_flow) pairs.emplace_back("keyed_by=flows");
  if (offer && offer->pattern != ArrivalPattern::poisson) {
    pairs.push_back("arrivals=" + to_string(offer->pattern));
  }
  return pairs;
}

std::string Load::why_unfit(Cipher cipher, std::size_t iv_bytes, std::size_t tag_bytes) const {
  const auto why_not = [&](std::uint64_t length) {
    return aesbench::why_unfit(cipher, run_bytes(cipher, length), iv_bytes, tag_bytes);
  };
  // A plain size is cut into data units, so it is never too long.
  if (is_plain() && cipher.info().for_disks)
    return why_not(std::min<std::uint64_t>(bytes, block_bytes));
  std::string why = why_not(shortest());
  if (why.empty()) why = why_not(longest());
  return why.empty() || is_plain() ? why : fmt::format("in {}, {}", workload->name, why);
}

std::uint64_t default_pass(const Workload& workload, std::uint64_t keys, std::uint64_t burst,
                           std::uint64_t depth) {
  constexpr std::uint64_t queues_in_a_pass = 8;
  if (depth == 1 || workload.in_order) return default_messages(workload, burst, keys);
  const std::uint64_t most = max_messages / burst * burst;
  const std::uint64_t fills_queues = std::min(queues_in_a_pass * depth * burst, most);
  return default_messages(workload, burst, std::max(keys, fills_queues));
}

std::vector<Load> plan_loads(const PlanOptions& options,
                             const std::vector<Settings>& message_settings,
                             std::uint64_t most_depth) {
  const Grid grid(options, most_depth);
  const Settings& message = message_settings.front();
  refuse_several_values(message_settings, "mtu", "a capture");
  HowToRead reading{.mtu = static_cast<std::uint64_t>(message.integer("mtu")),
                    .wants_flows = grid.keys.front() == key_for_each_flow,
                    .wants_times = grid.offers.wants_times()};
  if (message.given().contains("xts_unit")) reading.sector_bytes = message.integer("xts_unit");
  const auto workloads = parse_workloads(options.workloads, reading);
  if (std::ranges::any_of(workloads, &Workload::is_disk_trace)) {
    refuse_several_values(message_settings, "xts_unit", "a disk trace");
  }
  if (message.given().contains("mtu") && std::ranges::none_of(workloads, &Workload::is_capture)) {
    throw InputError("setting 'message.mtu' would have no effect; it is for a capture");
  }
  if (options.workloads.empty()) return loads_of_sizes(parse_sizes(options.sizes), grid);
  if (!options.sizes.empty()) {
    throw InputError("--workload takes the place of --sizes; give one of them");
  }
  check_case_count(static_cast<double>(workloads.size()) * grid.points());
  std::vector<Load> loads;
  for (const auto& workload : workloads) grid.add_loads(workload, false, loads);
  return loads;
}

Counts parse_counts(std::string_view option, const Words& lists, std::uint64_t most) {
  std::set<std::uint64_t> counts;
  for (const std::string& list : lists) refuse_grouped_digits(list);
  for (const std::string& item : list_items(lists)) {
    const auto refusal = fmt::format("{} takes counts from 1 to {}, not '{}'", option, most, item);
    Counts range;
    try {
      range = parse_size_range(item);
    } catch (const InputError& error) {
      const bool is_range = item.find("..") != std::string::npos;
      throw InputError(is_range ? fmt::format("{}: {}", refusal, error.what()) : refusal);
    }
    if (range.back() > most) throw InputError(refusal);
    counts.insert(range.begin(), range.end());
    check_case_count(static_cast<double>(counts.size()));
  }
  return {counts.begin(), counts.end()};
}

}  // namespace aesbench
