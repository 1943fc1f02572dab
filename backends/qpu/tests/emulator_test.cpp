#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "qpu/emulator/machine.hpp"
#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {
namespace {

TEST(Assembly, MatchesVc4asmBothWays) {
  std::ifstream file(TEST_SOURCE_DIR "/tests/encodings.tsv");
  int vectors = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    const std::string text = line.substr(0, line.find('\t'));
    const std::uint64_t word = std::stoull(line.substr(text.size() + 1), nullptr, 16);
    EXPECT_EQ(assemble(text), Code{word}) << text;
    EXPECT_FALSE(disassemble(word).starts_with(".long")) << text;
    ++vectors;
  }
  EXPECT_GT(vectors, 170);
}

TEST(Assembly, AnyWordSurvivesTheRoundTrip) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t word = random();
    ASSERT_EQ(assemble(disassemble(word)), Code{word});
  }
}

TEST(Assembly, RefusesWhatHasNoEncoding) {
  for (const char* text :
       {"add r0, ra1, ra2", "add r0, rb1, 1", "add r0, r1, 16", "frob r0",
        "add ra0, r0, r0; v8min ra1, r0, r0", "add r0, r0, 1; ldtmu0", "add r0, rb1.8a, r0",
        "brr -, nowhere", "mov ra32, r0", "mov r0, r1 >> 1"}) {
    EXPECT_THROW(assemble(text), InputError) << text;
  }
}

TEST(Alu, VectorPathsAgreeWithTheDefinitions) {
  std::mt19937 random(2);
  for (unsigned trial = 0; trial < 1024; ++trial) {
    Lanes x, y;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      // Between them, the trials hold every pair of bytes.
      x[lane] = trial / 4 * 0x01010101;
      y[lane] = (trial % 4 * 64 + lane * 4) * 0x01010101 + 0x03020100;
    }
    for (int round = 0; round < 2; ++round) {
      const Vector a = to_vector(x), b = to_vector(y);
      for (int code = 12; code <= 22; ++code) {
        const auto op = static_cast<AddOp>(code);
        ASSERT_EQ(to_lanes(add_alu(op, a, b)), to_lanes(add_by_lane(op, a, b))) << code;
      }
      for (int code = 2; code <= 7; ++code) {
        const auto op = static_cast<MulOp>(code);
        ASSERT_EQ(to_lanes(mul_alu(op, a, b)), to_lanes(mul_by_lane(op, a, b))) << code;
      }
      std::ranges::generate(x, std::ref(random));
      std::ranges::generate(y, std::ref(random));
    }
  }
}

// In programs, '|' ends a line. The first uniforms are the addresses of the input, in which word i
// is 100 + i, and of the output.
const std::string ending = "|mov host_int, 1|nop; thrend|nop|nop";
const std::string start_store =
    "|ldi vw_setup, 0xc0000000|ldi vw_setup, 0x80904000|mov vw_addr, rb21";

struct Bench {
  Memory memory;
  Machine machine;
  BusAddress input = memory.allocate(4096), output = memory.allocate(4096);

  explicit Bench(const Parameters& parameters = {.runaway_clocks = 1e5})
      : machine(memory, parameters) {}

  Clock run(std::string text, unsigned qpus = 1) {
    std::ranges::replace(text, '|', '\n');
    const Code code = assemble("mov rb20, unif\nmov rb21, unif\nnop\n" + text);
    const BusAddress program = memory.allocate(8 * code.size()), uniforms = memory.allocate(64);
    std::ranges::copy(bytes_of(code), memory.bytes(program, 8 * code.size()).begin());
    for (unsigned i = 0; i < 1024; ++i) memory.region(input, "").words[i] = 100 + i;
    memory.region(uniforms, "").words[0] = input;
    memory.region(uniforms, "").words[1] = output;
    return machine.run(std::vector<Job>(qpus, {uniforms, program}));
  }
};

// What the program leaves in r0.
Lanes result(const std::string& text) {
  Bench bench;
  bench.run(text + "|ldi vw_setup, 0x1a00|mov vpm, r0" + start_store + "|mov -, vw_wait" + ending);
  Lanes values;
  std::copy_n(bench.memory.region(bench.output, "").words.begin(), lanes, values.begin());
  return values;
}

