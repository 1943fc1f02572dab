#include "profile/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/cpu.hpp"
#include "api/text.hpp"
#include "measure/screen.hpp"
#include "measure/sweep.hpp"
#include "system/machine.hpp"

namespace aesbench::profile {
namespace {

using Words = std::vector<std::string>;
using enum Place::Kind;

std::vector<Place> places_of(const Machine& machine) {
  std::vector<Place> places;
  CpuList all;
  for (const auto& [name, cpus] : machine.cores) {
    // The last of its kind, since the first CPU takes most interrupts.
    places.push_back({places.empty() ? first_core : other_core, name, {cpus.back()}});
    all.insert(all.end(), cpus.begin(), cpus.end());
  }
  std::ranges::sort(all);
  if (all.size() > 1) places.push_back({all_cores, fmt::format("all {}", all.size()), all});
  places.push_back({engine});
  places.push_back({gpu});
  return places;
}

// The passes are short, so that a slow board is done in a minute and many cores need little memory.
// A GPU is of use only on far more.
PlanOptions options_for(const Work& work, const Place& place, PlanOptions plan) {
  constexpr std::array workloads = {"esp-imix", "dm-crypt-4k", "16Kx1"};
  constexpr std::array for_a_cpu = {192, 32, 1};
  constexpr std::array for_each_of_many_cpus = {96, 8, 1};
  constexpr std::array for_an_engine = {192, 32, 32};
  constexpr std::array for_a_gpu = {12'288, 1024, 256};
  constexpr std::size_t many_cpus = 32;
  const auto at = static_cast<std::size_t>(work.job);
  const auto count = [&](const std::array<int, 3>& counts) {
    return Words{std::to_string(counts.at(at))};
  };
  plan.ciphers = {to_string(work.cipher)};
  plan.directions = {"both"};
  plan.threads = {std::to_string(std::max<std::size_t>(place.cpus.size(), 1))};
  plan.workloads = {workloads.at(at)};
  if (place.kind == gpu) {
    plan.messages = plan.bursts = count(for_a_gpu);
  } else if (place.kind == engine) {
    plan.messages = count(for_an_engine);
    plan.bursts = {"4"};
    plan.depths = {"8"};
  } else if (work.job == Job::bulk) {
    plan.workloads.clear();
    plan.sizes = {"16K"};  // one stream, as in `openssl speed`
  } else {
    plan.messages = count(place.cpus.size() > many_cpus ? for_each_of_many_cpus : for_a_cpu);
  }
  return plan;
}

bool is_in(const Place& place, const Device& device) {
  if (device.kind == DeviceKind::cpu) return place.kind != engine && place.kind != gpu;
  return place.kind == (device.kind == DeviceKind::gpu ? gpu : engine);
}

bool belongs(const Case& what, const Place& place, const Line* fastest) {
  const Device& device = what.series->probed->device;
  if (screen(what).status != Status::ok || !is_hardware(device) || !is_in(place, device)) {
    return false;
  }
  const bool takes_the_fastest = place.kind == other_core || place.kind == all_cores;
  return !takes_the_fastest ||
         (fastest != nullptr && fastest->backend == what.target().backend_name());
}

// `report` knows a profile by this. Raise the number when the cases change.
ResultRow marked_as_a_profiles(ResultRow row, const Machine& machine) {
  std::string& versions = row.cells[find_name("column", "versions", ResultRow::column_names())];
  versions += ";profile=1";
  if (!machine.board.empty()) versions += ";board=" + machine.board;
  return row;
}

PlanOptions checked(const Backends& backends, PlanOptions options) {
  for (const std::string& item : list_items(options.backends)) {
    if (item.find(':') == std::string::npos) continue;
    throw InputError(fmt::format(
        "a profile times each backend's default kernel; use a sweep to time '{}'", item));
  }
  if (parse_assignments(backends, options.settings).contains(std::string(message_prefix))) {
    throw InputError(
        "a profile's messages are fixed, so that machines can be compared; use a sweep to set "
        "message.*");
  }
  return options;
}

}  // namespace

Machine this_machine() {
  const CpuList cpus = usable_cpus();
  return {board_name(),  cpu_name(),    kinds_of_cores(cpu_name(), cpus),
          cpu_has().aes, system_name(), power_saving(cpus)};
}

std::size_t count_steps(const Machine& machine) {
  return places_of(machine).size() * all_work.size();
}

Profile::Profile(const Backends& backends, const PlanOptions& options)
    : backends_(backends), choice_(choose_hardware(backends, checked(backends, options))) {}

void Profile::run(const Clock& clock, const Listener& listener, Findings& findings) const {
  const std::uint64_t times_before = times_too_hot(usable_cpus());
  std::size_t done = 0;
  for (const Place& place : places_of(findings.machine)) {
    Bench bench({.repetitions = 5,
                 .min_seconds = 0.005,
                 .max_seconds = 0.3,
                 .cpus = format_cpu_list(place.cpus)},
                clock);
    for (std::size_t column = 0; column < all_work.size(); ++column, ++done) {
      const Plan plan(backends_, options_for(all_work[column], place, choice_.options),
                      bench.memory_bytes(), 1, bench.chosen_cpus());
      const Line* fastest = findings.fastest(first_core, column);
      std::vector<Case> cases = plan.cases;
      std::erase_if(cases, [&](const Case& what) { return !belongs(what, place, fastest); });
      const auto finished = [&](const Case& what, const Outcome& outcome) {
        const ResultRow row = marked_as_a_profiles(row_of(what, outcome), findings.machine);
        findings.add(place, column, row, what);
        listener.finished(row, what);
      };
      run_sweep(
          cases, bench,
          {[&](const Case& what) { listener.starting(done, what); }, listener.stepping, finished});
    }
  }
  findings.was_throttled |= times_too_hot(usable_cpus()) > times_before;
  findings.is_complete = true;
}

}  // namespace aesbench::profile
