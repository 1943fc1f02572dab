// What a driver leaves behind in its core when it closes, or when the core fails.
#include <gtest/gtest.h>

#include <functional>
#include <utility>

#include "fpga/bursts/header.hpp"
#include "fpga/bus.hpp"
#include "fpga/contexts.hpp"

namespace aesbench::fpga::aftermath_test {
namespace {

constexpr Block secret_key = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
// A block of zeros under a key of zeros.
constexpr Block encrypted_zeros = {0x66, 0xe9, 0x4b, 0xd4, 0xef, 0x8a, 0x2c, 0x3b,
                                   0x88, 0x4c, 0xfa, 0x59, 0xca, 0x34, 0x2b, 0x2e};

using Tap = std::function<void(const Inputs&, Outputs&)>;

// A design that outlives its driver. The tap sees each cycle, and may spoil it.
class Borrowed final : public Rtl {
 public:
  Borrowed(Rtl& rtl, Tap tap) : rtl_(rtl), tap_(std::move(tap)) {}

  Outputs clock(const Inputs& inputs) override {
    Outputs outputs = rtl_.clock(inputs);
    if (tap_) tap_(inputs, outputs);
    return outputs;
  }
  std::string_view new_waveform() override { return {}; }

 private:
  Rtl& rtl_;
  Tap tap_;
};

std::unique_ptr<Rtl> borrow(Rtl& rtl, Tap tap = {}) {
  return std::make_unique<Borrowed>(rtl, std::move(tap));
}

Request request_for(Mode mode) { return {.kernel = "pipelined", .cipher = {mode, 128}}; }

void encrypt_in_place(BurstContext& context, Block& block) {
  run_alone(context, {{}, {}, block.data(), block.data(), block_bytes, {}});
}

bool holds_zero_key(Rtl& core, unsigned slot) {
  const Block header = Header{.operation = Operation::ecb, .slot = slot}.beat();
  Block block{};
  const std::array<Bytes, 2> sent = {header, block};
  const std::span<std::uint8_t> received = block;
  Bus(borrow(core), {}).exchange(sent, {&received, 1});
  return block == encrypted_zeros;
}

TEST(Slots, AreErasedOnClosing) {
  const auto core = verilated_rtl(Design::batch, {});
  const std::vector<Bytes> keys(3, secret_key);
  auto bursts = make_slot_bursts(borrow(*core), {}, request_for(Mode::ecb), keys);
  EXPECT_FALSE(holds_zero_key(*core, 2));
  bursts.reset();
  for (const unsigned slot : {0, 1, 2}) EXPECT_TRUE(holds_zero_key(*core, slot)) << slot;
}

TEST(Slots, AreErasedWhenTheCoreRefusesALaterOne) {
  const auto core = verilated_rtl(Design::batch, {});
  const Tap has_two_slots = [](const Inputs& inputs, Outputs& outputs) {
    outputs.refused = outputs.tready && inputs.beat.data == Header{.slot = 2}.beat();
  };
  const std::vector<Bytes> keys(3, secret_key);
  EXPECT_THROW(make_slot_bursts(borrow(*core, has_two_slots), {}, request_for(Mode::ecb), keys),
               Unsupported);
  for (const unsigned slot : {0, 1}) EXPECT_TRUE(holds_zero_key(*core, slot)) << slot;
}

TEST(Slots, ForgetABurstThatHung) {
  const auto core = verilated_rtl(Design::batch, {});
  bool silent = false;
  const Tap tap = [&](const Inputs&, Outputs& outputs) { outputs.beat.valid &= !silent; };
  const Block zeros{};
  const auto context = make_slot_bursts(borrow(*core, tap), {.watchdog_cycles = 200},
                                        request_for(Mode::ecb), std::vector<Bytes>{zeros});
  Block abandoned{};
  Block next{};
  silent = true;
  EXPECT_THROW(encrypt_in_place(*context, abandoned), DeviceError);
  silent = false;
  encrypt_in_place(*context, next);
  EXPECT_EQ(abandoned, Block{});
  EXPECT_EQ(next, encrypted_zeros);
}

TEST(Slots, DropEveryBurstInFlightWhenOneHangs) {
  const auto core = verilated_rtl(Design::batch, {});
  bool silent = false;
  const Tap tap = [&](const Inputs&, Outputs& outputs) { outputs.beat.valid &= !silent; };
  const Block zeros{};
  Request request = request_for(Mode::ecb);
  request.demand.depth = 2;
  const auto context = make_slot_bursts(borrow(*core, tap), {.watchdog_cycles = 200}, request,
                                        std::vector<Bytes>{zeros}, Module::batch);
  Block dropped{};
  Block next{};
  const KeyedMessage first{{{}, {}, dropped.data(), dropped.data(), block_bytes, {}}};
  std::uint8_t authentic = 0;
  context->submit({{&first, 1}, {&authentic, 1}});
  silent = true;
  EXPECT_THROW(encrypt_in_place(*context, next), DeviceError);
  silent = false;
  encrypt_in_place(*context, next);
  EXPECT_EQ(dropped, Block{});
  EXPECT_EQ(next, encrypted_zeros);
}

// A reset clears the key's registers, and a write to CONTROL then expands zeros over the round
// keys.
TEST(OneKeyCores, AreErasedWithACommandThatTheyKnowEvenIfOpeningFailed) {
  for (const Design design : {Design::iterative, Design::lite}) {
    const auto core = verilated_rtl(design, {});
    std::optional<std::uint32_t> before_reset;
    std::optional<std::uint32_t> after_reset;
    const Tap never_ready = [&](const Inputs& inputs, Outputs& outputs) {
      if (inputs.reset) before_reset = std::exchange(after_reset, std::nullopt);
      if (inputs.awvalid && inputs.address == 0) after_reset = inputs.wdata;
      if (!before_reset) outputs.rdata = 0;
    };
    const auto open = [&] {
      const Platform platform{.watchdog_cycles = 200};
      auto rtl = borrow(*core, never_ready);
      const Bytes keys[] = {secret_key};
      if (design == Design::lite)
        return make_lite_context(std::move(rtl), platform, request_for(Mode::ecb), keys);
      return make_stream_context(std::move(rtl), platform, request_for(Mode::ctr), keys, false);
    };
    EXPECT_THROW(open(), DeviceError);
    EXPECT_TRUE(before_reset.has_value());
    EXPECT_EQ(after_reset, before_reset);
  }
}

}  // namespace
}  // namespace aesbench::fpga::aftermath_test
