// The model against what the authors' RTL does under Verilator, with a DRAM latency of 24.
#include <fmt/format.h>

#include <cmath>

#include "vortex/tests/assembler.hpp"

namespace aesbench::vortex {
namespace {

constexpr Config test_bench = {.cores = 1, .dram_latency = 24};

// x5 holds zero, and x6 an address for each thread.
enum Addresses : uint8_t { none, own_stack, one_word, four_banks, one_line };

Assembler prepared(Addresses addresses) {
  Assembler code;
  code.start_all().csr(7, addresses == own_stack ? VORTEX_THREAD_IN_CORE : VORTEX_THREAD_IN_WARP);
  code.set(6, addresses == own_stack ? VORTEX_STACK_TOP - 4 : test_layout.in);
  code.set(8, addresses == own_stack    ? -1024
              : addresses == four_banks ? 64
              : addresses == one_line   ? 4
                                        : 0);
  return code.put(Op::mul, 7, 7, 8).put(Op::add, 6, 6, 7).set(9, 4);
}

void expect_close(const std::string& name, double model, double rtl) {
  fmt::print("{:48} RTL {:3} model {:.1f}\n", name, rtl, model);
  EXPECT_LE(std::abs(model - rtl), std::max(1.0, rtl / 10)) << name;
}

// Fetch alone spaces instructions by 6, so the pair first queues up behind a division.
double latency(Mnemonic op, Addresses addresses, bool cached = true) {
  Assembler code = prepared(addresses);
  const bool load = op->op == Op::lw;
  if (load && cached) code.put(Op::lw, 10, 6).put(Op::add, 10, 10, 10);
  while (code.pc() % line_bytes != 0) code.put(Op::addi);
  code.put(Op::divu, 11, 6, 9);
  code.put(op, 11, load ? 6 : 5).put(Op::sltu, 12, 11, 11).end();
  Config config = test_bench;
  config.warps = 1;
  Cycle previous = 0;
  Cycle distance = 0;
  run(code, config, [&](unsigned, unsigned, const Instruction& instruction, Cycle now) {
    if (instruction.op == Op::sltu) distance = now - previous;
    previous = now;
  });
  return static_cast<double>(distance);
}

TEST(Timing, LatenciesMatchTheRtl) {
  expect_close("latency: ALU", latency(Op::add, none), 4);
  expect_close("latency: SHA-256", latency("sha256sig0", none), 4);
  expect_close("latency: rori", latency("rori", none), 4);
  expect_close("latency: AES", latency("aes32esmi", none), 5);
  expect_close("latency: multiply", latency(Op::mul, none), 8);
  expect_close("latency: divide", latency(Op::div, none), 38);
  expect_close("latency: shared memory", latency(Op::lw, own_stack), 8);
  expect_close("latency: hit", latency(Op::lw, one_word), 11);
  expect_close("latency: hit, four words of a line", latency(Op::lw, one_line), 14);
  expect_close("latency: miss", latency(Op::lw, one_word, false), 42);
}

struct Steady {
  const char* name;
  Mnemonic op;
  bool dependent;
  Addresses addresses;
  double one_warp;
  double four_warps;  // 0 where it was not measured
};

// Over the second of two passes, when the instruction cache is warm.
double steady_cycles(const Steady& steady, unsigned warps) {
  constexpr unsigned length = 600;
  constexpr unsigned margin = 60;
  Assembler code = prepared(steady.addresses);
  code.set(4, 2).set(3, 1);
  const uint32_t top = code.pc();
  for (unsigned i = 0; i < length; ++i) {
    const uint32_t rd = steady.dependent ? 10 : 10 + i % 16;
    switch (steady.op->unit) {
      case Unit::load:
        code.put(steady.op, rd, 6);
        break;
      case Unit::store:
        code.store(5, 6);
        break;
      case Unit::branch:
        code.put(steady.op, 0, 0, 0, steady.op->op == Op::jal ? 4 : 8);
        break;
      case Unit::simt:
        code.put(steady.op, 0, 9);
        if (steady.op->op == Op::split) code.put(Op::join);
        break;
      default:
        code.put(steady.op, rd, steady.dependent ? rd : 5);
    }
  }
  code.put(Op::sub, 4, 4, 3).put(Op::beq, 0, 4, 0, 8);
  code.put(Op::jal, 0, 0, 0, top - code.pc()).end();

  Config config = test_bench;
  config.warps = warps;
  std::vector<Cycle> issues;
  bool warm = false;
  run(code, config, [&](unsigned, unsigned warp, const Instruction& instruction, Cycle now) {
    if (warp != 0) return;
    if (warm && instruction.op == steady.op->op) issues.push_back(now);
    warm |= instruction.op == Op::sub;
  });
  return static_cast<double>(issues.at(length - margin) - issues.at(margin)) /
         (length - 2 * margin);
}

TEST(Timing, SteadyRatesMatchTheRtl) {
  const Steady runs[] = {
      {"ALU", Op::add, false, none, 6, 6},
      {"ALU, dependent", Op::add, true, none, 6, 6},
      {"AES", "aes32esmi", false, none, 6, 6},
      {"AES, dependent", "aes32esmi", true, none, 6, 6},
      {"SHA-256, dependent", "sha256sum1", true, none, 6, 6},
      {"rori, dependent", "rori", true, none, 6, 6},
      {"multiply", Op::mul, false, none, 6, 6},
      {"branch not taken", Op::bne, false, none, 9, 9},
      {"jump", Op::jal, false, none, 9, 9},
      {"tmc", Op::tmc, false, none, 9, 0},
      {"split and join", Op::split, false, none, 15, 0},
      {"multiply, dependent", Op::mul, true, none, 8, 9},
      {"divide, dependent", Op::div, true, none, 38, 136},
      {"shared load", Op::lw, false, own_stack, 6, 6},
      {"shared load, dependent", Op::lw, true, own_stack, 8, 9},
      {"load of one word", Op::lw, false, one_word, 6, 6},
      {"load of one word, dependent", Op::lw, true, one_word, 11, 12},
      {"load from four banks", Op::lw, false, four_banks, 6, 6},
      {"load from four banks, dependent", Op::lw, true, four_banks, 11, 12},
      {"load from one line", Op::lw, false, one_line, 6, 16},
      {"load from one line, dependent", Op::lw, true, one_line, 14, 21},
      {"shared store", Op::sw, false, own_stack, 6, 6},
      {"store to four banks", Op::sw, false, four_banks, 6, 17},
  };
  for (const Steady& steady : runs) {
    expect_close(fmt::format("1 warp: {}", steady.name), steady_cycles(steady, 1), steady.one_warp);
    if (steady.four_warps == 0) continue;
    expect_close(fmt::format("4 warps: {}", steady.name), steady_cycles(steady, 4),
                 steady.four_warps);
  }
}

Statistics load_twice(uint32_t distance, unsigned dcache_bytes) {
  Assembler code;
  code.set(6, VORTEX_TABLES).set(7, VORTEX_TABLES + distance);
  for (int i = 0; i < 2; ++i) code.put(Op::lw, 10, 6).put(Op::lw, 10, 7);
  return run(code.end(), {.cores = 1, .dcache_bytes = dcache_bytes}).statistics;
}

TEST(Timing, TheDataCacheIsDirectMapped) {
  EXPECT_EQ(load_twice(4, 4096).dcache_misses, 1U);
  EXPECT_EQ(load_twice(4096, 8192).dcache_misses, 2U);
  EXPECT_EQ(load_twice(4096, 4096).dcache_misses, 4U);
}

TEST(Timing, EachStoreGoesToDramAndAllocatesNothing) {
  const Statistics statistics =
      run(prepared(one_line).store(5, 6).put(Op::lw, 10, 6).end(), {.cores = 1, .warps = 1})
          .statistics;
  EXPECT_EQ(statistics.dram_writes, 4U);
  EXPECT_EQ(statistics.dcache_misses, 4U);
  // The four misses share one fill.
  EXPECT_EQ(statistics.dram_reads, statistics.icache_misses + 1);
}

TEST(Timing, CoresShareOneDramPort) {
  Assembler code = prepared(four_banks);
  for (int i = 0; i < 200; ++i) code.store(5, 6);
  const Statistics statistics = run(code.end(), {.cores = 8}).statistics;
  EXPECT_EQ(statistics.dram_writes, 8U * 16 * 200);
  EXPECT_NEAR(static_cast<double>(statistics.cycles), 8 * 200 * 17.07, 800);
}

// 16 cores' stores would fill four ports. Each takes a line's time, and every 16th cycle is lost.
TEST(Timing, StoresGoAtTheBandwidthThatIsSet) {
  Assembler code = prepared(four_banks);
  for (int i = 0; i < 200; ++i) code.store(5, 6);
  code.end();
  for (const unsigned bandwidth : {16, 40, 64, 96, 128}) {
    const Statistics statistics = run(code, {.dram_bandwidth = bandwidth}).statistics;
    const auto requests = static_cast<double>(statistics.dram_writes + statistics.dram_reads);
    const double expected = requests * 64 / bandwidth * 16 / 15;
    EXPECT_NEAR(static_cast<double>(statistics.cycles) / expected, 1, 0.03) << bandwidth;
  }
}

// Every load misses, so the reads in flight bind: 16 for each 64 bytes a cycle.
TEST(Timing, AWiderPortHasMoreReadsInFlight) {
  Assembler code = prepared(four_banks);
  for (uint32_t i = 0; i < 200; ++i) code.put(Op::lw, 10 + i % 16, 6, 0, i % 8 * 256);
  code.end();
  for (const unsigned bandwidth : {64, 128}) {
    const Statistics statistics =
        run(code, {.cores = 64, .warps = 1, .dcache_bytes = 256, .dram_bandwidth = bandwidth})
            .statistics;
    const double expected = static_cast<double>(statistics.dram_reads) * 60 / (bandwidth / 4.0);
    EXPECT_NEAR(static_cast<double>(statistics.cycles) / expected, 1, 0.05) << bandwidth;
  }
}

TEST(Timing, EveryCycleIsAnIssueOrAStall) {
  const Statistics s =
      run(prepared(one_line).put(Op::lw, 10, 6).put(Op::div, 11, 10, 9).put(Op::add, 11, 11).end())
          .statistics;
  EXPECT_GT(s.stall_scoreboard, 0U);
  EXPECT_GT(s.stall_unit, 0U);
  EXPECT_EQ(
      s.warp_instructions + s.stall_fetch + s.stall_scoreboard + s.stall_load_store + s.stall_unit,
      s.cycles);
}

}  // namespace
}  // namespace aesbench::vortex
