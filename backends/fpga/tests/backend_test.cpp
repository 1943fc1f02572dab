// Cycle counts, the model round them, and faults. The conformance suite covers the ciphers.
#include "fpga/backend.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <unistd.h>
#include <verilated.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "common/lone_context_test.hpp"
#include "fpga/contexts.hpp"
#include "fpga/user/handshakes.hpp"

namespace aesbench::fpga {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Values = std::vector<std::pair<std::string, std::string>>;

constexpr Direction encrypt = Direction::encrypt;
constexpr Direction decrypt = Direction::decrypt;

const Backend& backend() {
  static const auto instance = make_backend();
  return *instance;
}

Request request_for(const std::string& kernel, const std::string& cipher = "aes-128-ecb",
                    Direction direction = encrypt, const Values& values = {}) {
  Request request{kernel, parse_cipher(cipher), direction, Settings(backend().info().settings)};
  for (const auto& [name, value] : values) request.settings.set(name, value);
  return request;
}

Request ecb_with(const std::string& kernel, const Values& values) {
  return request_for(kernel, "aes-128-ecb", encrypt, values);
}

std::vector<std::uint8_t> random_bytes(std::size_t count) {
  std::mt19937 random(count);
  std::vector<std::uint8_t> bytes(count);
  for (auto& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

struct Figures {
  double cycles;
  double seconds;
  double kernel_seconds;
  std::map<std::string, double> counters;
  double launch_seconds = 0, copy_seconds = 0;
};

// Runs a message, and checks it against OpenSSL.
Figures run(const Request& request, std::size_t bytes) {
  const auto key = random_bytes(request.cipher.key_bytes());
  const auto in = random_bytes(bytes);
  Block iv;
  iv.fill(0xff);
  iv.back() = 0xf0;
  std::vector<std::uint8_t> out(bytes);
  const auto context = common::open_lone(backend(), request, key);
  context->start(iv);
  const Cost cost = context->profile(in.data(), out.data(), bytes);

  std::vector<std::uint8_t> expected(bytes);
  EVP_CIPHER_CTX* reference = EVP_CIPHER_CTX_new();
  EVP_CipherInit(reference, EVP_get_cipherbyname(to_string(request.cipher).c_str()), key.data(),
                 iv.data(), request.direction == encrypt);
  EVP_Cipher(reference, expected.data(), in.data(), bytes);
  EVP_CIPHER_CTX_free(reference);
  EXPECT_TRUE(out == expected) << request.kernel << ' ' << to_string(request.cipher);

  Figures figures{static_cast<double>(cost.cycles.value_or(0)),
                  cost.seconds.value_or(0),
                  cost.kernel_seconds.value_or(0),
                  {}};
  for (const Counter& counter : cost.counters) figures.counters[counter.name] = counter.value;
  figures.launch_seconds = cost.launch_seconds.value_or(0);
  figures.copy_seconds = cost.copy_seconds.value_or(0);
  return figures;
}

TEST(Streams, TakeACycleForEachBlockOrForEachRound) {
  constexpr int blocks = 70;
  for (const Cipher cipher : all_ciphers()) {
    if (!backend().info().kernels[1].supports(cipher, encrypt)) continue;
    for (const Direction direction : {encrypt, decrypt}) {
      for (const std::string kernel : {"pipelined", "iterative"}) {
        SCOPED_TRACE(kernel + ' ' + to_string(cipher) + ' ' + to_string(direction));
        const bool serial = cipher.mode == Mode::cbc && direction == encrypt;
        const int latency = cipher.rounds() + 1;
        const int interval = kernel == "pipelined" && !serial ? 1 : latency;
        const Figures figures = run(request_for(kernel, to_string(cipher), direction), 16 * blocks);
        EXPECT_EQ(figures.cycles, interval * (blocks - 1) + latency + 1);
        EXPECT_EQ(figures.counters.at("latency_cycles"), latency);
        EXPECT_EQ(figures.counters.at("stall_cycles"), (interval - 1) * (blocks - 1));
      }
    }
  }
}

TEST(StreamsSlow, PipelinedMeetsItsTargetAtOneMebibyte) {
  for (const char* cipher : {"aes-128-ecb", "aes-192-ctr", "aes-256-cbc"}) {
    const Figures figures = run(request_for("pipelined", cipher, decrypt), 1 << 20);
    EXPECT_LE(figures.cycles / 65536, 1.02);
    EXPECT_GE((1 << 20) / figures.kernel_seconds, 1568e6);
  }
}

TEST(Streams, PayForEachTransfer) {
  const Values values = {{"mhz", "200"},         {"dma_bytes", "1600"},
                         {"dma_percent", "50"},  {"dma_setup_cycles", "1000"},
                         {"write_cycles", "30"}, {"dma_latency_cycles", "7"}};
  const Figures figures = run(request_for("pipelined", "aes-128-ctr", encrypt, values), 4800 - 3);
  EXPECT_EQ(figures.cycles, 3 * (100 + 11));
  EXPECT_DOUBLE_EQ(figures.launch_seconds, 3 * (1000 + 4 * 30) / 200e6);
  EXPECT_DOUBLE_EQ(figures.copy_seconds, 3 * (7 + 200) / 200e6);
  EXPECT_DOUBLE_EQ(figures.kernel_seconds, 3 * (1120 + 111) / 200e6);
  EXPECT_DOUBLE_EQ(figures.seconds, 3 * (1120 + 111 + 107) / 200e6);
}

TEST(Streams, ChainAcrossTransfersOfAnySize) {
  std::mt19937 random(1);
  for (int i = 0; i < 24; ++i) {
    const Values values = {{"dma_bytes", std::to_string(16 * (1 + random() % 9))},
                           {"write_cycles", std::to_string(3 + random() % 5)}};
    run(request_for(i % 3 == 0 ? "pipelined" : "iterative", i < 16 ? "aes-192-cbc" : "aes-256-ctr",
                    i % 2 == 0 ? encrypt : decrypt, values),
        16 * (1 + random() % 40));
  }
}

TEST(Drivers, NeverRunAModeThatTheyLackAsAnother) {
  for (const char* cipher : {"aes-128-cfb", "aes-128-ofb"}) {
    const Request request = request_for("pipelined", cipher);
    Block block{};
    EXPECT_THROW(common::open_lone(backend(), request, block), Unsupported);
    const auto slots =
        make_slot_bursts(verilated_rtl(Design::batch, {}), {}, request, std::vector<Bytes>{block});
    EXPECT_THROW(run_alone(*slots, {block, {}, block.data(), block.data(), block.size(), {}}),
                 Unsupported);
  }
}

TEST(Lite, GainsNothingFromMoreCoresOnAZynqsBus) {
  for (unsigned cores = 1; cores <= max_cores; ++cores) {
    const Figures figures = run(ecb_with("lite", {{"cores", std::to_string(cores)}}), 16 * 19);
    EXPECT_EQ(figures.cycles, 19 * (5 * 10 + 5 * 20));
    EXPECT_EQ(figures.counters.at("latency_cycles"), 12);
    EXPECT_EQ(figures.counters.at("bus_share"), 1);
    EXPECT_DOUBLE_EQ(figures.counters.at("core_utilisation"), 0.08 / cores);
  }
}

TEST(Lite, HidesTheCoreBehindASecondOneOnAnIdealBus) {
  const auto with_cores = [](const char* cores) {
    return run(ecb_with("lite", {{"cores", cores}, {"read_cycles", "2"}, {"write_cycles", "3"}}),
               16 * 40);
  };
  const Figures one = with_cores("1");
  EXPECT_EQ(one.cycles, 40 * 35);
  EXPECT_EQ(one.counters.at("stall_cycles"), 40 * 10);
  EXPECT_EQ(with_cores("2").cycles, 40 * 25);
}

TEST(Budget, EachPeriodAddsTheSameCost) {
  for (const Request& request :
       {request_for("pipelined", "aes-256-ctr", encrypt, {{"dma_bytes", "1040"}}),
        request_for("iterative", "aes-128-cbc", encrypt, {{"dma_bytes", "160"}}),
        ecb_with("lite", {{"cores", "3"}, {"read_cycles", "2"}, {"write_cycles", "3"}})}) {
    const auto context =
        common::open_lone(backend(), request, random_bytes(request.cipher.key_bytes()));
    const std::size_t period = context->bursts().budget().value_or(Budget{}).period_bytes;
    const auto seconds = [&](int periods) { return run(request, periods * period + 32).seconds; };
    EXPECT_NEAR((seconds(5) - seconds(2)) / (seconds(2) - seconds(1)), 3, 1e-9) << request.kernel;
  }
}

TEST(Budget, CountsTheCyclesBetweenTransfers) {
  const auto exact_blocks = [](const Values& values) {
    const Request request = request_for("pipelined", "aes-128-ctr", encrypt, values);
    return common::open_lone(backend(), request, Block{})
               ->bursts()
               .budget()
               .value_or(Budget{})
               .exact_bytes /
           block_bytes;
  };
  constexpr std::size_t cycles = 1 << 23;
  EXPECT_EQ(exact_blocks({}), cycles);
  EXPECT_EQ(exact_blocks({{"dma_bytes", "16"}}), cycles / (11 + 4 * 10));
  EXPECT_EQ(exact_blocks({{"dma_bytes", "16"}, {"write_cycles", "1000"}}), cycles / 4011);
}

TEST(Contexts, WorkSideBySideAndMoveBetweenThreads) {
  std::unique_ptr<common::LoneContext> context;
  std::jthread([&] {
    context = common::open_lone(backend(), request_for("iterative"), Block{});
  }).join();
  std::vector<std::jthread> threads;
  for (const char* kernel : {"pipelined", "iterative", "lite"}) {
    threads.emplace_back([kernel] { run(request_for(kernel), 1024); });
  }
  Block block{};
  context->process(block.data(), block.data(), block.size());
  EXPECT_THAT(block, testing::ElementsAre(0x66, 0xe9, 0x4b, 0xd4, 0xef, 0x8a, 0x2c, 0x3b, 0x88,
                                          0x4c, 0xfa, 0x59, 0xca, 0x34, 0x2b, 0x2e));
}

// A design's $time and $random read the thread's context.
TEST(Contexts, RunUnderTheirOwnVerilatorContextWhenAnotherHasGone) {
  const auto rtl = verilated_rtl(Design::iterative, {});
  const VerilatedContext* own = Verilated::threadContextp();
  verilated_rtl(Design::iterative, {}).reset();
  rtl->clock({});
  EXPECT_EQ(Verilated::threadContextp(), own);
}

// A real design, with a fault between it and the bus.
class FaultyRtl final : public Rtl {
 public:
  FaultyRtl(Design design, void (*fault)(Outputs&))
      : rtl_(verilated_rtl(design, {})), fault_(fault) {}

  Outputs clock(const Inputs& inputs) override {
    Outputs outputs = rtl_->clock(inputs);
    fault_(outputs);
    return outputs;
  }
  std::string_view new_waveform() override { return {}; }

 private:
  std::unique_ptr<Rtl> rtl_;
  void (*fault_)(Outputs&);
};

TEST(Faults, EndInAnErrorThatNamesThem) {
  struct Fault {
    Design design;
    void (*apply)(Outputs&);
    const char* complaint;
  };
  for (const Fault& fault : std::initializer_list<Fault>{
           {Design::iterative, [](Outputs& o) { o.beat.valid = false; }, "hung: no output beat"},
           {Design::iterative, [](Outputs& o) { o.bvalid = false; }, "hung: no write response"},
           {Design::iterative, [](Outputs& o) { o.rvalid = false; }, "hung: no read response"},
           {Design::iterative, [](Outputs& o) { o.rdata = 0; }, "hung: no key schedule"},
           {Design::iterative, [](Outputs& o) { o.bresp = 2; }, "refused a write to 0x20"},
           {Design::iterative, [](Outputs& o) { o.beat.last = false; }, "wrong TKEEP or TLAST"},
           {Design::iterative, [](Outputs& o) { o.tready = false; }, "came too early"},
           {Design::lite, [](Outputs& o) { o.rdata &= 3; }, "hung: no result"}}) {
    const auto attempt = [&] {
      auto rtl = std::make_unique<FaultyRtl>(fault.design, fault.apply);
      const Platform platform{.watchdog_cycles = 200};
      Block block{};
      const Bytes keys[] = {block};
      const auto context =
          fault.design == Design::lite
              ? make_lite_context(std::move(rtl), platform, request_for("lite"), keys)
              : make_stream_context(std::move(rtl), platform, request_for("iterative"), keys,
                                    false);
      run_alone(*context, {{}, {}, block.data(), block.data(), block.size(), {}});
    };
    EXPECT_THAT(attempt, ThrowsMessage<DeviceError>(HasSubstr(fault.complaint)));
  }
}

// Our burst core, but for one bit of each beat that followed a gap and has this TKEEP.
class SpoiltByGaps final : public Rtl {
 public:
  explicit SpoiltByGaps(std::uint16_t keep) : keep_(keep) {}

  Outputs clock(const Inputs& inputs) override {
    Inputs spoilt = inputs;
    if (after_gap_ && in_frame_ && inputs.beat.keep == keep_) spoilt.beat.data[0] ^= 1;
    const Outputs outputs = rtl_->clock(spoilt);
    if (!inputs.beat.valid) after_gap_ = true;
    if (inputs.beat.valid && outputs.tready) {
      after_gap_ = false;
      in_frame_ = !inputs.beat.last;
    }
    return outputs;
  }
  std::string_view new_waveform() override { return {}; }

 private:
  std::unique_ptr<Rtl> rtl_ = verilated_rtl(Design::batch, {});
  std::uint16_t keep_;
  bool after_gap_ = false;
  bool in_frame_ = false;
};

TEST(Handshakes, PassOurCoreAndCatchOneThatAGapSpoils) {
  for (const char* cipher : {"aes-128-gcm", "aes-128-xts", "aes-128-ctr"}) {
    for (const Direction direction : {encrypt, decrypt}) {
      SCOPED_TRACE(cipher + (' ' + to_string(direction)));
      const Request request = request_for("pipelined", cipher, direction);
      const auto check = [&](std::uint16_t spoilt_keep) {
        const OpenCore open = [&](std::span<const Bytes> keys, bool pauses) {
          return make_slot_bursts(std::make_unique<SpoiltByGaps>(spoilt_keep), {.pauses = pauses},
                                  request, keys);
        };
        check_handshakes(open, request.cipher, direction);
      };
      EXPECT_NO_THROW(check(0));
      for (const std::uint16_t keep : {0xffff, 0x001f}) {
        EXPECT_THAT([&] { check(keep); }, ThrowsMessage<DeviceError>(HasSubstr("output differs")));
      }
    }
  }
}

TEST(Trace, HoldsThePortsAtTheClocksPeriodEvenAfterAHang) {
  const std::string path = testing::TempDir() + "fpga_trace_" + std::to_string(getpid()) + ".vcd";
  const auto take_text = [&] {
    std::ifstream file(path);
    std::string text(std::istreambuf_iterator<char>(file), {});
    std::filesystem::remove(path);
    return text;
  };
  run(ecb_with("pipelined", {{"trace", path}, {"mhz", "250"}}), 64);
  EXPECT_THAT(take_text(), testing::AllOf(HasSubstr("m_axis_tdata"), HasSubstr("1ps"),
                                          HasSubstr("\n#2000\n"), HasSubstr("\n#400000\n")));
  EXPECT_THROW(run(ecb_with("lite", {{"trace", path}, {"watchdog", "5"}}), 64), DeviceError);
  EXPECT_THAT(take_text(), HasSubstr("s_axi_rdata"));
}

TEST(Settings, ThatCannotWorkAreRefusedByTheProbe) {
  const auto refuses = [](const Values& values, const char* complaint) {
    EXPECT_THAT([&] { backend().probe("pipelined", ecb_with("pipelined", values).settings); },
                ThrowsMessage<InputError>(HasSubstr(complaint)));
  };
  refuses({{"dma_bytes", "1000"}}, "try 992");
  refuses({{"trace", testing::TempDir() + "no/such/folder.vcd"}}, "No such file");
  refuses({{"trace", testing::TempDir()}}, "not a plain file");
}

TEST(Settings, SayWhatAFormLacksAndWhetherItOverlaps) {
  const auto settings = [](const char* form) { return ecb_with("", {{"form", form}}).settings; };
  EXPECT_EQ(backend().why_lacking({Mode::gcm, 128}, settings("gcm128")), "");
  EXPECT_THAT(backend().why_lacking({Mode::gcm, 256}, settings("gcm128")), HasSubstr("only"));
  EXPECT_THAT(backend().why_lacking({Mode::xts, 128}, settings("encrypt128")), HasSubstr("only"));
  EXPECT_FALSE(backend().probe("pipelined", settings("xts128")).finishes_in_the_call);
  EXPECT_TRUE(backend().probe("pipelined", settings("encrypt128")).finishes_in_the_call);
  for (const char* kernel : {"iterative", "lite"}) {
    EXPECT_TRUE(backend().probe(kernel, settings("full")).finishes_in_the_call);
  }
}

TEST(Costs, TellTheHostsWorkFromTheCopies) {
  for (const std::string kernel : {"pipelined", "iterative", "lite"}) {
    Block block{};
    const auto context = common::open_lone(backend(), request_for(kernel), block);
    const Cost cost = context->profile(block.data(), block.data(), block.size());
    // The DMA engine's set-up, or a write that starts the core and a read that finds it done.
    EXPECT_DOUBLE_EQ(cost.host_seconds.value_or(0), (kernel == "lite" ? 30 : 220) / 100e6);
    EXPECT_EQ(cost.host_copies, kernel == "lite");
  }
}

TEST(Dump, ShowsTheShellAndTheGeneratedCore) {
  EXPECT_THAT(backend().dump(request_for("pipelined"), DumpFormat::text),
              testing::AllOf(HasSubstr("module aes_stream"), HasSubstr("module aes_unrolled\n")));
  EXPECT_THAT(backend().dump(request_for("pipelined", "aes-128-gcm"), DumpFormat::text),
              testing::AllOf(HasSubstr("module aes_burst"), HasSubstr("module aes_batch #"),
                             HasSubstr("module aes_ghash")));
  EXPECT_THAT(backend().dump(request_for("lite"), DumpFormat::text), HasSubstr("module aes_lite"));
  EXPECT_THROW(backend().dump(request_for("lite"), DumpFormat::binary), Unsupported);
}

}  // namespace
}  // namespace aesbench::fpga