TEST(Emulator, ComputesScalars) {
  const std::pair<const char*, std::uint32_t> cases[] = {
      {"ldi r1, 0x00010000|clz r0, r1", 15},
      {"mov r1, -3|min r0, r1, 2", -3},
      {"ldi r1, 0x80ff0110|ldi r2, 0x80020220|av8subs r0, r1, r2", 0x00fd0000},
      {"ldi r1, 0x80808080|ldi r2, 0xfdfd00ff|v8muld r0, r1, r2", 0x7f7f0080},
      {"itof r1, 3|fmul r1, r1, 0.5|fadd r0, r1, 1.0", 0x40200000},
      {"ldi r1, 0x01000003|itof r1, r1|ftoi r0, r1", 0x01000002},
      {"ldi ra1, 0x8001ff02|nop|mov r0, ra1.16b", 0xffff8001},
      {"ldi ra1, 0x8001ff02|nop|mov r0, ra1.8b", 0xff},
      {"ldi ra1, 0x8001ff02|nop|mov r0, ra1.8dr", 0x80808080},
      {"ldi ra1, 0x00003e00|nop|fmax r0, ra1.16a, 1.0", 0x3fc00000},
      {"ldi ra1, 0x11223344|mov ra1.8c, 5|nop|mov r0, ra1", 0x11053344},
      {"ldi ra1, 0x11223344|mov ra1.8as, -1|nop|mov r0, ra1", 0x11223300},
      {"ldi r1, 0x7fffffff|add ra1.32s, r1, 1|nop|mov r0, ra1", 0x7fffffff},
      {"mov r1, 1.0|fmul r0.8888, r1, 0.25", 0x40404040},
      {"mov r0, 1|mov r1, 2|mov r0, r1; mov r1, r0|sub r0, r0, r1", 1},
      {"mov r0, 0|mov r1, -1|add.setf -, r1, 1|mov.ifc r0, 7", 7},
      {"mov r0, 0|mov.setf -, 0|add.ifz.setf r0, r0, 1|add.ifz r0, r0, 2", 1},
      {"mov r0, 0|brr -, on|add r0, r0, 1|add r0, r0, 1|add r0, r0, 1|mov r0, 9|on:", 3},
      {"brr ra2, sub|nop|nop|nop|brr -, on|add r0, r0, 1|nop|nop|sub:|bra -, ra2|mov r0, "
       "5|nop|nop|on:",
       6},
      {"mov unif_addr, rb20|nop|nop|mov -, unif|mov r0, unif", 101},
      {"mov r1, rb20|mov tmu0_s, r1|add tmu0_s, r1, 7|ldtmu0|mov r0, r4; ldtmu0|sub r0, r4, r0", 1},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(result(text)[9], expected) << text;
  }
}

