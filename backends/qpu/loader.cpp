#include "qpu/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "aesbench/error.hpp"
#include "qpu/emulator/step.hpp"

namespace aesbench::qpu {
namespace {

bool is_control(unsigned char byte) {
  return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t';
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

// In lower case, with no byte order mark, and with any system's line ends as '\n'.
std::string plain_source(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string source;
  char before = 0;
  for (const char letter : text) {
    if (letter == '\r') {
      source += '\n';
    } else if (letter != '\n' || before != '\r') {
      source += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 'a' - 'A') : letter;
    }
    before = letter;
  }
  return source;
}

// For a file that is no machine code, and that only its control characters kept from being text.
void refuse_if_nearly_text(std::string_view contents) {
  const auto zeros = std::ranges::count(contents, '\0');
  const auto others = std::ssize(contents) - zeros;
  const auto ascii = std::ranges::count_if(
      contents, [](unsigned char byte) { return byte < 0x7f && !is_control(byte); });
  const bool marked = contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff");
  if (!marked && 10 * ascii <= 9 * others) return;
  if (marked || 2 * zeros > others) throw InputError("it is UTF-16 text; save it as UTF-8");
  const std::string source = plain_source(contents);
  const auto culprit = std::ranges::find_if(source, is_control);
  throw InputError(fmt::format("line {}: remove the control character {:#04x}",
                               1 + std::count(source.begin(), culprit, '\n'), int{*culprit}));
}

}  // namespace

Code parse_program(std::string_view contents) {
  if (contents.empty()) throw InputError("it is empty");
  if (contents.size() > largest_program_file)
    throw InputError("it is larger than the limit of 1 MiB");
  // Machine code always has control characters: its nop alone has three.
  const bool text = std::ranges::none_of(contents, is_control);
  try {
    Code code = text ? assemble(plain_source(contents)) : parse_binary(contents);
    check(code);
    return code;
  } catch (const InputError&) {
    if (!text) refuse_if_nearly_text(contents);
    throw;
  }
}

}  // namespace aesbench::qpu
