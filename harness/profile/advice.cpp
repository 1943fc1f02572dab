#include "profile/advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace aesbench::profile {
namespace {

using Sentences = std::vector<std::string>;
using enum Place::Kind;

// A profile's cases are short, so rates that are closer than this are too close to call.
constexpr double least_lead = 1.1;

void add_doubts(const Findings& found, Sentences& sentences) {
  if (!found.failed.empty()) {
    sentences.push_back(
        fmt::format("These failed a case, so do not use them: {}.", fmt::join(found.failed, ", ")));
  }
  Sentences causes;
  // One case in twenty may meet some other program's brief work.
  if (20 * found.contended_rows > found.rows) causes.emplace_back("was busy with other work");
  if (found.was_throttled) causes.emplace_back("was throttled");
  if (const std::string& how = found.machine.power_saving; !how.empty()) {
    causes.push_back(fmt::format("is saving power ({})", how));
  }
  if (!causes.empty()) {
    sentences.push_back(fmt::format("This machine {}, so these figures may be too low.",
                                    fmt::join(causes, ", and ")));
  }
}

struct Pick {
  std::string cipher;
  std::string backend;
  double rate = 0;
};

// On one core: of that line, or else of the fastest.
Pick pick_of(const Findings& found, std::size_t column, const Line* within = nullptr) {
  const Line* line = within != nullptr ? within : found.fastest(first_core, column);
  if (line == nullptr) return {to_string(all_work[column].cipher), "", 0};
  return {to_string(all_work[column].cipher), line->backend, line->rate_both_ways(column)};
}

void add_choice(const char* purpose, Pick usual, Pick rival, Sentences& sentences) {
  if (rival.rate > usual.rate) std::swap(usual, rival);
  const Pick& best = usual;
  const Pick& other = rival;
  if (best.rate == 0) return;
  if (other.rate == 0) {
    sentences.push_back(fmt::format("For {}, {} is fastest in {}. There is no figure for {}.",
                                    purpose, best.cipher, best.backend, other.cipher));
  } else if (best.rate < least_lead * other.rate) {
    sentences.push_back(fmt::format("For {}, {} in {} and {} in {} are about as fast.", purpose,
                                    best.cipher, best.backend, other.cipher, other.backend));
  } else {
    sentences.push_back(fmt::format("For {}, use {} in {}: it is {:.1f} times as fast as {}.",
                                    purpose, best.cipher, best.backend, best.rate / other.rate,
                                    other.cipher));
  }
}

std::size_t first_column_of(Job job) {
  return std::ranges::find(all_work, job, &Work::job) - all_work.begin();
}

void add_choices(const Findings& found, Sentences& sentences) {
  const std::size_t packets = first_column_of(Job::packets);
  add_choice("packets", pick_of(found, packets), pick_of(found, packets + 1), sentences);
  // Only the kernel has Adiantum, and only its XTS can serve dm-crypt, so the two meet there.
  const std::size_t disk = first_column_of(Job::disk);
  const Line* kernel = found.fastest(first_core, disk + 1);
  add_choice("disks", pick_of(found, disk, kernel), pick_of(found, disk + 1, kernel), sentences);
}

// Against the best that one core does for the job, in any of its ciphers that authenticates alike.
bool beats_a_core(const Findings& found, const Line& device, std::size_t column) {
  const Work& work = all_work[column];
  for (std::size_t other = 0; other < all_work.size(); ++other) {
    const bool is_rival = all_work[other].job == work.job &&
                          all_work[other].cipher.authenticates() == work.cipher.authenticates();
    if (is_rival && device.rate_both_ways(column) <= least_lead * pick_of(found, other).rate) {
      return false;
    }
  }
  return true;
}

void add_devices(const Findings& found, Sentences& sentences) {
  constexpr std::array job_names = {"packets", "disks", "bulk"};
  for (const Line& line : found.lines) {
    if (line.place.kind != engine && line.place.kind != gpu) continue;
    if (line.has_failed) continue;
    Sentences jobs;
    for (std::size_t column = 0; column < all_work.size(); ++column) {
      const char* job = job_names.at(static_cast<std::size_t>(all_work[column].job));
      if (beats_a_core(found, line, column) && std::ranges::count(jobs, job) == 0) {
        jobs.emplace_back(job);
      }
    }
    const std::string device = fmt::format("Through {}, {}", line.backend, line.device);
    sentences.push_back(
        jobs.empty() ? device + " is not clearly faster than one core."
                     : fmt::format("{} beats one core on {}.", device, fmt::join(jobs, " and ")));
  }
  for (const std::string& backend : found.idle_engines) {
    sentences.push_back(
        fmt::format("Some cases of {} are left out, because its engine raised no interrupt and may "
                    "not have done the work.",
                    backend));
  }
}

}  // namespace

std::vector<std::string> advice(const Findings& findings) {
  Sentences sentences;
  add_doubts(findings, sentences);
  if (!findings.is_complete) {
    sentences.emplace_back(
        "This profile was cut short by a hang, a crash or a signal, so it gives no advice.");
    return sentences;
  }
  if (findings.is_emulated) {
    sentences.emplace_back("The CPU is emulated, so these times say nothing of real hardware.");
    return sentences;
  }
  add_choices(findings, sentences);
  add_devices(findings, sentences);
  return sentences;
}

}  // namespace aesbench::profile
