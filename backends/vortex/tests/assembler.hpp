// Builds small programs for the tests.
#pragma once

#include <elf.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "vortex/timing/machine.hpp"

namespace aesbench::vortex {

// An instruction of the base set by its Op, or any by its name.
struct Mnemonic {
  const Encoding* encoding;

  Mnemonic(const Encoding& encoding) : encoding(&encoding) {}
  Mnemonic(Op op) : encoding(find(op, &Encoding::op)) {}
  Mnemonic(const char* name) : encoding(find(std::string_view(name), &Encoding::name)) {}

  const Encoding* operator->() const { return encoding; }

 private:
  template <typename Value>
  static const Encoding* find(Value value, Value Encoding::*member) {
    const auto found = std::ranges::find(encodings(), value, member);
    if (found == encodings().end()) throw std::logic_error("no such instruction");
    return &*found;
  }
};

struct Assembler {
  std::vector<uint32_t> words;

  uint32_t pc() const { return code_address + 4 * static_cast<uint32_t>(words.size()); }

  Assembler& word(uint32_t value) {
    words.push_back(value);
    return *this;
  }

  // Operands that the instruction lacks must be 0.
  Assembler& put(Mnemonic op, uint32_t rd = 0, uint32_t rs1 = 0, uint32_t rs2 = 0,
                 uint32_t imm = 0) {
    const Encoding& encoding = *op.encoding;
    uint32_t bits = imm << 20;
    if (encoding.format == Format::aes) bits = imm << 30;
    if (encoding.format == Format::upper) bits = imm & 0xfffff000;
    if (encoding.format == Format::store) bits = (imm >> 5) << 25 | (imm & 31) << 7;
    if (encoding.format == Format::branch) {
      bits =
          (imm >> 12) << 31 | (imm >> 5 & 63) << 25 | (imm >> 1 & 15) << 8 | (imm >> 11 & 1) << 7;
    }
    if (encoding.format == Format::jump) {
      bits = (imm >> 20) << 31 | (imm >> 1 & 1023) << 21 | (imm >> 11 & 1) << 20 | (imm & 0xff000);
    }
    return word(encoding.word | rd << 7 | rs1 << 15 | rs2 << 20 | bits);
  }

  Assembler& set(uint32_t rd, uint32_t value) {
    return put(Op::lui, rd, 0, 0, value + 0x800).put(Op::addi, rd, rd, 0, value);
  }
  Assembler& csr(uint32_t rd, uint32_t number) { return put(Op::csrrs, rd, 0, 0, number); }
  Assembler& store(uint32_t value, uint32_t base, uint32_t offset = 0) {
    return put(Op::sw, 0, base, value, offset);
  }
  Assembler& end() { return put(Op::tmc); }

  // Starts every thread of every warp. Uses x30 and x31.
  Assembler& start_all() {
    csr(30, VORTEX_WARPS)
        .put(Op::auipc, 31)
        .put(Op::addi, 31, 31, 0, 12)
        .put(Op::wspawn, 0, 30, 31);
    return csr(30, VORTEX_THREADS).put(Op::tmc, 0, 30);
  }

  // With `spare_bytes` of zeros after the code.
  std::string elf(uint32_t spare_bytes = 0, uint32_t flags = PF_R | PF_X) const {
    const auto bytes = static_cast<uint32_t>(4 * words.size());
    const uint32_t offset = 4096;
    const Elf32_Ehdr header = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
        ET_EXEC,
        EM_RISCV,
        EV_CURRENT,
        code_address,
        sizeof header,
        0,
        0,
        sizeof header,
        sizeof(Elf32_Phdr),
        1,
        0,
        0,
        0};
    const Elf32_Phdr segment = {
        PT_LOAD, offset, code_address, code_address, bytes, bytes + spare_bytes, flags, offset};
    std::string file(offset + bytes, '\0');
    std::memcpy(file.data(), &header, sizeof header);
    std::memcpy(&file[sizeof header], &segment, sizeof segment);
    std::memcpy(&file[offset], words.data(), bytes);
    return file;
  }
};

inline constexpr Layout test_layout = {0x1000, 0x2000, 0x3000};

struct Outcome {
  std::vector<uint32_t> output;
  Statistics statistics;
};

inline Outcome run(const Assembler& code, const Config& config = {.cores = 1},
                   const Tracer& tracer = {}) {
  const Program program = parse_program(code.elf());
  Memory memory(config, program, test_layout);
  Outcome outcome{std::vector<uint32_t>((test_layout.end - test_layout.out) / 4), {}};
  run_machine(config, memory, outcome.statistics, tracer);
  std::memcpy(outcome.output.data(), memory.buffer(test_layout.out), 4 * outcome.output.size());
  return outcome;
}

template <typename Exception, typename Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

struct TemporaryFile {
  std::string path = testing::TempDir() + "vortex-XXXXXX";

  explicit TemporaryFile(const std::string& contents) {
    close(mkstemp(path.data()));
    std::ofstream(path, std::ios::binary) << contents;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path.c_str()); }
};

}  // namespace aesbench::vortex
