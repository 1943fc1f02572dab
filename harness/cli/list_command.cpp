#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "api/text.hpp"
#include "cli/commands.hpp"
#include "results/table_text.hpp"
#include "system/files.hpp"
#include "workload/capture.hpp"
#include "workload/presets.hpp"

namespace aesbench {
namespace {

using Json = nlohmann::ordered_json;

template <typename Values>
std::vector<std::string> names(const Values& values) {
  std::vector<std::string> all;
  all.reserve(values.size());
  for (const auto& value : values) all.push_back(to_string(value));
  return all;
}

std::string allowed_values(const Setting& setting) {
  if (setting.kind == Setting::Kind::choice) return fmt::to_string(fmt::join(setting.choices, "|"));
  if (setting.kind == Setting::Kind::text) return "text";
  return fmt::format("{}..{}", setting.minimum, setting.maximum);
}

struct Listing {
  std::string text;
  Json json;
};

Listing list_settings(std::string_view prefix, const std::vector<Setting>& settings) {
  Listing listing{"", Json::array()};
  for (const Setting& setting : settings) {
    const std::string name = fmt::format("{}.{}", prefix, setting.name);
    listing.text += fmt::format("  --set {}={} ({}): {}\n", name, setting.default_value,
                                allowed_values(setting), setting.help);
    listing.json.push_back({{"name", name},
                            {"default", setting.default_value},
                            {"values", allowed_values(setting)},
                            {"help", setting.help}});
  }
  return listing;
}

// What a kernel can run with the library at hand.
struct Repertoire {
  std::vector<Cipher> ciphers;
  std::map<std::string, std::vector<Cipher>> lacking;  // by the cause
};

Repertoire repertoire_of(const Kernel& kernel, const ProbedTarget& probed) {
  const Target& target = probed.target;
  Repertoire found;
  for (const Cipher cipher : all_ciphers()) {
    if (!kernel.supports(cipher, kernel.directions[0])) continue;
    const std::string cause = probed.verdict.status == Status::ok
                                  ? target.backend->why_lacking(cipher, target.settings)
                                  : "";
    (cause.empty() ? found.ciphers : found.lacking[cause]).push_back(cipher);
  }
  return found;
}

// Such as "ecb cbc; 128 192 256 bits". Modes that have other key sizes get a line of their own.
std::vector<std::string> modes_by_key_sizes(const std::vector<Cipher>& ciphers) {
  std::vector<std::pair<std::vector<int>, std::vector<Mode>>> groups;
  for (const Mode mode : all_modes()) {
    std::vector<int> bits;
    for (const Cipher cipher : ciphers) {
      if (cipher.mode == mode) bits.push_back(cipher.key_bits);
    }
    if (bits.empty()) continue;
    auto group = std::ranges::find_if(groups, [&](const auto& one) { return one.first == bits; });
    if (group == groups.end()) group = groups.insert(group, {bits, {}});
    group->second.push_back(mode);
  }
  std::vector<std::string> lines;
  lines.reserve(groups.size());
  for (const auto& [bits, modes] : groups) {
    lines.push_back(fmt::format("{}; {} bits", fmt::join(names(modes), " "), fmt::join(bits, " ")));
  }
  return lines;
}

Listing list_kernel(const Kernel& kernel, const ProbedTarget& probed) {
  const bool available = probed.verdict.status == Status::ok;
  const auto [ciphers, lacking] = repertoire_of(kernel, probed);
  std::string text = fmt::format("  {:<10} {}\n", kernel.name, kernel.summary);
  for (const std::string& modes : modes_by_key_sizes(ciphers)) {
    text += fmt::format("{:13}{}; {}{}\n", "", modes, fmt::join(names(kernel.directions), " "),
                        kernel.constant_time ? "; constant time" : "");
  }
  Json causes = Json::object();
  for (const auto& [cause, lacked] : lacking) {
    text += fmt::format("{:13}not {}: {}\n", "", fmt::join(names(lacked), " or "), cause);
    for (const Cipher cipher : lacked) causes[to_string(cipher)] = cause;
  }
  const std::string state = available
                                ? to_string(probed.device.timing) + " on " + probed.device.name
                                : to_string(probed.verdict.status) + ": " + probed.verdict.note;
  text += fmt::format("{:13}{}{}\n", "", state,
                      probed.device.kernel == kernel.name ? "" : ", as " + probed.device.kernel);
  return {text,
          {{"name", kernel.name},
           {"summary", kernel.summary},
           {"ciphers", names(ciphers)},
           {"lacking", causes},
           {"directions", names(kernel.directions)},
           {"constant_time", kernel.constant_time},
           {"available", available},
           {"reason", probed.verdict.note},
           {"device", probed.device.name},
           {"timing", available ? to_string(probed.device.timing) : ""}}};
}

// The targets are all of one backend. A kernel for a user's code has settings of its own.
Listing list_backend(std::span<const SelectedTarget> targets) {
  const Target& chosen = targets.front().target;
  const BackendInfo& info = chosen.backend->info();
  const auto probe = [&](const std::string& kernel) {
    for (const SelectedTarget& selected : targets) {
      if (selected.target.kernel == kernel) return probe_targets({{selected.target}}).front();
    }
    return probe_targets({{{chosen.backend, kernel, chosen.settings}}}).front();
  };
  const Verdict verdict = probe(info.kernels.empty() ? "" : info.kernels[0].name).verdict;
  Listing listing{fmt::format("{}: {}\n", info.name, info.summary),
                  {{"name", info.name},
                   {"summary", info.summary},
                   {"available", verdict.status == Status::ok},
                   {"reason", verdict.note},
                   {"kernels", Json::array()},
                   {"devices", chosen.backend->devices()}}};
  if (info.kernels.empty()) listing.text += fmt::format("  unavailable: {}\n", verdict.note);
  for (const Kernel& kernel : info.kernels) {
    const Listing part = list_kernel(kernel, probe(kernel.name));
    listing.text += part.text;
    listing.json["kernels"].push_back(part.json);
  }
  for (const Json& device : listing.json["devices"]) {
    listing.text += fmt::format("  device {}\n", device.get<std::string>());
  }
  const Listing settings = list_settings(info.name, info.settings);
  listing.text += settings.text;
  listing.json["settings"] = settings.json;
  return listing;
}

std::vector<std::vector<SelectedTarget>> by_backend(const std::vector<SelectedTarget>& selected) {
  std::vector<std::vector<SelectedTarget>> groups;
  std::map<std::string, std::size_t> places;
  for (const SelectedTarget& each : selected) {
    // Code that brings its own kernels is listed as a backend of its own.
    const std::optional<UsersCode>& code = each.target.backend->info().users_code;
    const std::string file =
        code && code->kernel.empty() ? each.target.settings.text(code->settings[0]) : "";
    const auto [place, is_new] =
        places.try_emplace(each.target.backend_name() + file, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(each);
  }
  return groups;
}

Listing list_workloads() {
  Listing listing{"Workloads:\n", Json::array()};
  for (const Preset& preset : presets()) {
    const std::string extra =
        preset.aad_bytes > 0 ? fmt::format(", {} B of additional data", preset.aad_bytes) : "";
    listing.text += fmt::format("  --workload {:<12} {}: {}, {}{}\n", preset.name, preset.summary,
                                to_string(preset.cipher), preset.mix, extra);
    listing.json.push_back({{"name", preset.name},
                            {"summary", preset.summary},
                            {"cipher", to_string(preset.cipher)},
                            {"mix", preset.mix},
                            {"gcm_aad", preset.aad_bytes}});
  }
  const std::string missing = why_no_captures();
  listing.text +=
      missing.empty()
          ? "  --workload MIX or FILE: SIZExWEIGHT+..., a list of lengths, or a capture\n"
          : "  --workload MIX or FILE: SIZExWEIGHT+..., or a list of lengths; for "
            "captures, " +
                missing + "\n";
  return listing;
}

constexpr std::size_t overview_columns = 80;
constexpr std::size_t overview_lines = 40;

// The text in a column to the right of the label. What takes more than `most_lines` is cut short.
std::string beside(const std::string& label, const std::string& text, std::size_t most_lines) {
  const std::string cut_mark = "...";
  const std::size_t indent = std::min(label.size(), overview_columns / 2);
  const std::size_t width = overview_columns - indent - cut_mark.size();
  std::vector<std::string> lines = split(wrapped(text, width, ""), "\n");
  const bool has_more = lines.size() > most_lines;
  if (has_more) lines.resize(most_lines);
  for (std::string& line : lines) {
    const bool is_cut = line.size() > width || (has_more && &line == &lines.back());
    if (is_cut) line = fmt::format("{:.{}}{}", line, width, cut_mark);
  }
  const std::string line_break = "\n" + std::string(indent, ' ');
  return fmt::format("{}{}\n", label, fmt::join(lines, line_break));
}

std::string backend_in_brief(const ProbedTarget& probed, std::size_t most_lines) {
  const BackendInfo& info = probed.target.backend->info();
  const bool available = probed.verdict.status == Status::ok;
  const std::string state =
      available ? to_string(probed.device.timing) : to_string(probed.verdict.status);
  return beside(fmt::format("{:<8} {:<12} ", info.name, state),
                available ? info.summary : probed.verdict.note, most_lines);
}

std::string end_of_overview() {
  std::vector<std::string> workloads;
  for (const Preset& preset : presets()) workloads.emplace_back(preset.name);
  const auto named = [](const std::string& label, const std::vector<std::string>& words) {
    return beside(label, fmt::to_string(fmt::join(words, " ")), overview_lines);
  };
  return "\n" + named("Modes:     ", names(all_modes())) + named("Workloads: ", workloads) +
         "\nFor kernels, ciphers, devices and settings, run `aesbench list BACKEND`, or\n"
         "`aesbench list all`. Both also describe the workloads.\n";
}

// Each backend as its default kernel finds this machine, in as many lines as the screen can spare.
std::string overview(const Backends& backends) {
  const std::vector<ProbedTarget> targets = probe_targets(select_targets(backends, {"all"}, {}));
  for (std::size_t lines_each = overview_lines;; --lines_each) {
    std::string text;
    for (const ProbedTarget& probed : targets) text += backend_in_brief(probed, lines_each);
    text += end_of_overview();
    const bool fits = std::cmp_less_equal(std::ranges::count(text, '\n'), overview_lines);
    if (fits || lines_each == 1) return text;
  }
}

}  // namespace

int list_command(const Backends& backends, const ListOptions& options) {
  const bool as_json = find_name("format", options.format, {"table", "json"}) == 1;
  if (!as_json && options.backends.empty() && options.settings.empty()) {
    print(overview(backends));
    return status_ok;
  }
  const Listing shared = list_settings(message_prefix, message_settings());
  const Listing workloads = list_workloads();
  Listing all{"",
              {{"backends", Json::array()},
               {"ciphers", names(all_ciphers())},
               {"settings", shared.json},
               {"workloads", workloads.json},
               {"captures", why_no_captures().empty()}}};
  const auto chosen = options.backends.empty() ? std::vector<std::string>{"all"} : options.backends;
  const auto selected =
      select_targets(backends, chosen, parse_assignments(backends, options.settings));
  for (const std::vector<SelectedTarget>& targets : by_backend(selected)) {
    const Listing part = list_backend(targets);
    all.text += part.text + "\n";
    all.json["backends"].push_back(part.json);
  }
  print(as_json ? all.json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                : all.text + "Every backend:\n" + shared.text + "\n" + workloads.text);
  return status_ok;
}

}  // namespace aesbench
