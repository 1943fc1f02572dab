// One thread's instructions, against the assemblers' and QEMU's answers.
#include <fmt/format.h>

#include <cstdio>
#include <random>
#include <sstream>

#include "vortex/tests/assembler.hpp"

namespace aesbench::vortex {
namespace {

TEST(Isa, CryptoVectorsDecodeAndCompute) {
  std::ifstream file(TEST_SOURCE_DIR "/tests/riscv-crypto-vectors.tsv");
  std::string line;
  std::getline(file, line);
  int cases = 0;
  for (; std::getline(file, line); ++cases) {
    std::istringstream columns(line);
    std::string text;
    std::getline(columns, text, '\t');
    const auto next_word = [&columns] {
      std::string column;
      columns >> column;
      return column == "-" ? 0 : static_cast<uint32_t>(std::stoul(column, nullptr, 16));
    };
    const Instruction instruction = decode(next_word());
    EXPECT_EQ(disassemble(instruction, 0), text);
    Assembler code;
    code.set(instruction.rs1, next_word());
    code.set(instruction.rs2, next_word()).word(instruction.word);
    const uint32_t base = instruction.rd == 1 ? 2 : 1;
    code.set(base, test_layout.out).store(instruction.rd, base).end();
    EXPECT_EQ(run(code).output[0], next_word()) << text;
  }
  EXPECT_EQ(cases, 121);
}

TEST(Isa, DisassemblesEachFormat) {
  const std::pair<uint32_t, const char*> cases[] = {
      {0xfe010113, "addi x2, x2, -32"},
      {0x00912a23, "sw x9, 20(x2)"},
      {0x00c42783, "lw x15, 12(x8)"},
      {0xf9e79ee3, "bne x15, x30, 0x80000f9c"},
      {0x695000ef, "jal x1, 0x80001e94"},
      {0xff000137, "lui x2, 0xff000"},
      {0xfc102573, "csrrs x10, 0xfc1, x0"},
      {0x3402d573, "csrrwi x10, 0x340, 5"},
      {0x0005006b, "tmc x10"},
      {0x00b5106b, "wspawn x10, x11"},
      {0x0005206b, "split x10"},
      {0x0000306b, "join"},
      {0x00b5406b, "bar x10, x11"},
      {0x00000073, ".word 0x00000073"},       // ecall
      {0x36ee8033, "aes32esmi x29, x14, 0"},  // the paper's draft
      {0x36ee80b3, ".word 0x36ee80b3"},       // the same with a destination
      {0x02051513, ".word 0x02051513"},       // a shift by 32
  };
  for (const auto& [word, text] : cases) EXPECT_EQ(disassemble(decode(word), 0x80001000), text);
}

// x31 points at the middle of 4 KiB of memory, which ends with a log of the results.
constexpr uint32_t memory_bytes = 4096;
constexpr uint32_t logged_results = 800;

Assembler random_program(unsigned seed) {
  std::mt19937 random(seed);
  const auto any = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
  const auto value = [&] {
    constexpr uint32_t edges[] = {0, 1, 31, 32, 0x7fffffff, 0x80000000, 0xffffffff};
    return any(2) == 0 ? edges[any(std::size(edges))] : static_cast<uint32_t>(random());
  };
  Assembler code;
  for (uint32_t number = 1; number < 31; ++number) code.set(number, value());
  for (uint32_t logged = 0; logged < logged_results;) {
    const Encoding& encoding = encodings()[any(encodings().size())];
    if ((encoding.sets & only(Isa::zbkc)) == 0) continue;  // QEMU lacks them
    const Mnemonic op = encoding;
    const uint32_t rd = any(31);
    const uint32_t rs1 = any(31);
    const uint32_t rs2 = any(31);
    const uint32_t width = 1U << (encoding.word >> 12 & 3);
    const uint32_t offset = any(64) / width * width - 2048;
    if (any(2) == 0) code.set(rs1, value());
    if (any(4) == 0) code.set(rs2, value());
    switch (encoding.format) {
      case Format::registers:
      case Format::aes:
        code.put(op, rd, rs1, rs2, encoding.format == Format::aes ? any(4) : 0);
        break;
      case Format::immediate:
        code.put(op, rd, rs1, 0, value());
        break;
      case Format::shift:
      case Format::unary:
        code.put(op, rd, rs1, 0, encoding.format == Format::shift ? any(32) : 0);
        break;
      case Format::upper:
        code.put(op, rd, 0, 0, value());
        break;
      case Format::store:
        code.put(op, 0, 31, rs2, offset);
        break;
      case Format::branch:
        code.put(op, 0, rs1, rs2, 8).put(Op::xori, rd, rd, 0, 1);
        break;
      case Format::jump:
        code.put(op, rd, 0, 0, 8).word(0);
        break;
      case Format::load:
        if (op->op == Op::jalr) {
          code.put(Op::auipc, 30).put(op, rd, 30, 0, 12 + any(2)).word(0);
        } else {
          code.put(op, rd, 31, 0, offset);
        }
        break;
      case Format::fence:
        code.put(op, 0, 0, 0, 0xff);
        break;
      default:
        continue;  // QEMU lacks Vortex's CSRs and SIMT instructions
    }
    code.store(rd, 31, 2048 - 4 * ++logged);
  }
  return code;
}

Assembler with_memory_at(uint32_t address, const Assembler& body) {
  Assembler code;
  code.set(31, address + 2048);
  code.words.insert(code.words.end(), body.words.begin(), body.words.end());
  return code;
}

std::vector<uint32_t> memory_after_qemu(const Assembler& body) {
  constexpr uint32_t ecall = 0x73;
  constexpr uint32_t address = code_address + 0x10000;
  Assembler code = with_memory_at(address, body);
  code.set(10, STDOUT_FILENO).set(11, address).set(12, memory_bytes).set(17, 64).word(ecall);
  code.set(10, 0).set(17, 93).word(ecall);
  const TemporaryFile file(code.elf(0x20000, PF_R | PF_W | PF_X));
  const std::string command = fmt::format(
      "qemu-riscv32 -cpu rv32,zkne=true,zknd=true,zknh=true,zbkb=true,zbkc=true '{}'", file.path);
  std::vector<uint32_t> memory(memory_bytes / 4);
  FILE* output = popen(command.c_str(), "r");
  memory.resize(std::fread(memory.data(), 4, memory.size(), output));
  EXPECT_EQ(pclose(output), 0) << command << " failed; is qemu-user installed?";
  return memory;
}

TEST(Isa, RandomProgramsAgreeWithQemu) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Assembler body = random_program(seed);
    ASSERT_EQ(
        run(with_memory_at(test_layout.out, body).end(), {.cores = 1, .isa = Isa::zbkc}).output,
        memory_after_qemu(body))
        << "seed " << seed;
  }
}

