#include "results/published_cpus.hpp"

#include <nlohmann/json.hpp>
#include <vector>
#include "embedded/aesbench_harness.hpp"

namespace aesbench {

namespace {

// AES-128 stands in for AES-192, which errs on the side of the CPU.
std::vector<std::string> nearest_first(const std::string& work, const nlohmann::json& nearest) {
  const std::size_t mode_at = work.rfind('-') + 1;
  const std::string key = work.substr(0, mode_at);
  const std::string mode = work.substr(mode_at);
  const std::string other_key = key == "aes-192-" ? "aes-128-" : key;
  const std::string other_mode = nearest.value(mode, mode);
  return {work, key + other_mode, other_key + mode, other_key + other_mode};
}

}  // namespace

std::optional<PublishedCpu> published_cpu(const std::string& backend, const std::string& work) {
  const auto published = nlohmann::json::parse(embedded::published_cpus());
  std::vector<nlohmann::json> cpus;
  for (const nlohmann::json& cpu : published["cpus"]) {
    if (cpu["model"] == backend) cpus.push_back(cpu);
  }
  if (cpus.empty()) return std::nullopt;

  const char* const rates = "megabytes_per_second";
  const auto figure = [&](const nlohmann::json& cpu, const std::string& known) {
    const bool is_stand_in = !cpu["stands_in_for"].get<std::string>().empty() || known != work;
    return PublishedCpu{cpu["name"], 1e6 * cpu[rates][known].get<double>(), is_stand_in,
                        known == work};
  };
  for (const std::string& known : nearest_first(work, published["nearest_mode"])) {
    for (const nlohmann::json& cpu : cpus) {
      if (cpu[rates].contains(known)) return figure(cpu, known);
    }
  }
  return figure(cpus.back(), cpus.back()[rates].begin().key());
}

}  // namespace aesbench
