#include "system/affinity.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "aesbench/error.hpp"
#include "api/selection.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

constexpr unsigned most_cpus = 8192;  // that Linux can be built for
using CpuSet = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

bool run_on(const CpuList& cpus) {
  CpuSet set{};
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, sizeof set, set.data());
  return sched_setaffinity(0, sizeof set, set.data()) == 0;
}

std::optional<unsigned> cpu_number(std::string_view text) {
  text = trim(text);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

CpuList usable_cpus() {
  CpuSet set{};
  sched_getaffinity(0, sizeof set, set.data());
  CpuList cpus;
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof set, set.data()));
  for (unsigned cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof set, set.data())) cpus.push_back(cpu);
  }
  return cpus;
}

CpuList parse_cpu_list(const std::string& text) {
  if (text.empty()) return {};
  const CpuList usable = usable_cpus();
  CpuList cpus;
  for (const std::string& item : list_items({text})) {
    const std::string_view dash = item.find("..") != std::string::npos ? ".." : "-";
    const std::size_t at = item.find(dash);
    const auto first = cpu_number(item.substr(0, at));
    const auto last = at == std::string::npos ? first : cpu_number(item.substr(at + dash.size()));
    if (!first || !last || *first > *last) {
      throw InputError(
          fmt::format("--cpus takes numbers and ranges such as 0,2-3, not '{}'", item));
    }
    for (unsigned cpu = *first; cpu <= *last; ++cpu) {
      if (!std::binary_search(usable.begin(), usable.end(), cpu)) {
        throw InputError(fmt::format("--cpus names CPU {}, and this program may use only {}", cpu,
                                     format_cpu_list(usable)));
      }
      if (std::count(cpus.begin(), cpus.end(), cpu) == 0) cpus.push_back(cpu);
    }
  }
  return cpus;
}

std::string format_cpu_list(const CpuList& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

Pinned::Pinned(const CpuList& cpus) {
  if (cpus.empty()) return;
  earlier_ = usable_cpus();
  if (!run_on(cpus)) throw Error("cannot pin a thread to CPU " + format_cpu_list(cpus));
}

Pinned::~Pinned() {
  if (!earlier_.empty()) run_on(earlier_);
}

}  // namespace aesbench
