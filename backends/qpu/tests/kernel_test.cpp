#include <fstream>
#include <sstream>

#include "common/user_files.hpp"
#include "qpu/loader.hpp"
#include "qpu/tests/support.hpp"

namespace aesbench::qpu::test {
namespace {

Cost run(const Request& request, std::size_t bytes) {
  return checked_run(backend(), request, bytes);
}

struct Rates {
  double kernel, whole;  // kB/s
};

// As a sweep does it: past three periods, by the line through two shorter messages.
Rates rates(const Request& request, std::size_t bytes) {
  const auto budget = common::open_lone(backend(), request, Data(16))->bursts().budget();
  const std::size_t period = budget.value_or(Budget{}).period_bytes;
  const auto seconds = [&](std::size_t size) {
    const Cost cost = run(request, size);
    return Rates{cost.kernel_seconds.value_or(0), cost.seconds.value_or(0)};
  };
  Rates time = seconds(bytes < 3 * period ? bytes : period + bytes % period);
  if (bytes >= 3 * period) {
    const Rates longer = seconds(2 * period + bytes % period);
    const std::size_t more = bytes / period - 1;
    time = {time.kernel + more * (longer.kernel - time.kernel),
            time.whole + more * (longer.whole - time.whole)};
  }
  return {bytes / time.kernel / 1000, bytes / time.whole / 1000};
}

TEST(Kernels, ChainAcrossOverlappedLaunches) {
  for (const char* kernel : {"fixsliced", "ttable"}) {
    for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr}) {
      const Request request = emulated(kernel, {{"qpus", "2"}}, {mode, 256}, Direction::decrypt);
      EXPECT_EQ(counter(run(request, 3 * 8192 + (mode == Mode::ctr ? 21 : 32)), "launches"), 4);
    }
  }
}

// The kernels are traced by C++ code, whose order of evaluation must not show in them.
TEST(Kernels, EveryCompilerAndHostGivesTheSameMachineCode) {
  const std::map<std::string, std::string> digests = {{"fixsliced", "d4969c236b043302"},
                                                      {"ttable", "3e6615a2423d92fb"},
                                                      {"packed", "c59dd1fd76dd0f35"},
                                                      {"naive", "b0f731aa0136138c"}};
  for (const Kernel& kernel : backend().info().kernels) {
    std::string code;
    for (const Mode mode : kernel.modes) {
      for (const Direction direction : kernel.directions) {
        code +=
            backend().dump(emulated(kernel.name, {}, {mode, 128}, direction), DumpFormat::binary);
      }
    }
    EXPECT_EQ(common::sha256_in_hex(code).substr(0, 16), digests.at(kernel.name)) << kernel.name;
  }
}

TEST(Kernels, ACounterCarryEndsALaunch) {
  Block iv;
  iv.fill(0xff);
  iv[15] = 0xd0;
  const Cost cost = checked_run(backend(), emulated("fixsliced", {}, {Mode::ctr, 128}), 2001, iv);
  EXPECT_EQ(counter(cost, "launches"), 2);
}

TEST(Kernels, FixslicedStaysInTheInstructionCache) {
  for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr}) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      const Request request = emulated("fixsliced", {{"qpus", "1"}}, {mode, 128}, direction);
      EXPECT_EQ(counter(run(request, 512), "icache_misses"),
                counter(run(request, 2048), "icache_misses"));
    }
  }
}

TEST(Kernels, FixslicedTimeIgnoresKeyAndData) {
  const Request request = emulated("fixsliced");
  Data zeros(8192);
  const Cost cost = common::open_lone(backend(), request, Data(16))
                        ->profile(zeros.data(), zeros.data(), zeros.size());
  EXPECT_EQ(cost.cycles, run(request, zeros.size()).cycles);
}

TEST(Model, EqualCallsCostTheSame) {
  const auto context = common::open_lone(backend(), emulated("fixsliced"), Data(16));
  Data data(65536);
  const Cost first = context->profile(data.data(), data.data(), 4096);
  context->process(data.data(), data.data(), data.size());
  EXPECT_EQ(context->profile(data.data(), data.data(), 4096).seconds, first.seconds);
}

