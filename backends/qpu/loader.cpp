#include "qpu/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "aesbench/error.hpp"
#include "common/user_input.hpp"
#include "qpu/emulator/step.hpp"

namespace aesbench::qpu {
namespace {

// Machine code always has control characters: its nop alone has three.
bool is_text(std::string_view contents) {
  return std::ranges::none_of(contents, [](unsigned char byte) {
    return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t';
  });
}

Code parse_binary(std::string_view contents) {
  if (contents.starts_with("\177ELF")) {
    throw InputError("it is an ELF file; give raw QPU instructions, as `vc4asm -o` writes them");
  }
  if (contents.size() % instruction_bytes != 0) {
    throw InputError(
        fmt::format("its {} bytes are not whole 8-byte instructions, so it is "
                    "truncated or not QPU code",
                    contents.size()));
  }
  Code code(contents.size() / instruction_bytes);
  std::memcpy(code.data(), contents.data(), contents.size());
  return code;
}

void check(const Code& code) {
  bool ends = false;
  std::int64_t closed = 0;  // control cannot fall through to this instruction
  const auto size = static_cast<std::int64_t>(code.size());
  for (std::int64_t i = 0; i < size; ++i) {
    const Step step = prepare(code[i]);
    const auto refuse = [&](std::string_view cause) {
      throw InputError(
          fmt::format("at {:#06x} ({}): {}", i * instruction_bytes, disassemble(code[i]), cause));
    };
    if (step.fault != nullptr) refuse(fmt::format("{}. Is it VideoCore IV code?", step.fault));
    const bool branches = step.in.signal == Signal::branch, stops = step.in.signal == Signal::end;
    const std::int64_t after = i + 1 +
                               (branches ? branch_delay_slots
                                : stops  ? end_delay_slots
                                         : 0);
    if (after > size) refuse("its delay slots are missing, so the file is truncated");
    if (branches && step.in.relative && !step.in.through_register) {
      const std::int64_t target =
          after * instruction_bytes + static_cast<std::int32_t>(step.in.immediate);
      if (target < 0 || target >= size * instruction_bytes) {
        refuse("it branches out of the program, so the file may be truncated");
      }
    }
    ends |= stops;
    if (stops || (branches && step.in.branch_condition == branch_always)) closed = after;
  }
  if (!ends) throw InputError("it has no thrend, so it is truncated or could never end");
  const auto is_nop = [](std::uint64_t word) { return word == encode({}); };
  if (!std::all_of(code.begin() + closed, code.end(), is_nop)) {
    throw InputError("its last instructions lead to no thrend or branch, so it is truncated");
  }
}

}  // namespace

Code parse_program(std::string_view contents) {
  if (contents.empty()) throw InputError("it is empty");
  if (contents.size() > largest_program_file)
    throw InputError("it is larger than the limit of 1 MiB");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const std::size_t start = contents.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  Code code;
  if (is_text(contents)) {
    std::string source(contents.substr(start));
    for (char& letter : source) {
      if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    code = assemble(source);
  } else {
    code = parse_binary(contents);
  }
  check(code);
  return code;
}

Code load_program(const std::string& path) {
  return common::load_program_file("qpu", path, largest_program_file, parse_program);
}

}  // namespace aesbench::qpu
