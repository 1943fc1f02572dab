#include "dpdk/environment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>

#include "aesbench/error.hpp"
#include "dpdk/library.hpp"

namespace aesbench::dpdk {
namespace {

// For software drivers. Only the pages in use take memory.
constexpr int plain_memory_mib = 2048;

// How DPDK was started, which no later device can change.
struct Started {
  Choice first;
  std::size_t cpus = 0;
  std::string failure;
};

std::optional<Started> started;

std::vector<int> allowed_cpus() {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + "," + second;
}

void check_driver_exists(const std::string& name) {
  std::set<std::string> drivers;
  for (std::uint8_t id = 0; const char* driver = rte().cryptodev_driver_name_get(id); ++id) {
    drivers.insert(driver);
  }
  if (drivers.contains(name)) return;
  std::erase_if(drivers, [](const std::string& each) { return !Choice{each, ""}.is_software(); });
  throw Unavailable(fmt::format("DPDK has no crypto driver '{}' here; its software drivers are: {}",
                                name, fmt::join(drivers, ", ")));
}

void check_address_exists(const std::string& address) {
  std::error_code unreadable;
  if (std::filesystem::exists("/sys/bus/pci/devices/" + address, unreadable)) return;
  throw Unavailable(fmt::format("this machine has no PCI device {}; see `lspci -D`", address));
}

// As it starts, DPDK takes every device that it finds on a bus. Its options hold back only PCI's.
void remove_buses_but(std::string_view kept) {
  const auto is_unwanted = [](const rte_bus* bus, const void* name) {
    return rte().bus_name(bus) != *static_cast<const std::string_view*>(name) ? 0 : 1;
  };
  while (rte_bus* bus = rte().bus_find(nullptr, is_unwanted, &kept)) rte().bus_unregister(bus);
}

std::vector<std::string> arguments_for(const Choice& choice, const std::vector<int>& cpus) {
  // DPDK pins the caller and its workers. With these sets, each may still run wherever the caller
  // could. A worker sleeps until a scheduler starts.
  const std::string cores = fmt::format("--lcores=(0-{})@({})", most_workers, fmt::join(cpus, ","));
  std::vector<std::string> words = {"aesbench", cores, "--no-telemetry", "--log-level=error"};
  if (choice.is_software()) {
    words.insert(words.end(), {"--no-huge", "--no-shconf", "--iova-mode=va", "-m",
                               std::to_string(plain_memory_mib)});
  } else {
    words.emplace_back("--in-memory");
  }
  words.push_back(choice.is_pci() ? "--allow=" + joined(choice.name, choice.options) : "--no-pci");
  return words;
}

// DPDK makes a folder under this one even when it has nothing to put there, and goes on without.
class NoRuntimeFolder {
 public:
  NoRuntimeFolder() {
    if (const char* value = std::getenv(variable)) earlier_ = value;
    setenv(variable, no_folder, 1);
  }
  ~NoRuntimeFolder() { earlier_ ? setenv(variable, earlier_->c_str(), 1) : unsetenv(variable); }

