// Assembly text, put together from written and scheduled pieces.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "qpu/isa/assembly.hpp"
#include "qpu/kernels/scheduler.hpp"

namespace aesbench::qpu {

class Listing {
 public:
  const std::string& text() const { return text_; }

  void label(std::string_view name) { text_ += fmt::format("{}:\n", name); }

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  // Ends in a nop if one of the `successors` could not follow at once. A `branch` goes in as early
  // as its delay slots and the flags allow.
  void block(Instructions code, std::initializer_list<Instruction> successors = {},
             std::string_view branch = {}) {
    for (const Instruction& next : successors) {
      if (!may_follow(code.back(), next)) code.emplace_back();
    }
    std::size_t earliest = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i].set_flags) earliest = i + 1;
    }
    if (!branch.empty()) code.resize(std::max(code.size(), earliest + branch_delay_slots));
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (!branch.empty() && i + branch_delay_slots == code.size()) line("{}", branch);
      line("{}", disassemble(encode(code[i])));
    }
  }

  // The firmware waits for one interrupt, so job 0 sends it once all the others have reported.
  void finish(Register job, Register jobs) {
    line("mov.setf -, {}", job.name());
    line("brr.allnz -, report");
    line("mov r0, {}", jobs.name());
    nops(2);
    label("collect");
    line("sub.setf r0, r0, 1");
    line("brr.allz -, interrupt");
    nops(branch_delay_slots);
    line("brr -, collect");
    line("sacq -, 0");
    nops(2);
    label("report");
    line("srel -, 0");
    end();
    label("interrupt");
    line("mov host_int, 1");
    end();
  }

 private:
  void nops(unsigned count) {
    for (; count > 0; --count) line("nop");
  }
  void end() {
    line("nop; thrend");
    nops(end_delay_slots);
  }

  std::string text_;
};

}  // namespace aesbench::qpu
