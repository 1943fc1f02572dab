// Threads, warps and cores, and each way in which a kernel is stopped.
#include "aesbench/error.hpp"
#include "vortex/tests/assembler.hpp"

namespace aesbench::vortex {
namespace {

using Words = std::vector<uint32_t>;

// x1 holds the thread's number in the device, and x2 the address of its word of output.
Assembler all_threads() {
  Assembler code;
  code.start_all().csr(1, VORTEX_THREAD_IN_DEVICE).put(Op::slli, 2, 1, 0, 2);
  return code.set(3, test_layout.out).put(Op::add, 2, 2, 3);
}

Words first_words(Assembler code, size_t count, const Config& config = {.cores = 1}) {
  Words output = run(code.end(), config).output;
  output.resize(count);
  return output;
}

std::string fault_of(Assembler code, const Config& config = {.cores = 1}) {
  return message_of<DeviceError>([&] { run(code.end(), config); });
}

TEST(Simt, ThreadsKnowWhereTheyAre) {
  const Config config{.cores = 2, .warps = 2, .threads = 3};
  const std::pair<uint32_t, Words> cases[] = {
      {0xcc0, {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2}},
      {0xcc1, {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5}},
      {0xcc2, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
      {0xcc3, {0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1}},
      {0xf14, {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3}},
      {0xcc5, {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}},
      {0xfc0, Words(12, 3)},
      {0xfc1, Words(12, 2)},
      {0xfc2, Words(12, 2)},
  };
  for (const auto& [number, expected] : cases) {
    EXPECT_EQ(first_words(all_threads().csr(4, number).store(4, 2), 12, config), expected)
        << number;
  }
}

TEST(Simt, CountersCountCyclesAndActiveThreads) {
  for (const auto& [number, difference] : {std::pair{0xc00, 12U}, std::pair{0xc02, 8U}}) {
    Assembler code = all_threads();
    code.csr(4, number).put(Op::addi).csr(5, number).put(Op::sub, 4, 5, 4).store(4, 2);
    EXPECT_EQ(first_words(code, 1, {.cores = 1, .warps = 1})[0], difference);
  }
}

TEST(Simt, TmcTakesACountAndThreadsKeepTheirRegisters) {
  Assembler code = all_threads();
  code.set(4, 7).set(5, 2).put(Op::tmc, 0, 5).set(4, 9).set(5, 100).put(Op::tmc, 0, 5).store(4, 2);
  EXPECT_EQ(first_words(code, 4), (Words{9, 9, 7, 7}));
}

TEST(Simt, NestedSplitsRunEachSideOnceAndMeetAgain) {
  Assembler code = all_threads();
  code.put(Op::andi, 4, 1, 0, 1).put(Op::andi, 5, 1, 0, 2);
  code.put(Op::split, 0, 4).put(Op::beq, 0, 4, 0, 24).put(Op::addi, 6, 6, 0, 1);
  code.put(Op::split, 0, 5).put(Op::beq, 0, 5, 0, 8).put(Op::addi, 6, 6, 0, 10).put(Op::join);
  code.put(Op::join).put(Op::split, 0, 0).put(Op::addi, 6, 6, 0, 100).put(Op::join).store(6, 2);
  EXPECT_EQ(first_words(code, 4), (Words{100, 101, 100, 111}));
}

TEST(Simt, ABarrierHoldsWarpsUntilAllHaveCome) {
  Assembler code = all_threads();
  code.csr(4, VORTEX_WARP_IN_CORE).set(5, VORTEX_STACK_TOP - 4).set(7, 4);
  // Warp 0 alone counts to 50 before it publishes the count.
  code.put(Op::bne, 0, 4, 0, 20).put(Op::addi, 8, 0, 0, 50).put(Op::addi, 6, 6, 0, 1);
  code.put(Op::bne, 0, 6, 8, -4).store(6, 5);
  code.put(Op::bar, 0, 0, 7).put(Op::lw, 6, 5).put(Op::bar, 0, 0, 7).store(6, 2);
  EXPECT_EQ(first_words(code, 16), Words(16, 50));
}

TEST(Faults, NameCoreWarpAndProgramCounter) {
  Assembler code = all_threads();
  code.csr(4, VORTEX_WARP_IN_DEVICE).set(5, 6).put(Op::bne, 0, 4, 5, 8).word(0xffffffff);
  EXPECT_CONTAINS(fault_of(code, {.cores = 2}),
                  "vortex core 1, warp 2, pc 0x8000003c: illegal instruction 0xffffffff");
}

TEST(Faults, IllegalInstructions) {
  EXPECT_CONTAINS(fault_of(Assembler().word(0x73)), "illegal instruction 0x00000073");
  EXPECT_CONTAINS(fault_of(Assembler().csr(1, 0x123)), "no CSR 0x123");
  EXPECT_CONTAINS(fault_of(Assembler().put(Op::csrrw, 0, 0, 0, VORTEX_CORE)), "read-only");
}

TEST(Faults, StrayAndMisalignedAccesses) {
  const auto load = [](uint32_t address) {
    return fault_of(Assembler().set(1, address).put(Op::lw, 2, 1));
  };
  const auto store = [](uint32_t address) {
    return fault_of(Assembler().set(1, address).store(0, 1));
  };
  for (const uint32_t address :
       {0U, test_layout.end, 0x7ffffff0U, 0x80001000U, 0xfeffbffcU, 0xff000000U}) {
    EXPECT_CONTAINS(load(address), "there is no memory at that address");
    EXPECT_CONTAINS(store(address), "there is no memory at that address");
  }
  for (const uint32_t address :
       {uint32_t{VORTEX_TABLES}, uint32_t{VORTEX_ARGUMENTS}, code_address}) {
    EXPECT_EQ(load(address), "no error");
    EXPECT_CONTAINS(store(address), "read-only");
  }
  EXPECT_EQ(store(test_layout.end - 4), "no error");
  EXPECT_EQ(store(0xfeffc000), "no error");
  EXPECT_CONTAINS(load(test_layout.in + 2),
                  "cannot load a 4-byte value at 0x00001002: the address is not a multiple of 4");
  EXPECT_CONTAINS(store(test_layout.in + 1), "cannot store a 4-byte value at 0x00001001");
  EXPECT_CONTAINS(fault_of(Assembler().put(Op::jalr)),
                  "pc 0x00000000: the warp reached an address that holds no code");
  EXPECT_CONTAINS(fault_of(Assembler().put(Op::jal, 0, 0, 0, 6)), "misaligned jump");
}

TEST(Faults, Divergence) {
  EXPECT_CONTAINS(fault_of(all_threads().put(Op::beq, 0, 1, 0, 8).put(Op::addi)),
                  "divergent branch");
  EXPECT_CONTAINS(fault_of(all_threads().put(Op::jalr, 0, 2)), "divergent branch");
  EXPECT_CONTAINS(fault_of(Assembler().put(Op::join)), "this join has no split");
  EXPECT_CONTAINS(fault_of(Assembler().put(Op::split).put(Op::jal, 0, 0, 0, -4)),
                  "a split lacks its join");
}

TEST(Faults, BarrierDeadlock) {
  EXPECT_CONTAINS(fault_of(all_threads().set(4, 5).put(Op::bar, 0, 0, 4)), "barrier deadlock");
  // Warp 0 leaves the others waiting.
  Assembler code = all_threads();
  code.csr(5, VORTEX_WARP_IN_CORE).set(4, 4).put(Op::beq, 0, 5, 0, 8).put(Op::bar, 0, 0, 4);
  EXPECT_CONTAINS(fault_of(code), "barrier deadlock");
}

TEST(Faults, RunawayKernels) {
  const Config config{.cores = 2, .watchdog = 5000};
  EXPECT_CONTAINS(fault_of(all_threads().put(Op::jal), config), "runaway kernel");
  EXPECT_CONTAINS(fault_of(all_threads().store(0, 2).put(Op::jal, 0, 0, 0, -4), config),
                  "runaway kernel");
  EXPECT_CONTAINS(fault_of(all_threads().put(Op::jal, 0, 0, 0, -40), config), "which is running");
}

}  // namespace
}  // namespace aesbench::vortex