TEST(Emulator, MovesLanes) {
  const std::pair<const char*, Lanes> cases[] = {
      {"mov r1, elem_num|nop|nop; mov r0, r1 >> 3",
       {13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}},
      {"mov ra1, elem_num|mov r5rep, 5|nop|nop; mov r0, ra1 << r5",
       {3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14}},
      {"mov r5quad, elem_num|mov r0, r5", {0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12}},
      {"ldi r0, [-2,-1,0,1,0,0,0,0,0,0,0,0,0,0,0,1]|add r0, r0, 2",
       {0, 1, 2, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3}},
      // Two rows of two words by DMA, read back as a column.
      {"ldi vw_setup, 0x1200|mov vpm, 0|ldi vr_setup, 0x83222800|"
       "mov vr_addr, rb20|mov -, vr_wait|ldi vr_setup, 0x101200|nop|nop|nop|mov r0, vpm",
       {100, 101, 116, 117}},
      // Bytes 16 to 31 of a row.
      {"ldi vw_setup, 0x1a01|mov vpm, elem_num|ldi vr_setup, 0x101805|nop|nop|nop|mov r0, vpm",
       {4, 0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 7, 0, 0, 0}},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(result(text), expected) << text;
}

std::string failure(const std::string& text, unsigned qpus = 1) {
  try {
    Bench().run(text, qpus);
  } catch (const DeviceError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Emulator, StopsOnHazards) {
  const std::string lookup = "mov tmu0_s, rb20|", wait = "|mov -, vw_wait";
  const std::pair<std::string, const char*> cases[] = {
      {"mov ra1, 1|mov r0, ra1", "pc 0x0020 (mov r0, ra1): reads a file register"},
      {"brr -, on|nop|nop|mov rb1, r0|nop|on:|mov r0, rb1", "reads a file register"},
      {"mov sfu_exp, r0", "not implemented: the SFU"},
      {"mov r1, 1|nop; mov r0, r1 >> 1", "rotation depends"},
      {"mov r5rep, 1|nop; mov r0, r1 << r5", "rotation depends"},
      {"nop; v8min r0, r1 >> 1, ra1 >> 1", "rotation mixes"},
      {lookup + "mov tmu0_s, rb20; ldtmu0", "more than one TMU"},
      {"mov r0, r1; mov r0, r2", "both ALUs write"},
      {"mov.setf -, 0|mov.ifz tmu0_s, rb20", "conditional write"},
      {"nop; fmul vpm.8asf, r0, r0", "byte pack"},
      {"mov vr_setup, r0; mov vpm, r0", "shares its instruction"},
      {lookup + "mov vpm, r0; ldtmu0", "shares its instruction"},
      {"mov unif_addr, rb20|nop|mov r0, unif", "too soon after unif_addr"},
      {"mov tmu_noswap, 1|nop|nop|" + lookup, "too soon after tmu_noswap"},
      {"brr -, 0|nop|brr -, 0|nop|nop|nop", "in a delay slot"},
      {"mov ra1, r0; thrend", "thrend writes"},
      {"thrend|nop|mov r0, rb14", "barred"},
      {"thrend|mov r0, unif|nop", "barred"},
      {lookup + lookup + lookup + lookup + lookup, "more than 4 lookups"},
      {"ldtmu1", "no lookup outstanding"},
      {lookup, "uncollected"},
      {"ldi vr_setup, 0x101a00", "VPM reads outstanding"},
      {"ldi vr_setup, 0x101a00|nop|nop|mov r0, vpm", "too soon after its setup"},
      {"mov r0, mutex", "holding the mutex"},
      {"srel -, 3", "semaphore above 0"},
      {"sacq -, 3", "deadlock"},
      {start_store + start_store, "before waiting"},
      {start_store, "store is unfinished"},
      {start_store + "|thrend|nop|nop", "without waiting"},
      {start_store + "|ldi vw_setup, 0x1a00|mov vpm, r0", "being stored"},
      {start_store + wait + "|mov tmu0_s, rb21", "has stored to"},
      {"ldi rb21, 0x1000" + start_store, "outside every allocation"},
      {"mov tmu0_s, elem_num", "outside every allocation"},
      {".long 0x1002082715820dc0", "both ports"},
      {".word 0x10020827159e7d80", "reads nothing"},
      {"mov.ifz r0, 1", "undefined"},
      {"thrsw", "not implemented"},
      {"bkpt", "breakpoint"},
      {"thrend|nop|nop", "time out"},
      {"on:|brr -, on|nop|nop|nop", "runaway"},
  };
  for (const auto& [text, reason] : cases) {
    const std::string message = failure(text + ending);
    EXPECT_NE(message.find(reason), std::string::npos) << text << ": " << message;
  }
}

TEST(Emulator, StopsALongLaunchThatNeverBranches) {
  EXPECT_NO_THROW(Bench({.runaway_clocks = 1000}).run("nop" + ending));
  EXPECT_THROW(Bench({.runaway_clocks = 20}).run("nop" + ending), DeviceError);
}

// With perfect caches, so that only what a case adds takes time.
Clock clocks_added(const std::string& text, unsigned qpus = 1) {
  const Parameters ideal{.l2_clocks = 0, .memory_clocks = 0};
  return Bench(ideal).run(text + ending, qpus) - Bench(ideal).run(ending, qpus);
}

TEST(Timing, FollowsTheParameters) {
  EXPECT_EQ(clocks_added("nop|nop|nop"), 3 * 4);
  EXPECT_EQ(clocks_added("mov tmu0_s, rb20|ldtmu0"), 36 + 4);
  // Two QPUs share a TMU, which takes 16 clocks for each.
  EXPECT_EQ(clocks_added("mov tmu0_s, rb20|ldtmu0", 12), 16 + 36 + 4);
  // 157 + 56 ns is 54 clocks.
  EXPECT_EQ(clocks_added(start_store + "|mov -, vw_wait"), 2 * 4 + 54 + 4);
  EXPECT_EQ(clocks_added("mov r0, mutex|nop|mov mutex, 0", 12), 12 * 3 * 4);
}

TEST(Timing, ALoopPastFourKibibytesKeepsMissing) {
  const auto misses = [](int instructions) {
    std::string text = "mov r0, 10|on:|sub.setf r0, r0, 1";
    for (int i = 5; i < instructions; ++i) text += "|nop";
    Bench bench;
    bench.run(text + "|brr.anynz -, on|nop|nop|nop" + ending);
    return bench.machine.counters().icache_misses;
  };
  EXPECT_EQ(misses(496), 63);
  EXPECT_GT(misses(640), 10 * 79);
}

}  // namespace
}  // namespace aesbench::qpu