// The draft moves the selector by 8 and the destination into rs1, and computes the same.
constexpr uint32_t as_draft(uint32_t ratified) { return (ratified & ~0xf80U) | 8U << 25; }

TEST(Isa, ThePapersAesComputesWhatTheRatifiedOneDoes) {
  std::mt19937 random(9);
  Assembler ratified, draft;
  for (uint32_t i = 0; i < 256; ++i) {
    const Mnemonic op = std::array{"aes32esi", "aes32esmi", "aes32dsi", "aes32dsmi"}[i % 4];
    const uint32_t sum = random(), column = random();
    for (Assembler* code : {&ratified, &draft}) {
      code->set(1, test_layout.out).set(2, sum).set(3, column).put(op, 2, 2, 3, i / 4 % 4);
      if (code == &draft) code->words.back() = as_draft(code->words.back());
      code->store(2, 1, 4 * i);
    }
  }
  EXPECT_EQ(run(draft.end(), {.cores = 1, .isa = Isa::paper}).output, run(ratified.end()).output);
}

TEST(Isa, EachSetRefusesWhatItLacks) {
  const auto word = [](Mnemonic op) { return op->word; };
  // With whether paper, ratified, zbkc and custom have it.
  const std::pair<uint32_t, std::string_view> cases[] = {
      {word(Op::mul), "yyyy"},      {word("rori"), "yyyy"},
      {word("sha256sig0"), "yyyy"}, {as_draft(word("aes32dsmi")), "ynnn"},
      {word("aes32dsmi"), "nyyy"},  {word("rev8"), "nyyy"},
      {word("ror"), "nyyy"},        {word("sha512sig0h"), "nyyy"},
      {word("clmul"), "nnyy"},      {word("clmulh"), "nnyy"},
      {word("clmadd"), "nnny"}};
  for (const auto& [code, has] : cases) {
    for (unsigned isa = 0; isa < std::size(isa_names); ++isa) {
      Assembler program;
      program.word(code).end();
      const std::string fault = message_of<DeviceError>(
          [&] { run(program, {.cores = 1, .isa = static_cast<Isa>(isa)}); });
      EXPECT_CONTAINS(
          fault, has[isa] == 'y' ? "no error" : fmt::format("vortex.isa={} lacks", isa_names[isa]));
    }
  }
}

TEST(Isa, EachCsrInstructionReadsThenWrites) {
  constexpr uint32_t mscratch = 0x340;
  Assembler code;
  code.set(1, test_layout.out).set(2, 0xf0).set(3, 0x330);
  const std::pair<Op, uint32_t> steps[] = {{Op::csrrw, 2},   {Op::csrrs, 3},  {Op::csrrc, 2},
                                           {Op::csrrwi, 21}, {Op::csrrsi, 2}, {Op::csrrci, 5},
                                           {Op::csrrs, 0}};
  uint32_t offset = 0;
  for (const auto& [op, operand] : steps)
    code.put(op, 4, operand, 0, mscratch).store(4, 1, 4 * offset++);
  auto output = run(code.end()).output;
  output.resize(offset);
  EXPECT_EQ(output, (std::vector<uint32_t>{0, 0xf0, 0x3f0, 0x300, 21, 23, 18}));
}

}  // namespace
}  // namespace aesbench::vortex
