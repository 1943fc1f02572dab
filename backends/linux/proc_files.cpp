#include "linux/proc_files.hpp"

#include <algorithm>
#include <fstream>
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

// Of gcm_base(ctr(aes-arm),ghash-ce), they are ctr(aes-arm) and ghash-ce.
std::vector<std::string> arguments_of(const std::string& name) {
  std::vector<std::string> arguments;
  int depth = 0;
  for (const char letter : name) {
    if (letter == ')') --depth;
    const bool begins_one = (letter == '(' && depth == 0) || (letter == ',' && depth == 1);
    if (begins_one) {
      arguments.emplace_back();
    } else if (depth > 0) {
      arguments.back() += letter;
    }
    if (letter == '(') ++depth;
  }
  return arguments;
}

// A template that is made of other drivers is an engine's if one of those is. Any other driver of
// an engine is asynchronous. So is a CPU's that needs vector registers, but that one only wraps an
// internal twin, which has the same name after two underscores. GHASH's twins have other names.
bool is_an_engines(const std::string& name, std::map<std::string, Record>& by_driver) {
  std::vector<std::string> parts = arguments_of(name);
  std::erase_if(parts, [&](const std::string& part) { return !by_driver.contains(part); });
  if (!parts.empty()) {
    return std::ranges::any_of(
        parts, [&](const std::string& part) { return is_an_engines(part, by_driver); });
  }
  Record& record = by_driver.at(name);
  return record["async"] == "yes" && !by_driver.contains("__" + name) && record["name"] != "ghash";
}

}  // namespace

std::string read_proc_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<Driver> parse_drivers(const std::string& text) {
  std::vector<Record> records = records_in(text);
  std::map<std::string, Record> by_driver;
  for (Record& record : records) by_driver[record["driver"]] = record;
  std::vector<Driver> drivers;
  for (Record& record : records) {
    if (record["internal"] == "yes" || !is_cipher(record["type"]) ||
        record["selftest"] != "passed") {
      continue;
    }
    Driver driver{.name = record["driver"],
                  .algorithm = record["name"],
                  .is_asynchronous = record["async"] == "yes",
                  .is_engine = is_an_engines(record["driver"], by_driver)};
    std::istringstream(record["priority"]) >> driver.priority;
    drivers.push_back(std::move(driver));
  }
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
