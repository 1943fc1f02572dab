#pragma once

#include <string>
#include <vector>

namespace aesbench {

using CpuList = std::vector<unsigned>;

// Those that the calling thread may run on.
CpuList usable_cpus();

// "0,2-3" as taskset has it, or "0,2..3". It keeps its order. Throws InputError for a CPU that is
// not usable.
CpuList parse_cpu_list(const std::string& text);

// "0,2-3"
std::string format_cpu_list(const CpuList& cpus);

// Holds the calling thread, and those that it starts, to some CPUs while it lives. An empty list
// changes nothing.
class Pinned {
 public:
  explicit Pinned(const CpuList& cpus);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

 private:
  CpuList earlier_;
};

}  // namespace aesbench
