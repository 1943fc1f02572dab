#include "plan/series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "plan/user_files.hpp"
#include "system/host.hpp"

namespace aesbench {
namespace {

void merge_requests(SelectedTarget& kept, const SelectedTarget& repeat) {
  kept.asked = std::max(kept.asked, repeat.asked);
  if (kept.only_for.empty() || repeat.only_for.empty()) return kept.only_for.clear();
  kept.only_for.insert(kept.only_for.end(), repeat.only_for.begin(), repeat.only_for.end());
}

}  // namespace

std::string to_string(Status status) {
  constexpr std::array names = {"ok", "unsupported", "unavailable", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

Verdict verdict_on_exception() {
  try {
    throw;
  } catch (const Unsupported& error) {
    return {Status::unsupported, error.what()};
  } catch (const Unavailable& error) {
    return {Status::unavailable, error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::failed, "out of memory"};
  } catch (const std::exception& error) {
    return {Status::failed, error.what()};
  } catch (...) {
    return {Status::failed, "an exception of unknown type"};
  }
}

std::string ProbedTarget::name() const {
  return target.backend->info().name + (device.kernel.empty() ? "" : ":" + device.kernel);
}

std::string ProbedTarget::description() const {
  std::string text = name();
  for (const std::string& pair : setting_pairs()) text += " " + pair;
  return text;
}

std::vector<std::string> ProbedTarget::setting_pairs() const {
  Settings shown = target.settings;
  for (const auto& [setting, path] : paths_of(target)) {
    shown.set(setting.substr(setting.rfind('.') + 1), shown_paths.at(path));
  }
  return given_pairs(target.backend->info().name, shown);
}

std::string ProbedTarget::with_paths_shortened(std::string text) const {
  for (const auto& [path, shown] : shown_paths) {
    // A folder's name may go on to a file in it.
    const std::string end = path.ends_with('/') ? shown + "/" : shown;
    for (const std::string& whole : {std::filesystem::absolute(path).string(), path}) {
      for (auto at = text.find(whole); at != text.npos; at = text.find(whole, at + end.size())) {
        text.replace(at, whole.size(), end);
      }
    }
  }
  return text;
}

std::optional<std::size_t> Series::nonce_bytes() const {
  if (!message.given().contains("gcm_iv")) return std::nullopt;
  return static_cast<std::size_t>(message.integer("gcm_iv"));
}

std::vector<std::string> Series::setting_pairs() const {
  auto pairs = probed->setting_pairs();
  for (std::string& pair : given_pairs(message_prefix, message)) pairs.push_back(std::move(pair));
  return pairs;
}

std::vector<ProbedTarget> probe_targets(const std::vector<SelectedTarget>& selected) {
  std::vector<ProbedTarget> targets;
  std::map<std::string, std::size_t> seen;
  std::vector<std::string> paths;
  for (const SelectedTarget& choice : selected) {
    for (const auto& [setting, path] : paths_of(choice.target)) paths.push_back(path);
  }
  const std::map<std::string, std::string> ends = shortest_ends(paths);
  for (const SelectedTarget& choice : selected) {
    ProbedTarget probed{choice, {}, {}};
    for (const auto& [setting, path] : paths_of(choice.target)) {
      probed.shown_paths[path] = ends.at(path);
    }
    probed.device.kernel = choice.target.kernel;
    probed.device.kind = choice.target.backend->capabilities().device_kind;
    try {
      probed.device = choice.target.probe();
    } catch (const InputError&) {
      throw;
    } catch (...) {
      probed.verdict = verdict_on_exception();
    }
    probed.device.name = probed.with_paths_shortened(probed.device.name);
    probed.verdict.note = probed.with_paths_shortened(probed.verdict.note);
    if (probed.device.timing == Timing::measured && host_is_emulated()) {
      probed.device.timing = Timing::emulated;
    }
    const auto identity =
        fmt::format("{} {}", probed.name(), fmt::join(probed.setting_pairs(), ";"));
    if (const auto [at, fresh] = seen.try_emplace(identity, targets.size()); fresh) {
      targets.push_back(std::move(probed));
    } else {
      merge_requests(targets[at->second], choice);
    }
  }
  return targets;
}

std::vector<std::string> unmet_requests(const std::vector<ProbedTarget>& targets) {
  using Asked = SelectedTarget::Asked;
  std::set<std::string> answered;
  for (const ProbedTarget& probed : targets) {
    if (probed.verdict.status != Status::unavailable) answered.insert(probed.target.backend_name());
  }
  std::vector<std::string> reasons;
  for (const ProbedTarget& probed : targets) {
    if (probed.verdict.status != Status::unavailable || probed.asked == Asked::nothing) continue;
    if (answered.insert(probed.target.backend_name()).second || probed.asked == Asked::kernel) {
      reasons.push_back(fmt::format("{} is unavailable: {}", probed.name(), probed.verdict.note));
    }
  }
  return reasons;
}

}  // namespace aesbench