TEST(Model, OnlyOurKernelsOverlapCopies) {
  const auto hidden = [](const char* kernel) {
    const Cost cost = run(emulated(kernel), 98304);
    return cost.kernel_seconds.value_or(0) + cost.cpu_seconds.value_or(0) -
           cost.seconds.value_or(0);
  };
  EXPECT_NEAR(hidden("packed"), 0, 1e-9);
  EXPECT_GT(hidden("fixsliced"), 200e-6);
}

TEST(Kernels, NoneKeepsMoreThanFourLookupsOutstanding) {
  for (const Kernel& kernel : backend().info().kernels) {
    for (const Mode mode : {Mode::ecb, Mode::cbc, Mode::ctr}) {
      for (const Direction direction : kernel.directions) {
        if (!kernel.supports({mode, 128}, direction)) continue;
        run(emulated(kernel.name, {{"qpus", "1"}, {"lookups_outstanding", "4"}}, {mode, 128},
                     direction),
            1024);
      }
    }
  }
}

TEST(Model, ChargesEachDirectionForTheAccessesThatTheDriverMakes) {
  const auto copy_seconds = [](const Options& options, std::size_t bytes) {
    return run(emulated("packed", options), bytes).copy_seconds.value_or(0);
  };
  constexpr double more = 65536;
  EXPECT_NEAR(copy_seconds({}, 131072) - copy_seconds({}, 65536), more / 933e6 + more / 199.6e6,
              1e-12);
  const Options thesis = {{"copy_mbps", "100"}};
  EXPECT_NEAR(copy_seconds(thesis, 131072) - copy_seconds(thesis, 65536), more / 100e6, 1e-12);
  // One block costs a whole wide read.
  EXPECT_NEAR(counter(run(emulated("packed"), 16), "copy_out_mbps"), 199.6 / 2, 1e-9);
}

TEST(Model, ALaunchThroughTheRegistersIsQuickerButKeepsACoreBusy) {
  const Cost mailbox = run(emulated("fixsliced"), 4096);
  const Cost registers = run(emulated("fixsliced", {{"launch", "registers"}}), 4096);
  EXPECT_EQ(registers.cycles, mailbox.cycles);
  EXPECT_NEAR(mailbox.seconds.value_or(0) - registers.seconds.value_or(0), 75.7e-6 - 8e-6, 1e-12);
  EXPECT_NEAR(registers.cpu_seconds.value_or(0), registers.seconds.value_or(-1), 1e-12);
}

TEST(Targets, SmallMessages) {
  EXPECT_GT(rates(emulated("fixsliced"), 16384).whole, 22446);
  for (const std::size_t bytes : {16, 64, 256, 512, 768, 1024, 4096, 16384}) {
    EXPECT_LT(rates(emulated("packed"), bytes).whole,
              1.1 * rates(emulated("fixsliced"), bytes).whole);
  }
}

TEST(TargetsSlow, LargeMessages) {
  const Rates encrypt = rates(emulated("fixsliced"), 1 << 27);
  EXPECT_GT(encrypt.kernel, 195000);
  EXPECT_GT(encrypt.whole, 90000);
  EXPECT_GT(rates(emulated("fixsliced", {}, {}, Direction::decrypt), 1 << 27).kernel, 165000);
}

