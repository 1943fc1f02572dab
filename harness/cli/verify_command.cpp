#include <fmt/format.h>

#include <algorithm>

#include "api/suspect.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "conformance/acvp_files.hpp"
#include "conformance/conformance.hpp"
#include "plan/user_files.hpp"
#include "system/files.hpp"
#include "system/input_file.hpp"

namespace aesbench {
namespace {

constexpr std::size_t max_file_bytes = 64 << 20;
constexpr std::size_t failures_shown = 10;

// The mode that --cipher gives to files that do not name theirs.
std::optional<Mode> common_mode(const std::vector<Cipher>& ciphers) {
  const auto differs = [&](Cipher cipher) { return cipher.mode != ciphers[0].mode; };
  if (std::any_of(ciphers.begin(), ciphers.end(), differs)) return std::nullopt;
  return ciphers[0].mode;
}

// All the files as one. What is passed over is named here.
VectorFile read_vectors(const std::vector<std::string>& files, std::optional<Mode> mode) {
  VectorFile all;
  const auto take = [&](VectorFile file) {
    std::move(file.vectors.begin(), file.vectors.end(), std::back_inserter(all.vectors));
    all.damaged |= file.damaged;
  };
  AcvpFiles acvp;
  for (const std::string& name : files) {
    const std::string text = InputFile(name).text(max_file_bytes);
    if (looks_like_json(text)) {
      acvp.add(text, name);
      continue;
    }
    VectorFile file = read_vector_file(text, name, mode);
    const std::size_t shown = std::min(file.complaints.size(), failures_shown);
    for (std::size_t i = 0; i < shown; ++i) warn(file.complaints[i]);
    if (shown < file.complaints.size()) {
      warn(fmt::format("{}: passing over {} more parts", name, file.complaints.size() - shown));
    }
    take(std::move(file));
  }
  VectorFile sets = acvp.read();
  for (const std::string& complaint : sets.complaints) warn(complaint);
  take(std::move(sets));
  if (all.vectors.empty()) throw InputError("nothing was checked: no file has a usable vector");
  return all;
}

std::string summary(const ProbedTarget& probed, const Tally& tally) {
  const std::string name = probed.description();
  if (probed.verdict.status != Status::ok) {
    return fmt::format("{:<12}{}: {}\n", to_string(probed.verdict.status), name,
                       probed.verdict.note);
  }
  const Status status = !tally.failures.empty() ? Status::failed
                        : tally.passed > 0      ? Status::ok
                                                : Status::unsupported;
  std::string text =
      fmt::format("{:<12}{} on {}: {} passed, {} failed, {} not supported", to_string(status), name,
                  probed.device.name, tally.passed, tally.failures.size(), tally.skipped);
  text += fmt::format(" (ran {}, {} of them bursts; skipped {} undeclared and {} refused)\n",
                      tally.ran(), tally.bursts, tally.skipped - tally.refused, tally.refused);
  for (std::size_t i = 0; i < std::min(tally.failures.size(), failures_shown); ++i) {
    text += fmt::format("  {}\n", tally.failures[i]);
  }
  if (tally.refused > 0 && probed.target.runs_users_code()) {
    text += fmt::format("  the first case that it refused: {}\n", tally.first_refused_case);
  }
  return text;
}

}  // namespace

int verify_command(const Backends& backends, const VerifyOptions& options) {
  const auto ciphers = parse_ciphers(options.ciphers);
  const auto directions = parse_directions(options.directions);
  VectorFile given;
  if (!options.files.empty()) given = read_vectors(options.files, common_mode(ciphers));
  auto vectors = options.files.empty() ? standard_vectors() : std::move(given.vectors);
  std::erase_if(vectors, [&](const Vector& vector) {
    return std::count(ciphers.begin(), ciphers.end(), vector.cipher) == 0 ||
           std::count(directions.begin(), directions.end(), vector.direction) == 0;
  });
  if (vectors.empty() && !options.files.empty()) {
    warn("the files have no vector of this --cipher and --direction");
  }
  const Assignments assignments = parse_assignments(backends, options.settings);
  const auto selected = select_targets(backends, options.backends, assignments);
  const auto targets = resolve_targets(expand_targets(selected, ciphers), assignments);

  const Progress progress(targets.size());
  bool any_failed = false;
  bool any_ran = false;
  for (const ProbedTarget& probed : targets) {
    progress.show(&probed - targets.data(), probed.name());
    Tally tally;
    if (probed.verdict.status == Status::ok) {
      const Suspect suspect(probed.description(), work_seconds(probed.target, 0));
      for (const Vector& vector : vectors) {
        if (probed.is_for(vector.cipher)) check_vector(probed.target, vector, tally);
      }
      if (options.files.empty()) {
        const auto& own = probed.only_for.empty() ? ciphers : probed.only_for;
        check_random_cases(probed.target, own, directions, options.seed, tally);
      }
    }
    progress.clear();
    print(summary(probed, tally));
    any_failed |= !tally.failures.empty();
    any_ran |= tally.passed > 0;
  }
  const int status = closing_status(targets, any_failed, any_ran);
  if (status == status_ok && given.damaged) {
    throw InputError("a file is damaged, as named above, and only its good vectors were checked");
  }
  return status;
}

}  // namespace aesbench
