#include "fpga/bus.hpp"
#include "fpga/contexts.hpp"
#include "fpga/one_key_core.hpp"

namespace aesbench::fpga {
namespace {

constexpr std::uint32_t control_register = 0x00;
constexpr std::uint32_t status_register = 0x04;
constexpr std::uint32_t iv_registers = 0x10;
constexpr std::uint32_t key_registers = 0x20;
constexpr int control_key_size_shift = 2;
constexpr std::uint32_t control_decrypt = 16;
constexpr std::uint32_t status_ready = 1;

// Cycles to simulate for one case, before the harness extrapolates.
constexpr std::size_t exact_cycles = 1 << 23;

std::uint32_t mode_number(Mode mode) {
  switch (mode) {
    case Mode::ecb:
      return 0;
    case Mode::cbc:
      return 1;
    case Mode::ctr:
      return 2;
    default:
      refuse_mode(mode);
  }
}

std::uint32_t control_word(Cipher cipher, Direction direction) {
  const std::uint32_t key_size = (cipher.key_bits - 128) / 64;
  const std::uint32_t decrypt = direction == Direction::decrypt ? control_decrypt : 0;
  return mode_number(cipher.mode) | key_size << control_key_size_shift | decrypt;
}

class StreamContext final : public OneKeyCore {
 public:
  StreamContext(std::unique_ptr<Rtl> rtl, const Platform& platform, const Request& request,
                std::span<const Bytes> keys, bool unrolled)
      : OneKeyCore(platform, request, keys),
        bus_(std::move(rtl), platform),
        cipher_(request.cipher),
        control_(control_word(request.cipher, request.direction)),
        unrolled_(unrolled) {}

  // A reset clears every register but no RAM, so the zeroed key is expanded over the round keys.
  ~StreamContext() override {
    try {
      bus_.reset_for_wipe();
      if (!unrolled_) expand_key(control_);
    } catch (const Error&) {  // A hang or a refusal has been reported already.
    }
  }

  // The core is empty between transfers, so each whole one adds the same cost.
  std::optional<Budget> budget() const override {
    return Budget{exact_cycles / simulated_cycles_per_block() * block_bytes, platform().dma_bytes};
  }

 private:
  Cost transfer(const Message& message, Chain& chain) override {
    Transfer total;
    double blocks = 0;
    double launch_cycles = 0;
    double dma_cycles = 0;
    double added_by_dma = 0;
    chain.for_each_chunk(
        message.in, message.out, message.bytes, platform().dma_bytes, [&](const Chunk& chunk) {
          const std::uint64_t began = bus_.cycles();
          if (cipher_.mode != Mode::ecb) bus_.write_words(iv_registers, chunk.iv);
          launch_cycles += static_cast<double>(bus_.cycles() - began + platform().dma_setup_cycles);
          const Transfer part = stream(chunk);
          total = {total.cycles + part.cycles, part.latency, total.stalls + part.stalls};
          blocks += static_cast<double>(chunk.blocks());
          dma_cycles += platform().dma_latency_cycles + moving_cycles(chunk);
          added_by_dma += cycles_added_by_dma(chunk, part);
        });
    bus_.save_trace();

    const auto cycles = static_cast<double>(total.cycles);
    Cost cost;
    cost.cycles = total.cycles;
    cost.clock_hz = platform().clock_hz;
    cost.kernel_seconds = platform().seconds(launch_cycles + cycles);
    cost.seconds = platform().seconds(launch_cycles + cycles + added_by_dma);
    cost.cpu_seconds = cost.host_seconds = platform().seconds(launch_cycles);
    cost.launch_seconds = platform().seconds(launch_cycles);
    cost.copy_seconds = platform().seconds(dma_cycles);
    cost.counters = {
        {"latency_cycles", static_cast<double>(total.latency), Counter::Kind::level},
        {"cycles_per_block", cycles / blocks, Counter::Kind::level},
        {"stall_cycles", static_cast<double>(total.stalls)},
    };
    return cost;
  }

  // In short transfers, writing the IV and emptying the core take longer than the blocks do.
  std::size_t simulated_cycles_per_block() const {
    const std::size_t latency = cipher_.rounds() + 1;
    const std::size_t in_core = unrolled_ && !is_serial() ? 1 : latency;
    const std::size_t iv_writes = cipher_.mode == Mode::ecb ? 0 : block_bytes / 4;
    const std::size_t between_transfers = latency + iv_writes * platform().write_cycles;
    return std::max(in_core, between_transfers * block_bytes / platform().dma_bytes);
  }

  std::uint64_t load(Bytes key) override {
    const std::uint64_t began = bus_.cycles();
    bus_.write_words(key_registers, key);
    expand_key(control_);
    return bus_.cycles() - began;
  }

  Transfer stream(const Chunk& chunk) {
    const Bytes in(chunk.in, chunk.bytes);
    const std::span out(chunk.out, chunk.bytes);
    return bus_.exchange({&in, 1}, {&out, 1});
  }

  void expand_key(std::uint32_t control) {
    if (!bus_.try_write(control_register, control)) {
      throw Unsupported("the core refuses this cipher or direction");
    }
    bus_.await(status_register, status_ready, "key schedule");
  }

  double moving_cycles(const Chunk& chunk) const {
    return static_cast<double>(chunk.blocks()) * 100 / platform().dma_percent;
  }

  // The engine runs beside the core, so it adds its latency, and whatever it is slower by.
  double cycles_added_by_dma(const Chunk& chunk, const Transfer& transfer) const {
    const auto streaming = static_cast<double>(transfer.cycles - transfer.latency);
    return platform().dma_latency_cycles + std::max(0.0, moving_cycles(chunk) - streaming);
  }

  Bus bus_;
  Cipher cipher_;
  std::uint32_t control_;
  bool unrolled_;
};

}  // namespace

std::unique_ptr<BurstContext> make_stream_context(std::unique_ptr<Rtl> rtl,
                                                  const Platform& platform, const Request& request,
                                                  std::span<const Bytes> keys, bool unrolled) {
  auto context = std::make_unique<StreamContext>(std::move(rtl), platform, request, keys, unrolled);
  context->set_up();
  return context;
}

}  // namespace aesbench::fpga