 private:
  static constexpr const char* variable = "RUNTIME_DIRECTORY";
  std::optional<std::string> earlier_;
};

Started start_for(const Choice& choice) {
  const std::vector<int> cpus = allowed_cpus();
  std::vector<std::string> words = arguments_for(choice, cpus);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  remove_buses_but(choice.is_pci() ? "pci" : "");
  const NoRuntimeFolder while_starting;
  if (rte().eal_init(static_cast<int>(words.size()), pointers.data()) >= 0) {
    return {choice, cpus.size(), ""};
  }
  const char* hint =
      choice.is_software() ? "" : ", which needs huge pages and the right to use them";
  return {choice, cpus.size(),
          with_dpdks_words(fmt::format("DPDK could not start for {}{}", choice.name, hint))};
}

void check_start_suits(const Choice& choice) {
  if (!started->failure.empty()) throw Unavailable(started->failure);
  const bool lacks_huge_pages = !choice.is_software() && started->first.is_software();
  const bool lacks_bus = choice.is_pci() && !started->first.is_pci();
  if (lacks_huge_pages || lacks_bus) {
    throw Unavailable(
        fmt::format("DPDK starts only once in a run, and it was set up for {}; name {} before it",
                    started->first.name, choice.name));
  }
  if (static_cast<std::size_t>(choice.workers) >= started->cpus) {
    throw Unavailable(fmt::format(
        "dpdk.workers={} needs {} CPUs, since each one polls, and this process may use only {}",
        choice.workers, choice.workers + 1, started->cpus));
  }
}

// The bus finds the driver by how the device's name begins.
std::string create_virtual(const std::string& driver, const std::string& options) {
  std::string name = unique_name(driver);
  if (rte().vdev_init(name.c_str(), options.c_str()) == 0) return name;
  throw Unavailable(with_dpdks_words("DPDK could not make a virtual device of " + driver));
}

void create_scheduler(const Choice& choice) {
  // Our worker cores are those from 1 on.
  std::string options = fmt::format("mode=multi-core,coremask={:#x}", (2U << choice.workers) - 2);
  for (int worker = 0; worker < choice.workers; ++worker) {
    options += ",worker=" + create_virtual(choice.name, choice.options);
  }
  create_virtual("crypto_scheduler", options);
}

// A software driver has 8 queue pairs unless it is told otherwise, and each thread takes one.
std::string with_enough_queue_pairs(const Choice& choice) {
  const std::string name = "max_nb_queue_pairs=";
  if (!choice.is_software() || choice.options.find(name) != std::string::npos) {
    return choice.options;
  }
  return joined(choice.options, name + std::to_string(std::max<std::size_t>(8, started->cpus)));
}

std::set<std::uint8_t> symmetric_devices() {
  std::set<std::uint8_t> ids;
  for (std::uint8_t id = 0; id < RTE_CRYPTO_MAX_DEVS; ++id) {
    if (rte().cryptodev_is_valid_dev(id) == 0) continue;
    rte_cryptodev_info info{};
    rte().cryptodev_info_get(id, &info);
    if ((info.feature_flags & RTE_CRYPTODEV_FF_SYMMETRIC_CRYPTO) != 0) ids.insert(id);
  }
  return ids;
}

}  // namespace

std::uint8_t attach(const Choice& choice) {
  choice.is_pci() ? check_address_exists(choice.name) : check_driver_exists(choice.name);
  const bool is_first = !started;
  const std::set<std::uint8_t> earlier = is_first ? std::set<std::uint8_t>() : symmetric_devices();
  if (is_first) started = start_for(choice);
  check_start_suits(choice);

  if (choice.workers > 0) {
    create_scheduler(choice);
  } else if (!choice.is_pci()) {
    create_virtual(choice.name, with_enough_queue_pairs(choice));
  } else if (!is_first) {
    rte().dev_probe(joined(choice.name, choice.options).c_str());
  }
  // Drivers name their devices as they like. Ours is the newest, since a scheduler follows its
  // workers.
  const std::set<std::uint8_t> ids = symmetric_devices();
  if (!ids.empty() && !earlier.contains(*ids.rbegin())) return *ids.rbegin();
  throw Unavailable(with_dpdks_words(
      fmt::format("DPDK found no new device for ciphers at {}; most must first be bound to "
                  "vfio-pci. A run can open each device with only one value of dpdk.options",
                  choice.name)));
}

void report_full_memory(const std::string& wanted_for) {
  const std::string limit = started->first.is_software()
                                ? fmt::format("DPDK's {} MiB have", plain_memory_mib)
                                : "the huge pages have";
  throw Unavailable(
      fmt::format("{} no room for {}; use fewer keys, messages or threads", limit, wanted_for));
}

}  // namespace aesbench::dpdk
