#include "vortex/isa/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "aesbench/error.hpp"
#include "common/elf_file.hpp"

namespace aesbench::vortex {
namespace {

constexpr unsigned max_segments = 16;
constexpr std::size_t max_name_bytes = 200;

using ElfFile = common::ElfFile<32>;

void check_header(const ElfFile::Header& header) {
  if (header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_machine != EM_RISCV) {
    throw InputError(
        fmt::format("it was built for another processor (ELF machine {}), not little-endian RISC-V",
                    header.e_machine));
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS32) {
    throw InputError("it is not 32-bit; build with -march=rv32im... -mabi=ilp32");
  }
  if (header.e_type != ET_EXEC) throw InputError("it is not an executable; link it with -static");
  if ((header.e_flags & EF_RISCV_RVC) != 0) {
    throw InputError("it uses compressed instructions, which Vortex lacks; drop the c from -march");
  }
  if (header.e_entry != code_address) {
    throw InputError(
        fmt::format("its entry point is {:#x}, but cores start at {:#x}; link it with kernel.ld",
                    header.e_entry, code_address));
  }
  if (header.e_phentsize != sizeof(Elf32_Phdr) ||
      (header.e_shnum != 0 && header.e_shentsize != sizeof(Elf32_Shdr))) {
    throw InputError("its ELF header is damaged: the table entries have the wrong size");
  }
  if (header.e_phnum > max_segments) {
    throw InputError(
        fmt::format("it has {} segments; the limit is {}", header.e_phnum, max_segments));
  }
}

void load_segment(Program& program, const ElfFile::Segment& segment, std::string_view contents) {
  if (segment.p_filesz > segment.p_memsz)
    throw InputError("its ELF header is damaged: a segment is smaller than its contents");
  std::uint32_t address = segment.p_vaddr;
  const std::uint64_t end = std::uint64_t{address} + segment.p_memsz;
  // With -Ttext, GNU ld maps the file's own headers just below the code.
  if (segment.p_offset == 0 && address < code_address && code_address - address < contents.size()) {
    contents.remove_prefix(code_address - address);
    address = code_address;
  }
  if (address < code_address || end > code_address + max_program_bytes) {
    throw InputError(
        fmt::format("its segment at {:#x} is outside the {} MiB from {:#x}; link it with kernel.ld",
                    address, max_program_bytes >> 20, code_address));
  }
  const std::size_t words = (end - code_address + 3) / 4;
  program.image.resize(std::max(program.image.size(), 4 * words));
  std::copy(contents.begin(), contents.end(), program.image.begin() + (address - code_address));
  if ((segment.p_flags & PF_W) != 0) {
    program.writable.push_back({address, static_cast<std::uint32_t>(end - address)});
  }
  if ((segment.p_flags & PF_X) == 0) return;
  const std::size_t code_words = (address - code_address + contents.size()) / 4;
  program.code.resize(std::max(program.code.size(), code_words));
  for (std::size_t i = (address - code_address) / 4; i < code_words; ++i) {
    std::uint32_t word = 0;
    std::memcpy(&word, &program.image[4 * i], sizeof word);
    program.code[i] = decode(word);
  }
}

std::vector<Program::Function> find_functions(const ElfFile& elf) {
  std::vector<Program::Function> functions;
  for (const ElfFile::Symbol& symbol : elf.symbols(SHT_SYMTAB)) {
    if (ELF32_ST_TYPE(symbol.entry.st_info) != STT_FUNC) continue;
    const std::string_view name = symbol.name(max_name_bytes);
    // A name is printed, so it stops at anything that a terminal might act on.
    const auto* end =
        std::find_if(name.begin(), name.end(), [](unsigned char c) { return c <= ' ' || c > '~'; });
    functions.push_back({{name.begin(), end}, {symbol.entry.st_value, symbol.entry.st_size}});
  }
  std::stable_sort(functions.begin(), functions.end(), [](const auto& one, const auto& other) {
    return one.range.address < other.range.address;
  });
  return functions;
}

}  // namespace

Program parse_program(std::string_view file) {
  if (file.empty()) throw InputError("the file is empty");
  if (!common::begins_as_elf(file)) {
    throw InputError("it is not an ELF file; `dump --format binary` writes an example");
  }
  const ElfFile elf(file);
  check_header(elf.header());
  Program program;
  program.file = file;
  for (const auto& segment : elf.segments()) load_segment(program, segment, elf.contents(segment));
  if (program.code.empty()) throw InputError("it has no code");
  program.functions = find_functions(elf);
  return program;
}

std::string listing(const Program& program, const std::function<bool(std::string_view)>& hidden) {
  std::string text;
  auto function = program.functions.begin();
  Program::Range skipped;
  std::uint32_t pc = code_address;
  for (const Instruction& instruction : program.code) {
    for (; function != program.functions.end() && function->range.address <= pc; ++function) {
      if (hidden(function->name)) {
        skipped = function->range;
      } else {
        text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", function->name);
      }
    }
    if (!skipped.holds(pc)) {
      text +=
          fmt::format("  {:08x}  {:08x}  {}\n", pc, instruction.word, disassemble(instruction, pc));
    }
    pc += 4;
  }
  return text;
}

}  // namespace aesbench::vortex
