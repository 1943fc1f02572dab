// The kernels on machines of many shapes, their costs, and users' own programs.
#include "aesbench/burst.hpp"
#include "vortex/tests/assembler.hpp"
#include "vortex/tests/cases.hpp"

namespace aesbench::vortex {
namespace {

constexpr Direction encrypt = Direction::encrypt;
constexpr Direction decrypt = Direction::decrypt;

Values shape(int cores, int warps, int threads) {
  return {{"cores", std::to_string(cores)},
          {"warps", std::to_string(warps)},
          {"threads", std::to_string(threads)}};
}

// Enough blocks for unrolled passes and a ragged rest.
TEST(Kernels, DoEveryCipherOnAnOddMachine) {
  for (const Kernel& kernel : backend().info().kernels) {
    for (const Cipher cipher : all_ciphers()) {
      for (const Direction direction : {encrypt, decrypt}) {
        if (!kernel.supports(cipher, direction) || !cipher.streams()) continue;
        const size_t bytes = 16 * 107 - (cipher.whole_blocks() ? 0 : 5);
        checked_cost(request_for(kernel.name, to_string(cipher), direction, shape(2, 2, 5)), bytes);
        if (!kernel.constant_time) continue;  // the others have no aes32
        Request paper = request_for(kernel.name, to_string(cipher), direction, shape(2, 2, 5));
        paper.settings.set("isa", "paper");
        checked_cost(paper, bytes);
      }
    }
  }
}

TEST(Kernels, NeverRunAModeThatTheyLackAsAnother) {
  for (const char* cipher : {"aes-128-cfb", "aes-128-ofb"}) {
    const Request request = request_for("tuned", cipher);
    const Block key = {};
    EXPECT_THROW(common::open_lone(backend(), request, key), Unsupported);
    EXPECT_THROW(backend().open_bursts(request, std::vector<Bytes>{key}), Unsupported);
  }
}

TEST(Kernels, RunOnRandomMachines) {
  std::mt19937 random(5);
  const auto up_to = [&](unsigned most) { return static_cast<int>(1 + random() % most); };
  const char* ciphers[] = {"aes-128-ecb", "aes-192-cbc", "aes-128-cbc", "aes-256-ctr"};
  for (int i = 0; i < 48; ++i) {
    Values values = i < 16 ? shape(1, 1, 1 + i / 8) : shape(up_to(5), up_to(6), up_to(9));
    values.emplace_back("icache", std::to_string(128 << up_to(8)));
    values.emplace_back("dcache", std::to_string(128 << up_to(8)));
    values.emplace_back("dram_latency", std::to_string(up_to(100)));
    values.emplace_back("key_expansion", i % 3 == 0 ? "hybrid" : "plain");
    values.emplace_back("isa", isa_names[up_to(4) - 1]);
    values.emplace_back("dram_bandwidth", std::to_string(8 * up_to(64)));
    values.emplace_back("launch_bytes", "4112");
    const std::string& kernel = backend().info().kernels[i % 4].name;
    SCOPED_TRACE(testing::PrintToString(values));
    checked_cost(
        request_for(kernel, ciphers[i / 4 % 4], i / 4 % 4 == 1 ? encrypt : decrypt, values),
        16 * up_to(300));
  }
}

TEST(Kernels, RunOnTheDefaultAndTheLargestMachine) {
  for (const char* cipher : {"aes-128-ecb", "aes-128-cbc", "aes-128-ctr"}) {
    checked_cost(request_for("tuned", cipher, decrypt), 40000);
    checked_cost(request_for("native", cipher, decrypt), 10000);
  }
  checked_cost(request_for("tuned", "aes-128-ctr", encrypt, shape(64, 32, 32)), 5000);
  checked_cost(request_for("tuned", "aes-128-ctr", encrypt, shape(1, 32, 32)), 70000);
  checked_cost(request_for("native", "aes-128-ctr", encrypt, shape(1, 32, 32)), 20000);
}

TEST(Kernels, ConstantTimeOnesTakeTheSameCyclesForAnyKeyAndData) {
  for (const Kernel& kernel : backend().info().kernels) {
    const Request request = request_for(kernel.name, "aes-128-ecb", decrypt, shape(1, 4, 4));
    std::vector<uint8_t> zeros(2048);
    const auto context = common::open_lone(backend(), request, Block{});
    context->start({});
    const Cost cost = context->profile(zeros.data(), zeros.data(), zeros.size());
    EXPECT_EQ(cost.cycles == checked_cost(request, zeros.size()).cycles, kernel.constant_time)
        << kernel.name;
  }
}

TEST(Costs, AddUp) {
  const Values values = {
      {"mhz", "100"}, {"launch_bytes", "4096"}, {"launch_us", "7"}, {"link_mbps", "1"}};
  const Cost cost = checked_cost(request_for("tuned", "aes-128-ecb", encrypt, values), 8192);
  EXPECT_DOUBLE_EQ(cost.launch_seconds.value_or(0), 14e-6);
  EXPECT_DOUBLE_EQ(cost.copy_seconds.value_or(0), (2 * 8192 + 2 * sizeof(VortexArguments)) * 1e-6);
  EXPECT_DOUBLE_EQ(cost.kernel_seconds.value_or(0), cycles_of(cost) / 1e8 + 14e-6);
  EXPECT_DOUBLE_EQ(cost.seconds.value_or(0),
                   cost.kernel_seconds.value_or(0) + cost.copy_seconds.value_or(0));
  EXPECT_EQ(cost.host_seconds, 0);
  EXPECT_DOUBLE_EQ(counter_of(cost, "ipc"), counter_of(cost, "instructions") / cycles_of(cost));
  EXPECT_EQ(counter_of(cost, "dram_writes"), 8192 / 4);
}

TEST(Costs, ExtendAlongALineWithinTwoPercent) {
  for (const Kernel& kernel : backend().info().kernels) {
    const Request request = request_for(kernel.name, "aes-128-ctr", encrypt,
                                        {{"cores", "2"}, {"launch_bytes", "4096"}});
    const size_t period = common::open_lone(backend(), request, Block{})
                              ->bursts()
                              .budget()
                              .value_or(Budget{})
                              .period_bytes;
    const auto cycles = [&](size_t periods) {
      return cycles_of(checked_cost(request, periods * period + 1000));
    };
    const double first = cycles(1);
    EXPECT_NEAR((first + 6 * (cycles(2) - first)) / cycles(7), 1, 0.02) << kernel.name;
  }
}

TEST(Settings, ASlowerAesUnitOrMemoryCostsCycles) {
  const auto cycles = [](const Values& values) {
    return cycles_of(checked_cost(request_for("tuned", "aes-128-ecb", encrypt, values), 1 << 16));
  };
  const double usual = cycles({});
  EXPECT_GT(cycles({{"aes_latency", "24"}}), 1.5 * usual);
  EXPECT_GT(cycles({{"dram_bandwidth", "16"}}), 1.5 * usual);
}

TEST(Settings, ThatDoNotFitAreRefused) {
  const auto refusal = [](const Values& values) {
    return message_of<InputError>([&] {
      const Settings settings = request_for("tuned", "aes-128-ecb", encrypt, values).settings;
      common::with_users_code(backend(), settings)->probe("tuned", settings);
    });
  };
  EXPECT_EQ(refusal({{"dcache", "10000"}}),
            "vortex.dcache=10000 is not a power of two; try 8192 or 16384");
  EXPECT_CONTAINS(refusal({{"launch_bytes", "5000"}}), "try 4992");
  EXPECT_CONTAINS(refusal({{"program", "/no/such.elf"}}), "'/no/such.elf': No such file");
  EXPECT_CONTAINS(refusal({{"program", testing::TempDir()}}), "Is a directory");
}

TEST(Dump, ShowsTheCodeOfTheCase) {
  const auto text = [](const char* kernel, Direction direction) {
    return backend().dump(request_for(kernel, "aes-192-ecb", direction), DumpFormat::text);
  };
  const std::string tuned = text("tuned", encrypt);
  EXPECT_TRUE(tuned.starts_with("_start:\n  80000000  "));
  EXPECT_CONTAINS(tuned, "ecb_encrypt_192:");
  EXPECT_CONTAINS(tuned, "aes32esmi");
  EXPECT_EQ(tuned.find("ecb_encrypt_128:"), std::string::npos);
  EXPECT_EQ(tuned.find("aes32dsmi"), std::string::npos);
  EXPECT_CONTAINS(text("tuned", decrypt), "aes32dsmi");
  const std::string gcm = backend().dump(
      request_for("tuned", "aes-128-gcm", decrypt, {{"isa", "zbkc"}}), DumpFormat::text);
  EXPECT_CONTAINS(gcm, "gcm_encrypt_128:");
  EXPECT_CONTAINS(gcm, "clmulh");
  EXPECT_EQ(gcm.find("xts_encrypt_128:"), std::string::npos);
  for (const char* baseline : {"software", "ttable"}) {
    EXPECT_EQ(text(baseline, encrypt).find("aes32"), std::string::npos);
    EXPECT_EQ(text(baseline, encrypt).find(".word"), std::string::npos);
  }
}

std::string binary_of(const std::string& kernel) {
  return backend().dump(request_for(kernel, "aes-128-ecb"), DumpFormat::binary);
}

TEST(OwnProgram, ADumpLoadsBackWithTheSameCycles) {
  for (const Kernel& kernel : backend().info().kernels) {
    const TemporaryFile file(binary_of(kernel.name));
    const Request own = request_for("tuned", "aes-128-ctr", encrypt, {{"program", file.path}});
    EXPECT_EQ(backend().load(own.settings)->probe("tuned", own.settings).kernel, "program");
    EXPECT_EQ(checked_cost(own, 1000).cycles,
              checked_cost(request_for(kernel.name, "aes-128-ctr"), 1000).cycles);
  }
}

TEST(OwnProgram, WhatWasLoadedRunsThoughTheFileChanges) {
  const TemporaryFile file(binary_of("tuned"));
  const Request own = request_for("native", "aes-128-ecb", encrypt, {{"program", file.path}});
  const auto loaded = backend().load(own.settings);
  const std::string versions = loaded->probe("native", own.settings).versions;
  EXPECT_CONTAINS(versions, ";program_sha256=");
  const auto cycles = checked_cost(own, 64, *loaded).cycles;
  std::ofstream(file.path, std::ios::binary) << binary_of("ttable");
  EXPECT_EQ(checked_cost(own, 64, *loaded).cycles, cycles);
  EXPECT_NE(backend().load(own.settings)->probe("native", own.settings).versions, versions);
  EXPECT_NE(checked_cost(own, 64).cycles, cycles);
}

TEST(OwnProgram, TheManualsExampleWorks) {
  checked_cost(request_for("tuned", "aes-256-ecb", encrypt, {{"program", EXAMPLE_ELF}}), 5008);
}

// example.c, as release 1's kit built it.
TEST(OwnProgram, OneOfRelease1StillRunsAndRefusesTheNewModes) {
  const Values own = {{"program", TEST_SOURCE_DIR "/tests/release-1-example.elf"}};
  checked_cost(request_for("tuned", "aes-256-ecb", encrypt, own), 5008);
  const auto loaded = backend().load(request_for("tuned", "aes-128-ecb", encrypt, own).settings);
  EXPECT_FALSE(loaded->info().kernels[0].supports({Mode::gcm, 128}, encrypt));
}

TEST(OwnProgram, AFileCutAnywhereIsTruncated) {
  const std::string file = binary_of("native");
  for (size_t bytes = 1; bytes < file.size(); bytes += bytes < 200 ? 1 : 53) {
    EXPECT_CONTAINS(message_of<InputError>([&] { parse_program(file.substr(0, bytes)); }),
                    "truncated");
  }
}

TEST(OwnProgram, AForeignFileIsNamedAsSuch) {
  const auto refusal = [](const std::string& file) {
    return message_of<InputError>([&] { parse_program(file); });
  };
  const auto changed = [&](size_t offset, char byte) {
    std::string file = binary_of("native");
    file[offset] = byte;
    return refusal(file);
  };
  EXPECT_CONTAINS(refusal(""), "empty");
  EXPECT_CONTAINS(refusal("_start:\n  tmc x0\n"), "not an ELF file");
  EXPECT_CONTAINS(changed(offsetof(Elf32_Ehdr, e_machine), EM_X86_64), "not little-endian RISC-V");
  EXPECT_CONTAINS(changed(EI_CLASS, ELFCLASS64), "not 32-bit");
  EXPECT_CONTAINS(changed(offsetof(Elf32_Ehdr, e_type), ET_REL), "not an executable");
  EXPECT_CONTAINS(changed(offsetof(Elf32_Ehdr, e_flags), EF_RISCV_RVC), "compressed");
  EXPECT_CONTAINS(changed(offsetof(Elf32_Ehdr, e_entry) + 3, 0), "entry point");
  EXPECT_CONTAINS(refusal(Assembler().end().elf(max_program_bytes)), "outside the 4 MiB");
  EXPECT_CONTAINS(refusal(Assembler().end().elf(0, PF_R)), "no code");
}

TEST(OwnProgram, ARunawayIsStopped) {
  const TemporaryFile file(Assembler().put(Op::jal).elf());
  const Request request =
      request_for("tuned", "aes-128-ecb", encrypt, {{"program", file.path}, {"cores", "1"}});
  EXPECT_CONTAINS(message_of<DeviceError>([&] { checked_cost(request, 2 << 20); }),
                  "pc 0x80000000: runaway kernel");
}

}  // namespace
}  // namespace aesbench::vortex
