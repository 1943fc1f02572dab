#include "results/cipher_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "aesbench/cpu.hpp"

namespace aesbench::ranking {
namespace {

// Ciphers are timed one after another, so the machine may drift between them by more than their
// intervals show. The Python package's findings/choice.py has both numbers too.
constexpr double drift = 1.05;
constexpr double widest_tie = 1.25;  // rates that are further apart tie only through noise
constexpr std::size_t most_slower_named = 3;
constexpr const char* without_instructions = "Without AES instructions";

// The fastest result of each cipher on one load and engine, the fastest first.
struct Standing {
  std::string engine;
  Results places;
};

using Key = std::function<std::string(const Result&)>;

// The groups keep the order in which they came.
std::vector<Results> grouped_by(const Results& results, const Key& key) {
  std::map<std::string, std::size_t> positions;
  std::vector<Results> groups;
  for (const Result& result : results) {
    const auto [entry, is_new] = positions.emplace(key(result), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(result);
  }
  return groups;
}

// Empty for a cipher that has no rival.
std::string job_of(Cipher cipher) {
  if (cipher.info().for_disks) return "disks";
  return cipher.authenticates() ? "packets" : "";
}

std::string cipher_of(const Result& result) { return to_string(result.what->cipher); }

std::string load_of(const Result& result) { return result.what->load->label(); }

std::string engine_of(const Result& result) {
  if (!runs_on_cpu(result)) return "On " + result.what->target().backend->info().name;
  if (result.what->series->probed->device.avoids_aes_instructions || !cpu_has().aes)
    return without_instructions;
  return result.masked ? "Under a feature mask" : "With AES instructions";
}

// A cipher that is not AES needs no such instructions, so each library may enter it.
void add_ciphers_without_aes(Results& entrants, const Results& on_load) {
  const Results others = those(on_load, [&](const Result& result) {
    const auto is_alike = [&](const Result& it) {
      return it.what->cipher == result.what->cipher &&
             it.what->target().backend == result.what->target().backend;
    };
    return runs_on_cpu(result) && !result.what->cipher.info().is_aes &&
           std::ranges::none_of(entrants, is_alike);
  });
  entrants.insert(entrants.end(), others.begin(), others.end());
}

// Our own code lacks some ciphers, and nobody deploys it. So it counts only where no library ran.
Result champion_of(const Results& of_cipher) {
  const Results deployable = those(of_cipher, [](const Result& it) {
    return it.what->target().backend->info().can_be_deployed;
  });
  return fastest_of(deployable.empty() ? of_cipher : deployable);
}

std::vector<Standing> standings_on(const Results& on_load) {
  std::vector<Standing> standings;
  for (Results& entrants : grouped_by(on_load, engine_of)) {
    Standing standing{.engine = engine_of(entrants[0]), .places = {}};
    if (standing.engine == without_instructions) add_ciphers_without_aes(entrants, on_load);
    for (const Results& of_cipher : grouped_by(entrants, cipher_of)) {
      standing.places.push_back(champion_of(of_cipher));
    }
    std::ranges::stable_sort(standing.places, std::greater{}, &Result::rate);
    if (standing.places.size() > 1) standings.push_back(standing);
  }
  return standings;
}

// Where the rate peaks, among the sizes or bursts that the most ciphers ran.
std::vector<Standing> deciding_standings(const Results& work) {
  const auto weight = [](const std::vector<Standing>& standings) {
    std::size_t entrants = 0;
    double peak = 0;
    for (const Standing& standing : standings) {
      entrants += standing.places.size();
      peak = std::max(peak, standing.places[0].rate);
    }
    return std::tuple(entrants, peak);
  };
  std::vector<Standing> deciding;
  for (const Results& on_load : grouped_by(work, load_of)) {
    const std::vector<Standing> standings = standings_on(on_load);
    if (weight(standings) > weight(deciding)) deciding = standings;
  }
  return deciding;
}

std::string with_key_size(const Result& result) {
  return fmt::format("{} ({}-bit key)", cipher_of(result), result.what->cipher.key_bits);
}

std::string listed(std::vector<std::string> items) {
  if (items.size() == 1) return items[0];
  const std::string last = items.back();
  items.pop_back();
  return fmt::format("{} and {}", fmt::join(items, ", "), last);
}

// Those that no other clearly beats, since the fastest may be too unsteady to beat any.
Results leaders_of(const Standing& standing) {
  const double margin = is_modelled(standing.places[0]) ? 1 : drift;
  return those(standing.places, [&](const Result& place) {
    return std::ranges::all_of(standing.places,
                               [&](const Result& other) { return is_tie(other, place, margin); });
  });
}

bool has_cipher(const Results& results, Cipher cipher) {
  return std::ranges::any_of(results, [&](const Result& it) { return it.what->cipher == cipher; });
}

std::string either(const Results& leaders) {
  std::vector<std::string> names;
  for (const Result& leader : leaders) names.push_back(with_key_size(leader));
  return fmt::to_string(fmt::join(names, " or "));
}

// Over the ciphers that are clearly slower.
std::string leads_text(const Standing& standing, const Results& leaders) {
  std::vector<std::string> leads;
  for (const Result& place : standing.places) {
    if (has_cipher(leaders, place.what->cipher) || leads.size() == most_slower_named) continue;
    leads.push_back(fmt::format("{} {} of {}", lead_text(leaders[0], place),
                                leads.empty() ? "the rate" : "that", with_key_size(place)));
  }
  if (leads.empty()) return "";
  return fmt::format(", which is {}{}", leaders.size() > 1 ? "up to " : "", listed(leads));
}

// `smallest` are the standings on the first size or burst.
std::string at_the_other_end(const Standing& deciding, const std::vector<Standing>& smallest) {
  const auto first = std::ranges::find(smallest, deciding.engine, &Standing::engine);
  // A cipher that did not run there has not lost there.
  if (first == smallest.end() || !has_cipher(first->places, deciding.places[0].what->cipher))
    return "";
  const Results leaders = leaders_of(*first);
  for (const Result& leader : leaders_of(deciding)) {
    if (has_cipher(leaders, leader.what->cipher)) return "";
  }
  return fmt::format("; but at {}, pick {}", load_of(leaders[0]), either(leaders));
}

std::string pick_line(const Standing& standing, const std::vector<Standing>& smallest,
                      const Label& label) {
  const Results leaders = leaders_of(standing);
  const std::string rates = fmt::format("{} ({})", range_text(leaders.back(), leaders[0]),
                                        timing_text(leaders[0], standing.places));
  if (leaders[0].rate > widest_tie * leaders.back().rate) {
    return fmt::format(
        "{}, the run was too noisy to choose. The fastest is {}, at {}. Run it again with more "
        "--repetitions.",
        standing.engine, either(leaders), rates);
  }
  std::vector<std::string> kernels;
  for (const Results& on_kernel : grouped_by(leaders, label))
    kernels.push_back(label(on_kernel[0]));
  const std::string how = leaders.size() == 1
                              ? kernels[0] + " runs it"
                              : "they are too close to call on " + listed(kernels) + ",";
  return fmt::format("{}, pick {}: {} at {}{}{}.", standing.engine, either(leaders), how, rates,
                     leads_text(standing, leaders), at_the_other_end(standing, smallest));
}

std::string heading_of(const Result& result) {
  const Case& what = *result.what;
  std::string heading = fmt::format("the fastest cipher for {}, {}, {}", job_of(what.cipher),
                                    to_string(what.direction), load_text(*what.load));
  if (what.series->threads > 1) heading += fmt::format(", on {} threads", what.series->threads);
  for (const auto& [name, value] : what.series->message.given()) {
    if (name != "in_place") heading += fmt::format(", {}={}", name, value);
  }
  return heading + ":";
}

// The ciphers for that job which were asked for, and have no result on that load.
std::vector<std::string> absent_ciphers(const std::vector<Case>& cases, const Results& on_load) {
  const Case& first = *on_load[0].what;
  std::vector<std::string> absent;
  for (const Case& what : cases) {
    if (what.load != first.load || job_of(what.cipher) != job_of(first.cipher) ||
        has_cipher(on_load, what.cipher))
      continue;
    if (std::ranges::count(absent, to_string(what.cipher)) == 0)
      absent.push_back(to_string(what.cipher));
  }
  return absent;
}

}  // namespace

CipherChoice choose_ciphers(const std::vector<Case>& cases, const Results& results,
                            const Label& label, bool across_sizes) {
  const Key job = [](const Result& result) { return job_of(result.what->cipher); };
  const Key work_of = [&](const Result& result) {
    return fmt::format("{} {}", result.what->series->threads,
                       messages_and_settings(*result.what, across_sizes));
  };
  CipherChoice choice;
  for (const Results& of_job : grouped_by(results, job)) {
    if (job(of_job[0]).empty()) continue;
    for (const Results& work : grouped_by(measured_if_any(of_job), work_of)) {
      const std::vector<Standing> standings = deciding_standings(work);
      if (standings.empty()) continue;
      const Result& first = standings[0].places[0];
      const Results on_load =
          those(work, [&](const Result& it) { return it.what->load == first.what->load; });
      if (const std::vector<std::string> absent = absent_ciphers(cases, on_load); !absent.empty()) {
        choice.lines.push_back("these ciphers have no result, so they were not compared: " +
                               listed(absent));
      }
      choice.lines.push_back(heading_of(first));
      const std::vector<Standing> smallest = standings_on(grouped_by(work, load_of)[0]);
      for (const Standing& standing : standings)
        choice.lines.push_back(pick_line(standing, smallest, label));
      choice.results_covered += on_load.size();
      break;
    }
  }
  return choice;
}

}  // namespace aesbench::ranking
