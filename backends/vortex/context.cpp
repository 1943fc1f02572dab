#include "vortex/context.hpp"

#include "common/profiling_context.hpp"
#include "vortex/driver.hpp"

namespace aesbench::vortex {
namespace {

// A block at a time is slow to simulate, and this many hide the cost of a launch.
constexpr std::size_t serial_launch_bytes = 64 << 10;
constexpr std::size_t exact_parallel_bytes = 8 << 20;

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
    Bill bill;
    chain_.for_each_chunk(in, out, bytes, launch_bytes_, [&](const common::Chunk& chunk) {
      driver_.launch(chunk, bill.statistics);
      ++bill.launches;
      bill.copied_bytes += 2 * chunk.blocks() * block_bytes + sizeof(VortexArguments);
    });
    Cost cost = platform_.cost_of(bill);
    cost.setup_seconds = platform_.transfer_seconds(program_->image.size() + sizeof(VortexTables));
    return cost;
  }

  // Every launch starts from reset, so whole launches add the same cost on a machine of any shape.
  std::optional<Budget> budget() const override {
    const std::size_t exact_bytes =
        chain_.serial() ? 4 * serial_launch_bytes : exact_parallel_bytes;
    return Budget{std::max(exact_bytes, 3 * launch_bytes_), launch_bytes_};
  }

 private:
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