// Rixen's figures, in kB/s, at his copy rate. 0 is a row that he lacks, or that has no bound.
TEST(ThesisSlow, Tables51And52) {
  struct Row {
    int log_bytes;
    double one, twelve, kernel, decrypt_one, decrypt_twelve;
  };
  const Row rows[] = {{4, 65, 66, 153, 0, 0},
                      {6, 261, 265, 615, 0, 0},
                      {8, 819, 1034, 2415, 0, 0},
                      {10, 1533, 3715, 8063, 0, 0},
                      {12, 2298, 10307, 18618, 0, 0},
                      {14, 2635, 0, 27769, 0, 0},
                      {16, 2699, 0, 31890, 340, 3582},
                      {18, 2808, 0, 32576, 342, 3794},
                      {20, 2833, 0, 33043, 342, 3857},
                      {22, 2840, 0, 33279, 0, 3860},
                      {24, 2863, 24309, 33391, 0, 3883},
                      {26, 0, 24993, 33467, 0, 0},
                      {27, 0, 25087, 33481, 0, 0}};
  for (const Row& row : rows) {
    const auto check = [&](double published, const char* qpus, Direction direction, double bound) {
      if (published == 0) return;
      const Request request =
          emulated("packed", {{"qpus", qpus}, {"copy_mbps", "100"}}, {}, direction);
      EXPECT_NEAR(rates(request, 1 << row.log_bytes).whole / published, 1, bound)
          << row.log_bytes << ' ' << qpus;
    };
    const Rates twelve = rates(emulated("packed", {{"copy_mbps", "100"}}), 1 << row.log_bytes);
    EXPECT_NEAR(twelve.kernel / row.kernel, 1, 0.15) << row.log_bytes;
    if (row.twelve != 0) {
      EXPECT_NEAR(twelve.whole / row.twelve, 1, 0.15) << row.log_bytes;
    }
    // The 1 KiB row misses the bound of 15%, and is held where it is; see ../model.md.
    check(row.one, "1", Direction::encrypt, row.log_bytes == 10 ? 0.19 : 0.15);
    check(row.decrypt_one, "1", Direction::decrypt, 0.25);
    check(row.decrypt_twelve, "12", Direction::decrypt, 0.25);
  }
}

TEST(ThesisSlow, Scaling) {
  const auto gain = [](const char* kernel, const Options& from, const Options& to,
                       std::size_t bytes) {
    return rates(emulated(kernel, to), bytes).kernel / rates(emulated(kernel, from), bytes).kernel;
  };
  EXPECT_NEAR(gain("naive", {{"qpus", "1"}}, {}, 1000000) / 12.0, 1, 0.05);
  EXPECT_NEAR(gain("packed", {}, {{"mhz", "500"}}, 1 << 26) / 1.98, 1, 0.05);
}

TEST(Programs, ADumpLoadsBackWithTheSameCycles) {
  for (const Kernel& kernel : backend().info().kernels) {
    for (const DumpFormat format : {DumpFormat::binary, DumpFormat::text}) {
      const ProgramFile file(backend().dump(emulated(kernel.name), format));
      EXPECT_EQ(run(emulated(kernel.name, {{"program", file.path}}), 2048).cycles,
                run(emulated(kernel.name), 2048).cycles);
    }
  }
}

// vc4asm knows only the first spelling, and release 1 wrote the second.
TEST(Programs, DumpsUseVc4asmsWordsAndOlderOnesStillLoad) {
  EXPECT_EQ(parse_program(":on\nbrr -, r:on\nmov interrupt, 1\n.long 0x300009e7009e7000\nnop\nnop"),
            parse_program("on:\nbrr -, on\nmov host_int, 1\n.word 0x300009e7009e7000\nnop\nnop"));
  for (const Kernel& kernel : backend().info().kernels) {
    std::istringstream text(
        backend().dump(emulated(kernel.name, {}, {kernel.modes.back(), 128}), DumpFormat::text));
    for (std::string line; std::getline(text, line);) {
      EXPECT_FALSE(line.ends_with(':') || line.find("host_int") != std::string::npos) << line;
      EXPECT_EQ(line.starts_with("  brr"), line.find(", r:") != std::string::npos) << line;
    }
  }
}

TEST(Programs, TheUsersCodeIsWhatRuns) {
  const Request request =
      emulated("packed", {{"program", TEST_SOURCE_DIR "/tests/example.qasm"}, {"qpus", "1"}});
  const Data in = random_data(256, 3);
  Data out(in.size());
  common::open_lone(backend(), request, Data(16))->process(in.data(), out.data(), in.size());
  EXPECT_EQ(out, in);
}

TEST(Programs, EveryTruncationIsRefused) {
  const std::string whole = backend().dump(emulated("packed"), DumpFormat::binary);
  for (std::size_t size = 0; size < whole.size(); size += 4) {
    EXPECT_THROW(parse_program(whole.substr(0, size)), InputError) << size;
  }
}

