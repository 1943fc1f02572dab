#include <cstring>

#include "fpga/bus.hpp"
#include "fpga/contexts.hpp"
#include "fpga/one_key_core.hpp"

namespace aesbench::fpga {
namespace {

constexpr std::uint32_t core_stride = 0x40;
constexpr std::uint32_t control_register = 0x00;
constexpr std::uint32_t status_register = 0x04;
constexpr std::uint32_t key_registers = 0x10;
constexpr std::uint32_t in_registers = 0x20;
constexpr std::uint32_t out_registers = 0x30;
constexpr std::uint32_t control_start = 1;
constexpr std::uint32_t control_load = 2;
constexpr std::uint32_t status_ready = 1;
constexpr std::uint32_t status_done = 4;
constexpr int status_cycles_shift = 8;

// Cycles to simulate for one case, before the harness extrapolates.
constexpr std::size_t exact_cycles = 1 << 22;
constexpr std::size_t period_blocks_per_core = 64;

class LiteContext final : public OneKeyCore {
 public:
  LiteContext(std::unique_ptr<Rtl> rtl, const Platform& platform, const Request& request,
              std::span<const Bytes> keys)
      : OneKeyCore(platform, request, keys), bus_(std::move(rtl), platform) {}

  // A reset clears every register but no RAM, so a zero key is expanded over the round keys.
  ~LiteContext() override {
    try {
      bus_.reset_for_wipe();
      load(Block{});
    } catch (const Error&) {  // A hung core has been reported already.
    }
  }

  std::optional<Budget> budget() const override {
    const std::size_t cycles_per_block = 5 * (platform().read_cycles + platform().write_cycles);
    return Budget{exact_cycles / cycles_per_block * block_bytes,
                  platform().cores * period_blocks_per_core * block_bytes};
  }

 private:
  // The host visits the cores in turn: it collects a finished block, and refills an idle core.
  Cost transfer(const Message& message, Chain&) override {
    std::array<std::uint8_t*, max_cores> destinations{};  // null for an idle core
    std::array<std::uint64_t, max_cores> started{};
    Tally tally{.blocks = message.bytes / block_bytes};
    const std::uint64_t began = bus_.cycles();
    std::size_t handed_out = 0;
    for (std::size_t core = 0, left = tally.blocks; left > 0;
         core = (core + 1) % platform().cores) {
      const std::uint32_t base = core * core_stride;
      if (destinations[core] != nullptr) {
        if (!collect(base, destinations[core], tally)) {
          bus_.check_watchdog(started[core], "result");
          continue;
        }
        destinations[core] = nullptr;
        --left;
      }
      if (handed_out == message.bytes) continue;
      bus_.write_words(base + in_registers, {message.in + handed_out, block_bytes});
      bus_.write(base + control_register, control_start);
      destinations[core] = message.out + handed_out;
      started[core] = bus_.cycles();
      handed_out += block_bytes;
    }
    tally.cycles = bus_.cycles() - began;
    bus_.save_trace();
    return cost_of(tally);
  }

  struct Tally {
    std::size_t blocks = 0;
    std::uint64_t cycles = 0;
    std::uint64_t stalls = 0;       // in polls that found the core still at work
    std::uint64_t core_cycles = 0;  // by the cores' own counters
  };

  std::uint64_t load(Bytes key) override {
    const std::uint64_t began = bus_.cycles();
    for (std::uint32_t core = 0; core < platform().cores; ++core) {
      bus_.write_words(core * core_stride + key_registers, key);
      bus_.write(core * core_stride + control_register, control_load);
    }
    for (std::uint32_t core = 0; core < platform().cores; ++core) {
      bus_.await(core * core_stride + status_register, status_ready, "key schedule");
    }
    return bus_.cycles() - began;
  }

  bool collect(std::uint32_t base, std::uint8_t* out, Tally& tally) {
    const std::uint64_t before = bus_.cycles();
    const std::uint32_t status = bus_.read(base + status_register);
    if ((status & status_done) == 0) {
      tally.stalls += bus_.cycles() - before;
      return false;
    }
    tally.core_cycles += status >> status_cycles_shift;
    for (std::uint32_t offset = 0; offset < block_bytes; offset += 4) {
      const std::uint32_t word = bus_.read(base + out_registers + offset);
      std::memcpy(out + offset, &word, sizeof word);
    }
    return true;
  }

  // The host moves every word itself, so the kernel's time, its own and the total are the same.
  Cost cost_of(const Tally& tally) const {
    const auto blocks = static_cast<double>(tally.blocks);
    const auto cycles = static_cast<double>(tally.cycles);
    const auto stalls = static_cast<double>(tally.stalls);
    const auto core_cycles = static_cast<double>(tally.core_cycles);
    const double launch_cycles = blocks * (platform().write_cycles + platform().read_cycles);
    Cost cost;
    cost.cycles = tally.cycles;
    cost.clock_hz = platform().clock_hz;
    cost.seconds = cost.kernel_seconds = cost.cpu_seconds = platform().seconds(cycles);
    cost.launch_seconds = cost.host_seconds = platform().seconds(launch_cycles);
    cost.copy_seconds = platform().seconds(cycles - stalls - launch_cycles);
    cost.host_copies = true;
    cost.counters = {
        {"latency_cycles", core_cycles / blocks, Counter::Kind::level},
        {"cycles_per_block", cycles / blocks, Counter::Kind::level},
        {"stall_cycles", stalls},
        {"bus_share", 1 - stalls / cycles, Counter::Kind::level},
        {"core_utilisation", core_cycles / cycles / platform().cores, Counter::Kind::level},
    };
    return cost;
  }

  Bus bus_;
};

}  // namespace

std::unique_ptr<BurstContext> make_lite_context(std::unique_ptr<Rtl> rtl, const Platform& platform,
                                                const Request& request,
                                                std::span<const Bytes> keys) {
  auto context = std::make_unique<LiteContext>(std::move(rtl), platform, request, keys);
  context->set_up();
  return context;
}

}  // namespace aesbench::fpga
