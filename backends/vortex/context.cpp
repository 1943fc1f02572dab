#include "vortex/context.hpp"

#include "common/profiling_context.hpp"
#include "vortex/driver.hpp"

namespace aesbench::vortex {
namespace {

// A block at a time is slow to simulate, and this many hide the cost of a launch.
constexpr std::size_t serial_launch_bytes = 64 << 10;
constexpr std::size_t exact_parallel_bytes = 8 << 20;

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

class VortexContext final : public common::ProfilingContext {
 public:
  VortexContext(const Platform& platform, std::shared_ptr<const Program> program,
                const Request& request, Bytes key)
      : platform_(platform),
        program_(std::move(program)),
        driver_(platform.config, *program_, request.cipher.mode, request.direction, key,
                platform.hybrid_key_expansion),
        chain_(request.cipher.mode, request.direction),
        launch_bytes_(chain_.serial() ? std::min(platform.launch_bytes, serial_launch_bytes)
                                      : platform.launch_bytes) {}

  void start(const Block& iv) override { chain_.start(iv); }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    Statistics statistics;
    double launch_seconds = 0;
    double copy_seconds = 0;
    chain_.for_each_chunk(in, out, bytes, launch_bytes_, [&](const common::Chunk& chunk) {
      driver_.launch(chunk, statistics);
      launch_seconds += platform_.launch_seconds;
      copy_seconds += transfer_seconds(2 * chunk.blocks() * block_bytes + sizeof(VortexArguments));
    });
    Cost cost;
    cost.cycles = statistics.cycles;
    cost.clock_hz = platform_.clock_hz;
    cost.kernel_seconds =
        launch_seconds + static_cast<double>(statistics.cycles) / platform_.clock_hz;
    cost.seconds = *cost.kernel_seconds + copy_seconds;
    cost.setup_seconds = transfer_seconds(program_->image.size() + sizeof(VortexTables));
    cost.counters = counters_of(statistics);
    cost.counters.push_back({"launch_seconds", launch_seconds});
    cost.counters.push_back({"copy_seconds", copy_seconds});
    return cost;
  }

  // Every launch starts from reset, so whole launches add the same cost on a machine of any shape.
  std::optional<Budget> budget() const override {
    const std::size_t exact_bytes =
        chain_.serial() ? 4 * serial_launch_bytes : exact_parallel_bytes;
    return Budget{std::max(exact_bytes, 3 * launch_bytes_), launch_bytes_};
  }

 private:
  double transfer_seconds(std::size_t bytes) const {
    return static_cast<double>(bytes) / platform_.link_bytes_per_second;
  }

  Platform platform_;
  std::shared_ptr<const Program> program_;
  Driver driver_;
  common::Chain chain_;
  std::size_t launch_bytes_;
};

}  // namespace

std::unique_ptr<Context> make_context(const Platform& platform,
                                      std::shared_ptr<const Program> program,
                                      const Request& request, Bytes key) {
  return std::make_unique<VortexContext>(platform, std::move(program), request, key);
}

}  // namespace aesbench::vortex
