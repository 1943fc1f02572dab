#include "vortex/bursts/bursts.hpp"

#include <algorithm>

#include "common/gcm.hpp"
#include "common/key_schedule.hpp"
#include "vortex/bursts/key_table.hpp"
#include "vortex/bursts/launch.hpp"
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
        keys_(request.cipher, request.direction, platform.hash_by_table, keys) {
    Bill bill;
    bill.copied_bytes =
        kernel_.program->image.size() + 2 * sizeof(VortexTables) + keys_.memory().size();
    if (operation_ == VORTEX_GCM) derive_hash_keys(keys.size(), bill);
    setup_seconds_ = platform_.cost_of(bill).seconds;
  }

  void submit(const Burst& burst) override {
    Bill bill;
    for (std::size_t first = 0; first < burst.messages.size(); first += messages_in_a_launch) {
      const std::size_t count = std::min(messages_in_a_launch, burst.messages.size() - first);
      run_section({burst.messages.subspan(first, count), burst.authentic.subspan(first, count)},
                  bill);
    }
    if (burst.cost == nullptr) return;
    *burst.cost = platform_.cost_of(bill);
    burst.cost->setup_seconds = setup_seconds_;
  }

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
  Launcher launcher(VortexOperation operation, Bill& bill) {
    const VortexBurstArguments arguments{.operation = operation,
                                         .rounds = rounds_,
                                         .warps = 0,
                                         .tapes = 0,
                                         .opens = direction_ == Direction::decrypt,
                                         .hash_by_table = platform_.hash_by_table,
                                         .tweak_powers = KeyTable::tweak_powers};
    return {platform_, kernel_, arguments, keys_.memory(), bill};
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
      launcher(VORTEX_ECB_ENCRYPT, bill).run(std::move(pieces));
      for (std::size_t i = 0; i < blocks.size(); ++i) keys_.set_hash_key(first + i, blocks[i]);
      common::wipe(blocks.data(), blocks.size() * block_bytes);
    }
  }

  void run_section(const Burst& burst, Bill& bill) {
    std::vector<Piece> pieces;
    for (std::size_t i = 0; i < burst.messages.size(); ++i) {
      const auto& [message, key] = burst.messages[i];
      add_message(pieces, operation_, message, i, keys_.address_of(key));
    }
    std::vector<Block> tags(operation_ == VORTEX_GCM ? burst.messages.size() : 0);
    launcher(operation_, bill).run(std::move(pieces), tags);
    for (std::size_t i = 0; i < tags.size(); ++i) {
      burst.authentic[i] = common::settle_tag(burst.messages[i].message, tags[i], direction_);
    }
  }

  Platform platform_;
  BurstKernel kernel_;
  VortexOperation operation_;
  std::uint32_t rounds_;
  Direction direction_;
  KeyTable keys_;
  std::optional<double> setup_seconds_;
};

}  // namespace

std::unique_ptr<BurstContext> make_burst_context(const Platform& platform, BurstKernel kernel,
                                                 const Request& request,
                                                 std::span<const Bytes> keys) {
  return std::make_unique<VortexBursts>(platform, std::move(kernel), request, keys);
}

}  // namespace aesbench::vortex
