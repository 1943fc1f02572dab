#include "vortex/context.hpp"

#include <deque>

#include "common/message_by_message.hpp"
#include "vortex/driver.hpp"

namespace aesbench::vortex {
namespace {

// A block at a time is slow to simulate, and this many hide the cost of a launch.
constexpr std::size_t serial_launch_bytes = 64 << 10;
constexpr std::size_t exact_parallel_bytes = 8 << 20;

class VortexContext final : public common::MessageByMessage {
 public:
  VortexContext(const Platform& platform, std::shared_ptr<const Program> program,
                const Request& request, std::span<const Bytes> keys)
      : MessageByMessage(request.cipher.mode, request.direction),
        platform_(platform),
        program_(std::move(program)),
        launch_bytes_(is_serial() ? std::min(platform.launch_bytes, serial_launch_bytes)
                                  : platform.launch_bytes) {
    for (const Bytes key : keys) {
      drivers_.emplace_back(platform.config, *program_, request.cipher.mode, request.direction, key,
                            platform.hybrid_key_expansion);
    }
  }

  // Every launch starts from reset, so whole launches add the same cost on a machine of any shape.
  std::optional<Budget> budget() const override {
    const std::size_t exact_bytes = is_serial() ? 4 * serial_launch_bytes : exact_parallel_bytes;
    return Budget{std::max(exact_bytes, 3 * launch_bytes_), launch_bytes_};
  }

 private:
  void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) override {
    const Message& message = keyed.message;
    Bill bill;
    chain.for_each_chunk(
        message.in, message.out, message.bytes, launch_bytes_, [&](const Chunk& chunk) {
          drivers_[keyed.key].launch(chunk, bill.statistics);
          ++bill.launches;
          bill.copied_bytes += 2 * chunk.blocks() * block_bytes + sizeof(VortexArguments);
        });
    if (costs == nullptr) return;
    Cost cost = platform_.cost_of(bill);
    cost.setup_seconds = platform_.transfer_seconds(program_->image.size() + sizeof(VortexTables));
    costs->add(cost);
  }

  Platform platform_;
  std::shared_ptr<const Program> program_;
  std::deque<Driver> drivers_;  // one for each key
  std::size_t launch_bytes_;
};

}  // namespace

std::unique_ptr<BurstContext> make_message_context(const Platform& platform,
                                                   std::shared_ptr<const Program> program,
                                                   const Request& request,
                                                   std::span<const Bytes> keys) {
  return std::make_unique<VortexContext>(platform, std::move(program), request, keys);
}

}  // namespace aesbench::vortex
