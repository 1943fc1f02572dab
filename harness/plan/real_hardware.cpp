#include "plan/real_hardware.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/text.hpp"
#include "plan/plan.hpp"

namespace aesbench {
namespace {

bool is_named(const std::vector<std::string>& items, const std::string& name) {
  return std::ranges::any_of(items, [&](const std::string& item) {
    return lower(trim(item.substr(0, item.find(':')))) == name;
  });
}

// Empty if it can take part.
std::string why_absent(const ProbedTarget& probed) {
  const std::string& name = probed.target.backend_name();
  if (probed.verdict.status != Status::ok) {
    return fmt::format("{} is unavailable: {}", name, probed.verdict.note);
  }
  if (is_hardware(probed.device)) return "";
  return fmt::format("{} is {} here, and this command times only real hardware", name,
                     to_string(probed.device.timing));
}

}  // namespace

bool is_hardware(const Device& device) {
  const bool could_be_a_model = device.kind == DeviceKind::gpu || device.kind == DeviceKind::fpga;
  return device.timing == Timing::measured ||
         (device.timing == Timing::emulated && !could_be_a_model);
}

HardwareChoice choose_hardware(const Backends& backends, const PlanOptions& given) {
  const std::vector<std::string> named = list_items(given.backends);
  const bool takes_all = named.empty() || is_named(named, "all");
  const Assignments assigned = parse_assignments(backends, given.settings);
  HardwareChoice choice{given};
  PlanOptions& options = choice.options;
  options.backends = named;
  std::erase_if(options.backends, [](const std::string& item) { return is_named({item}, "all"); });
  for (const auto& backend : backends) {
    const std::string& name = backend->info().name;
    const auto own = backend->profile_settings();
    const bool comes_with_all = takes_all && (own || assigned.contains(name));
    if (comes_with_all && !is_named(named, name)) options.backends.push_back(name);
    if (own && is_named(options.backends, name) && !assigned.contains(name)) {
      options.settings.insert(options.settings.end(), own->begin(), own->end());
    }
  }

  const Assignments all = parse_assignments(backends, options.settings);
  for (const ProbedTarget& probed :
       resolve_targets(select_targets(backends, options.backends, all), all)) {
    const std::string& name = probed.target.backend_name();
    const std::string reason = why_absent(probed);
    if (!reason.empty() && (is_named(named, name) || assigned.contains(name))) {
      choice.reasons_for_absence.push_back(reason);
    }
  }
  return choice;
}

}  // namespace aesbench
