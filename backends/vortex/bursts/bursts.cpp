#include "vortex/bursts/bursts.hpp"

#include <algorithm>

#include "common/joined_bursts.hpp"
#include "common/key_schedule.hpp"
#include "vortex/bursts/pipeline.hpp"
#include "vortex/kernels/abi.h"

namespace aesbench::vortex {
namespace {

VortexOperation operation_of(const Request& request) {
  const bool encrypts = request.direction == Direction::encrypt;
  switch (request.cipher.mode) {
    case Mode::ecb:
      return encrypts ? VORTEX_ECB_ENCRYPT : VORTEX_ECB_DECRYPT;
    case Mode::cbc:
      return encrypts ? VORTEX_CBC_ENCRYPT : VORTEX_CBC_DECRYPT;
    case Mode::ctr:
      return VORTEX_CTR32;
    case Mode::xts:
      return encrypts ? VORTEX_XTS_ENCRYPT : VORTEX_XTS_DECRYPT;
    case Mode::gcm:
      return VORTEX_GCM;
    default:
      refuse_mode(request.cipher.mode);
  }
}

class VortexBursts final : public BurstContext {
 public:
  VortexBursts(const Platform& platform, BurstKernel kernel, const Request& request,
               std::span<const Bytes> keys)
      : platform_(platform),
        kernel_(std::move(kernel)),
        operation_(operation_of(request)),
        rounds_(request.cipher.rounds()),
        direction_(request.direction),
        keys_(request.cipher, request.direction, platform.hash_by_table, keys),
        pipeline_(launch_setup(operation_), keys_) {
    Bill bill;
    bill.copied_bytes =
        kernel_.program->image.size() + 2 * sizeof(VortexTables) + keys_.memory().size();
    if (operation_ == VORTEX_GCM) derive_hash_keys(keys.size(), bill);
    pipeline_.set_setup_seconds(*platform_.cost_of(bill).seconds);
  }

  void submit(const Burst& burst) override { pipeline_.submit(burst); }
  bool is_ready() override { return pipeline_.is_ready(); }
  void wait() override { pipeline_.wait(); }
  ModelClock* model_clock() override { return &pipeline_.clock(); }

  // Within a launch, cycles rise in steps as threads fill up. Only whole launches add alike. In CBC
  // encryption a step is a whole message, so it takes more launches to even out.
  std::optional<Budget> budget() const override {
    const std::size_t launches = operation_ == VORTEX_CBC_ENCRYPT ? 16 : 4;
    return Budget{.exact_bytes = launches * platform_.launch_bytes,
                  .period_bytes = platform_.launch_bytes,
                  .exact_messages = 4 * messages_in_a_launch,
                  .section_messages = messages_in_a_launch};
  }

 private:
  LaunchSetup launch_setup(VortexOperation operation) {
    const VortexBurstArguments arguments{.operation = operation,
                                         .rounds = rounds_,
                                         .warps = 0,
                                         .tapes = 0,
                                         .opens = direction_ == Direction::decrypt,
                                         .hash_by_table = platform_.hash_by_table,
                                         .tweak_powers = KeyTable::tweak_powers};
    return {platform_, kernel_, arguments, keys_.memory()};
  }

  // The device works each H out, since the host runs no AES.
  void derive_hash_keys(std::size_t count, Bill& bill) {
    for (std::size_t first = 0; first < count; first += messages_in_a_launch) {
      std::vector<Block> blocks(std::min(messages_in_a_launch, count - first));
      std::vector<Piece> pieces(blocks.size());
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        pieces[i] = {.key = keys_.address_of(first + i),
                     .in = blocks[i].data(),
                     .out = blocks[i].data(),
                     .bytes = block_bytes};
      }
      encrypt_at_once(std::move(pieces), bill);
      for (std::size_t i = 0; i < blocks.size(); ++i) keys_.set_hash_key(first + i, blocks[i]);
      common::wipe(blocks.data(), blocks.size() * block_bytes);
    }
  }

  void encrypt_at_once(std::vector<Piece> pieces, Bill& bill) {
    for (LaunchPlan plan(platform_, VORTEX_ECB_ENCRYPT, std::move(pieces)); !plan.is_done();) {
      Launch launch(launch_setup(VORTEX_ECB_ENCRYPT), plan.next());
      launch.run(bill.statistics);
      bill.copied_bytes += launch.input_bytes() + launch.read({});
      bill.tasks += launch.tasks();
      ++bill.launches;
    }
  }

  Platform platform_;
  BurstKernel kernel_;
  VortexOperation operation_;
  std::uint32_t rounds_;
  Direction direction_;
  KeyTable keys_;
  Pipeline pipeline_;
};

}  // namespace

std::unique_ptr<BurstContext> make_burst_context(const Platform& platform, BurstKernel kernel,
                                                 const Request& request,
                                                 std::span<const Bytes> keys) {
  return common::join_bursts(
      std::make_unique<VortexBursts>(platform, std::move(kernel), request, keys),
      {.bursts = common::half_of(request.demand.depth),
       .messages = messages_in_a_launch,
       .call_seconds = platform.call_seconds});
}

}  // namespace aesbench::vortex
