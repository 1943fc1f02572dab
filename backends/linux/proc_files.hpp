// What Linux tells of its drivers and its interrupts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace aesbench::linux {

// Empty if it cannot be read.
std::string read_proc_file(const std::string& path);

struct Driver {
  std::string name;       // such as cbc-aes-ce
  std::string algorithm;  // such as cbc(aes)
  int priority = 0;
  bool is_asynchronous = false;
  bool is_engine = false;
};

// From /proc/crypto: the ciphers that programs may use, in the order that the kernel prefers them.
std::vector<Driver> parse_drivers(const std::string& text);

struct InterruptLine {
  std::string owner;        // such as 30901000.jr
  std::uint64_t count = 0;  // on all CPUs
};

using InterruptLines = std::map<int, InterruptLine>;

// From /proc/interrupts: the lines of devices, by their numbers.
InterruptLines parse_interrupts(const std::string& text);

}  // namespace aesbench::linux
