// Instructions as entries, and the manual's example of one.
#include <random>

#include "vortex/isa/extensions.hpp"
#include "vortex/tests/assembler.hpp"
#include "vortex/tests/burst_cases.hpp"

namespace aesbench::vortex {
namespace {

// As GNU as encodes `.insn r4 0x0b, 0, 1, x4, x1, x2, x3`.
constexpr uint32_t clmadd_high = 0x1a20820b;
constexpr uint32_t clmadd_low = 0x1820820b;

TEST(Extensions, ClmaddAddsAWordOfTheProduct) {
  EXPECT_EQ(disassemble(decode(clmadd_high), 0), "clmadd x4, x1, x2, x3, 1");
  std::mt19937 random(3);
  for (int trial = 0; trial < 50; ++trial) {
    const uint32_t a = random(), b = random(), sum = random();
    uint64_t product = 0;
    for (unsigned i = 0; i < 32; ++i) product ^= uint64_t{a} * (b & 1U << i);

    Assembler code;
    code.set(1, a).set(2, b).set(3, sum).set(5, test_layout.out);
    code.word(clmadd_low).store(4, 5).word(clmadd_high).store(4, 5, 4).end();
    const auto output = run(code, {.cores = 1, .isa = Isa::custom}).output;
    EXPECT_EQ(output[0], sum ^ static_cast<uint32_t>(product));
    EXPECT_EQ(output[1], sum ^ static_cast<uint32_t>(product >> 32));
  }
}

Cycle between_the_first_two(Assembler code, const Config& config) {
  std::vector<Cycle> issued;
  run(code.end(), config,
      [&](unsigned, unsigned, const Instruction&, Cycle now) { issued.push_back(now); });
  return issued[1] - issued[0];
}

TEST(Extensions, TakeTheLatencyThatIsSet) {
  for (const unsigned latency : {8, 13, 48}) {
    const Config slow_aes{.cores = 1, .aes_latency = latency};
    const Config slow_clmul{.cores = 1, .isa = Isa::custom, .clmul_latency = latency};
    EXPECT_EQ(between_the_first_two(Assembler().put("aes32esi", 1).put(Op::add, 2, 1), slow_aes),
              latency);
    EXPECT_EQ(between_the_first_two(Assembler().put("clmul", 1).put(Op::add, 2, 1), slow_clmul),
              latency);
    // It waits for its third register too.
    EXPECT_EQ(between_the_first_two(Assembler().put("clmul", 3).word(clmadd_low), slow_clmul),
              latency);
  }
}

TEST(Extensions, AnEntryThatCannotWorkIsNamed) {
  const auto refusal = [](uint32_t word, Format format, unsigned latency) {
    const Extension entry[] = {
        {"mine", word, format, only(Isa::custom), latency, [](Operands x) { return x.rs1; }}};
    return message_of<InputError>([&] { encodings_with(entry); });
  };
  EXPECT_EQ(refusal(0x0000002b, Format::registers, 4), "no error");
  EXPECT_EQ(refusal(0x00000033, Format::three_registers, 4),
            "the entry `mine` in backends/vortex/isa/extensions.cpp shares the word 0x00000033 "
            "with `add`");
  EXPECT_CONTAINS(refusal(0x0010002b, Format::registers, 4), "sets the bits 0x00100000");
  EXPECT_CONTAINS(refusal(0x0000002b, Format::registers, 49), "must be from 4 to 48");
}

TEST(Extensions, AnUnknownInstructionLeadsToTheRecipe) {
  const auto fault = [](uint32_t word) {
    return message_of<DeviceError>([&] { run(Assembler().word(word).end()); });
  };
  EXPECT_CONTAINS(fault(0xffffffff), "see \"Your own instruction\" in docs/vortex.md");
  EXPECT_CONTAINS(fault(clmadd_low),
                  "lacks `clmadd x4, x1, x2, x3, 0`; use --set vortex.isa=custom");
}

TEST(Extensions, ClmaddShortensGcm) {
  Samples samples({Mode::gcm, 256}, 1);
  samples.add(16384);
  const auto cycles = [&](const char* isa) {
    return cycles_of(
        checked_burst("tuned", samples, Direction::encrypt, {{"cores", "1"}, {"isa", isa}}));
  };
  EXPECT_LT(cycles("custom"), 0.95 * cycles("zbkc"));
}

}  // namespace
}  // namespace aesbench::vortex
