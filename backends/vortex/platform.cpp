#include "vortex/platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "vortex/isa/instruction.hpp"

namespace aesbench::vortex {
namespace {

std::vector<Counter> counters_of(const Statistics& statistics) {
  const auto total = [](const char* name, std::uint64_t count) {
    return Counter{name, static_cast<double>(count)};
  };
  const double ipc =
      static_cast<double>(statistics.instructions) / static_cast<double>(statistics.cycles);
  return {
      total("instructions", statistics.instructions),
      {"ipc", ipc, Counter::Kind::level},
      total("warp_instructions", statistics.warp_instructions),
      total("stall_fetch", statistics.stall_fetch),
      total("stall_scoreboard", statistics.stall_scoreboard),
      total("stall_load_store", statistics.stall_load_store),
      total("stall_unit", statistics.stall_unit),
      total("icache_misses", statistics.icache_misses),
      total("dcache_reads", statistics.dcache_reads),
      total("dcache_misses", statistics.dcache_misses),
      total("dram_reads", statistics.dram_reads),
      total("dram_writes", statistics.dram_writes),
  };
}

Isa isa_of(const Settings& settings) {
  return static_cast<Isa>(std::ranges::find(isa_names, settings.text("isa")) - isa_names);
}

}  // namespace

Cost Platform::cost_of(const Bill& bill) const {
  const double launching = static_cast<double>(bill.launches) * launch_seconds;
  const double copying = transfer_seconds(bill.copied_bytes);
  const double planning = static_cast<double>(bill.tasks) * task_seconds;
  const double kernel = launching + static_cast<double>(bill.statistics.cycles) / clock_hz;
  Cost cost{.kernel_seconds = kernel,
            .cycles = bill.statistics.cycles,
            .clock_hz = clock_hz,
            .counters = counters_of(bill.statistics),
            .seconds = kernel + copying + planning,
            .launch_seconds = launching,
            .copy_seconds = copying,
            .host_seconds = planning,
            .host_copies = true};
  if (bill.tasks != 0) {
    cost.counters.push_back({"launches", static_cast<double>(bill.launches)});
    cost.counters.push_back({"tasks", static_cast<double>(bill.tasks)});
  }
  return cost;
}

std::vector<Setting> declared_settings() {
  const Config paper;
  return {
      Setting::integer("cores", paper.cores, 1, max_cores, "cores in the device"),
      Setting::integer("warps", paper.warps, 1, max_warps, "warps in a core"),
      Setting::integer("threads", paper.threads, 1, max_threads, "threads in a warp"),
      Setting::number("mhz", 177, 1, 10000, "core clock; it scales time, not cycles"),
      Setting::integer("icache", paper.icache_bytes, 256, 1 << 20,
                       "bytes of instruction cache in a core, a power of two"),
      Setting::integer("dcache", paper.dcache_bytes, 256, 1 << 20,
                       "bytes of data cache in a core, a power of two"),
      Setting::integer("dram_latency", paper.dram_latency, 1, 1000, "cycles for a DRAM read"),
      Setting::integer("dram_bandwidth", paper.dram_bandwidth, 1, max_dram_bandwidth,
                       "bytes a cycle on the DRAM port, where each request takes 64"),
      Setting::choice("isa", {"ratified", "paper", "zbkc", "custom"},
                      "the instruction set; zbkc adds clmul, and custom also adds your own"),
      Setting::integer("aes_latency", paper.aes_latency, min_latency, max_latency,
                       "cycles for an aes32 instruction"),
      Setting::integer("clmul_latency", paper.clmul_latency, min_latency, max_latency,
                       "cycles for clmul and clmulh; assumed"),
      Setting::choice("ghash", {"multiply", "table"}, "how GCM hashes; table is not constant time"),
      Setting::choice("key_expansion", {"plain", "hybrid"},
                      "in the paper's kernels; hybrid rotates with rori"),
      Setting::integer("launch_bytes", 2 << 20, 4096, 32 << 20,
                       "most bytes in one launch, whole blocks"),
      Setting::number("launch_us", 10, 0, 1e6, "microseconds to start a kernel and see it end"),
      Setting::number("link_mbps", 6000, 1, 1e6, "MB/s between host and device memory"),
      Setting::number("task_us", 0.1, 0, 1e6, "microseconds of host work for each task of a burst"),
      Setting::number("call_us", 1, 0, 1e6,
                      "microseconds of host work for a burst that joins another's launch"),
      Setting::path("program", Setting::File::read,
                    "an ELF file to run as vortex:program, or else in place of the kernel"),
      Setting::integer("watchdog", paper.watchdog, 1000, 1'000'000'000,
                       "instructions that a warp may run without new output"),
  };
}

Platform platform_of(const Settings& settings) {
  const auto count = [&](std::string_view name) {
    return static_cast<unsigned>(settings.integer(name));
  };
  for (const char* cache : {"icache", "dcache"}) {
    if (std::has_single_bit(count(cache))) continue;
    throw InputError(fmt::format("vortex.{}={} is not a power of two; try {} or {}", cache,
                                 count(cache), std::bit_floor(count(cache)),
                                 std::bit_ceil(count(cache))));
  }
  const unsigned launch_bytes = count("launch_bytes");
  if (launch_bytes % block_bytes != 0) {
    throw InputError(fmt::format("vortex.launch_bytes={} is not a multiple of 16; try {}",
                                 launch_bytes, launch_bytes / block_bytes * block_bytes));
  }
  return {.config = {.cores = count("cores"),
                     .warps = count("warps"),
                     .threads = count("threads"),
                     .icache_bytes = count("icache"),
                     .dcache_bytes = count("dcache"),
                     .dram_latency = count("dram_latency"),
                     .dram_bandwidth = count("dram_bandwidth"),
                     .isa = isa_of(settings),
                     .aes_latency = count("aes_latency"),
                     .clmul_latency = count("clmul_latency"),
                     .watchdog = count("watchdog")},
          .clock_hz = settings.number("mhz") * 1e6,
          .launch_bytes = launch_bytes,
          .launch_seconds = settings.number("launch_us") * 1e-6,
          .link_bytes_per_second = settings.number("link_mbps") * 1e6,
          .task_seconds = settings.number("task_us") * 1e-6,
          .call_seconds = settings.number("call_us") * 1e-6,
          .hybrid_key_expansion = settings.text("key_expansion") == "hybrid",
          .hash_by_table = settings.text("ghash") == "table"};
}

}  // namespace aesbench::vortex
