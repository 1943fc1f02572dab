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
// intervals show. scripts/aesbench/choice.py allows the same.
constexpr double drift = 1.05;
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
std::string job_of(const Result& result) {
  const Cipher cipher = result.what->cipher;
  if (cipher.info().for_disks) return "disks";
  return cipher.authenticates() ? "packets" : "";
}

std::string cipher_of(const Result& result) { return to_string(result.what->cipher); }

std::string engine_of(const Result& result) {
  if (!runs_on_cpu(result)) return "On " + result.what->target().backend->info().name;
  if (result.what->series->probed->device.avoids_aes_instructions || !cpu_has().aes)
    return without_instructions;
  return result.masked ? "Under a feature mask" : "With AES instructions";
}

// A cipher that is not AES needs no such instructions, whichever kernel ran it.
void add_ciphers_without_aes(Results& entrants, const Results& on_load) {
  const Results others = those(on_load, [&](const Result& result) {
    const auto same_cipher = [&](const Result& it) { return cipher_of(it) == cipher_of(result); };
    return runs_on_cpu(result) && !result.what->cipher.info().is_aes &&
           std::ranges::none_of(entrants, same_cipher);
  });
  entrants.insert(entrants.end(), others.begin(), others.end());
}

std::vector<Standing> standings_on(const Results& on_load) {
  std::vector<Standing> standings;
  for (Results& entrants : grouped_by(on_load, engine_of)) {
    Standing standing{.engine = engine_of(entrants[0]), .places = {}};
    if (standing.engine == without_instructions) add_ciphers_without_aes(entrants, on_load);
    for (const Results& of_cipher : grouped_by(entrants, cipher_of)) {
      standing.places.push_back(fastest_of(of_cipher));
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
  const Key load_of = [](const Result& result) { return result.what->load->label(); };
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

std::string pick_line(const Standing& standing, const Label& label) {
  const Result& best = standing.places[0];
  const double margin = is_modelled(best) ? 1 : drift;
  std::vector<std::string> leaders;
  std::vector<std::string> leads;
  const Result* slowest_leader = &best;
  for (const Result& place : standing.places) {
    if (is_tie(best, place, margin)) {
      leaders.push_back(with_key_size(place));
      slowest_leader = &place;
    } else if (leads.size() < most_slower_named) {
      leads.push_back(fmt::format("{} {} of {}", lead_text(best, place),
                                  leads.empty() ? "the rate" : "that", with_key_size(place)));
    }
  }
  const bool tied = leaders.size() > 1;
  std::string line =
      fmt::format("{}, pick {}: {} at {} ({})", standing.engine, fmt::join(leaders, " or "),
                  tied ? "they are too close to call," : label(best) + " runs it",
                  range_text(*slowest_leader, best), timing_text(best, standing.places));
  if (!leads.empty()) line += fmt::format(", which is {}{}", tied ? "up to " : "", listed(leads));
  return line + ".";
}

std::string heading_of(const Result& result) {
  const Case& what = *result.what;
  const unsigned threads = what.series->threads;
  return fmt::format("the fastest cipher for {}, {}, {}{}:", job_of(result),
                     to_string(what.direction), load_text(*what.load),
                     threads > 1 ? fmt::format(", on {} threads", threads) : "");
}

}  // namespace

CipherChoice choose_ciphers(const Results& results, const Label& label, bool across_sizes) {
  const Key work_of = [&](const Result& result) {
    return fmt::format("{} {}", result.what->series->threads,
                       messages_and_settings(*result.what, across_sizes));
  };
  CipherChoice choice;
  for (const Results& of_job : grouped_by(results, job_of)) {
    if (job_of(of_job[0]).empty()) continue;
    for (const Results& work : grouped_by(measured_if_any(of_job), work_of)) {
      const std::vector<Standing> standings = deciding_standings(work);
      if (standings.empty()) continue;
      const Result& first = standings[0].places[0];
      choice.lines.push_back(heading_of(first));
      for (const Standing& standing : standings) choice.lines.push_back(pick_line(standing, label));
      choice.results_covered +=
          those(work, [&](const Result& it) { return it.what->load == first.what->load; }).size();
      break;
    }
  }
  return choice;
}

}  // namespace aesbench::ranking
