#include "linux/proc_files.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

namespace aesbench::linux {
namespace {

using Record = std::map<std::string, std::string>;

// Each line is "field : value", and each record begins with its `name`.
std::vector<Record> records_in(const std::string& text) {
  std::vector<Record> records;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::string field;
    std::string colon;
    std::string value;
    std::istringstream(line) >> field >> colon >> value;
    if (field == "name") records.emplace_back();
    if (colon == ":" && !records.empty()) records.back()[field] = value;
  }
  return records;
}

bool is_cipher(const std::string& type) { return type.ends_with("skcipher") || type == "aead"; }

// The drivers that a template such as gcm_base(ctr-aes-ce,ghash-ce) is made of, with its own name.
std::vector<std::string> parts_of(std::string name) {
  const auto separates = [](char letter) {
    return letter == '(' || letter == ',' || letter == ')';
  };
  std::ranges::replace_if(name, separates, ' ');
  std::istringstream words(name);
  return {std::istream_iterator<std::string>(words), {}};
}

// An engine's driver is asynchronous. So is a CPU's that needs vector registers, but that one only
// wraps an internal twin, which has the same name after two underscores. A template, such as
// ctr(ecb-aes-caam), is an engine's if a cipher that it is made of is.
void mark_engines(std::vector<Driver>& drivers, const std::set<std::string>& internal) {
  std::set<std::string> ciphers;
  for (const Driver& driver : drivers) ciphers.insert(driver.name);
  const auto is_made_of = [](const Driver& driver, const std::set<std::string>& names) {
    const std::vector<std::string> parts = parts_of(driver.name);
    return std::ranges::any_of(parts, [&](const std::string& part) {
      return part != driver.name && names.contains(part);
    });
  };
  std::set<std::string> engines;
  for (const Driver& driver : drivers) {
    const bool wraps_another = internal.contains("__" + driver.name) || is_made_of(driver, ciphers);
    if (driver.is_asynchronous && !wraps_another) engines.insert(driver.name);
  }
  for (Driver& driver : drivers) {
    driver.is_engine = engines.contains(driver.name) || is_made_of(driver, engines);
  }
}

}  // namespace

std::string read_proc_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<Driver> parse_drivers(const std::string& text) {
  std::vector<Driver> drivers;
  std::set<std::string> internal;
  for (Record& record : records_in(text)) {
    if (record["internal"] == "yes") {
      internal.insert(record["driver"]);
    } else if (is_cipher(record["type"]) && record["selftest"] == "passed") {
      Driver driver{.name = record["driver"],
                    .algorithm = record["name"],
                    .is_asynchronous = record["async"] == "yes"};
      std::istringstream(record["priority"]) >> driver.priority;
      drivers.push_back(std::move(driver));
    }
  }
  mark_engines(drivers, internal);
  std::ranges::stable_sort(drivers, std::greater(), &Driver::priority);
  return drivers;
}

InterruptLines parse_interrupts(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const auto cpus = std::ranges::count(line, 'U');  // the heading is CPU0 CPU1 ...
  InterruptLines found;
  while (std::getline(lines, line)) {
    std::istringstream words(line);
    int number = 0;
    if (!(words >> number) || words.get() != ':') continue;
    InterruptLine& entry = found[number];
    std::uint64_t count = 0;
    for (auto left = cpus; left > 0 && words >> count; --left) entry.count += count;
    while (words >> line) entry.owner = line;
  }
  return found;
}

}  // namespace aesbench::linux