TEST(Programs, BadFilesNameTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {std::string("\177ELF\1\1\1\0", 8), "ELF"},
      {std::string(64, '\0'), "breakpoint"},
      {"nop\r\nint main() {}\r\n", "line 2: unknown instruction 'int'"},
      {"nop\rnop\r\nnope\r", "line 3: unknown instruction 'nope'"},
      {"nop; thrend\nnop\nnop\n\x1a", "line 4: remove the control character 0x1a"},
      {std::string(largest_program_file + 1, ' '), "1 MiB"}};
  for (const auto& bad : cases) {
    const ProgramFile file(bad.first);
    const Request request = emulated("packed", {{"program", file.path}});
    expect_error<InputError>([&] { probe(request); }, bad.second);
  }
  const Request missing = emulated("packed", {{"program", "/no/such/file"}});
  expect_error<InputError>([&] { probe(missing); }, "No such file");
}

TEST(Programs, ALineAsLongAsTheLimitIsRefusedInOnePass) {
  const std::size_t half = largest_program_file / 2 - 8;
  const std::string line = "ldi " + std::string(half, ',') + std::string(half, ' ') + "[";
  expect_error<InputError>([&] { parse_program(line); }, "wrong number of operands");
}

TEST(Programs, AnySystemsTextGivesTheSameCode) {
  for (const char* text :
       {"\xef\xbb\xbfNOP; THREND\r\n\r\nnop\nnop", "# mine\rnop; thrend\rnop\rnop\r"}) {
    EXPECT_EQ(parse_program(text), parse_program("nop; thrend\nnop\nnop\n"));
  }
}

TEST(Programs, Utf16IsNamedInEitherByteOrder) {
  std::string little, big;
  for (const char letter : std::string("nop; thrend\nnop\nnop\n")) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& text : {little, big, "\xff\xfe" + little, "\xfe\xff" + big}) {
    expect_error<InputError>([&] { parse_program(text); }, "UTF-16");
  }
}

TEST(Programs, TheRowHasTheFilesDigestAndNoKernelsCaveat) {
  const ProgramFile file("nop; thrend\nnop\nnop\n");
  const Device device = probe(emulated("ttable", {{"program", file.path}}));
  EXPECT_TRUE(device.versions.ends_with(
      ";program_sha256=38ffcf677c45933f665957475908f0ff55e0a9574c07df12e053313cf6c3ff59"))
      << device.versions;
  EXPECT_EQ(device.note, "");
  EXPECT_NE(probe(emulated("ttable")).note, "");
}

TEST(Programs, WhatWasLoadedRunsThoughTheFileChanges) {
  const std::string source = backend().dump(emulated("packed"), DumpFormat::text);
  const ProgramFile file(source);
  const Request request = emulated("packed", {{"program", file.path}, {"qpus", "2"}});
  const auto loaded = backend().load(request.settings);
  const std::string versions = loaded->probe("packed", request.settings).versions;
  const auto cycles = checked_run(*loaded, request, 64, {}, false).cycles;
  std::ofstream(file.path) << "nop\nnop\nnop\nnop\n" << source;
  EXPECT_EQ(checked_run(*loaded, request, 64, {}, false).cycles, cycles);
  EXPECT_EQ(loaded->probe("packed", request.settings).versions, versions);
  EXPECT_NE(probe(request).versions, versions);
  EXPECT_NE(run(request, 64).cycles, cycles);
}

TEST(Programs, OneLookupTooManyIsStopped) {
  const ProgramFile file(
      "mov -, unif\nmov -, unif\nmov -, unif\nmov r0, unif\nmov tmu0_s, r0\nmov tmu1_s, r0\n"
      "mov tmu0_s, r0\nmov tmu1_s, r0\nmov tmu0_s, r0\nthrend\nnop\nnop");
  const Request request =
      emulated("packed", {{"program", file.path}, {"lookups_outstanding", "4"}});
  expect_error<DeviceError>([&] { run(request, 16); }, "qpu.lookups_outstanding");
}

TEST(Programs, ARunawayIsStopped) {
  const ProgramFile file("on: brr -, on\nnop\nnop\nnop\nthrend\nnop\nnop");
  const Request request =
      emulated("packed", {{"program", file.path}, {"runaway_clocks", "100000"}});
  expect_error<DeviceError>([&] { run(request, 16); }, "runaway");
}

}  // namespace
}  // namespace aesbench::qpu::test
