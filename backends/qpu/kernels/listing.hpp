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
  struct Branch {
    std::string_view mnemonic;
    std::string_view label;
  };

  // Programs that share a piece of code begin their labels differently.
  explicit Listing(std::string label_prefix = {}) : label_prefix_(std::move(label_prefix)) {}

  const std::string& text() const { return text_; }

  void label(std::string_view name) { text_ += fmt::format(":{}{}\n", label_prefix_, name); }
  void branch(Branch to) { line("{} -, r:{}{}", to.mnemonic, label_prefix_, to.label); }

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  // Ends in a nop if one of the `successors` could not follow at once. A branch goes in as early
  // as its delay slots and the flags allow.
  void block(Instructions code, std::initializer_list<Instruction> successors = {},
             std::optional<Branch> to = {}) {
    for (const Instruction& next : successors) {
      if (!may_follow(code.back(), next)) code.emplace_back();
    }
    std::size_t earliest = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i].set_flags) earliest = i + 1;
    }
    if (to) code.resize(std::max(code.size(), earliest + branch_delay_slots));
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (to && i + branch_delay_slots == code.size()) branch(*to);
      line("{}", disassemble(encode(code[i])));
    }
  }

  // Four times each lane's column, in r3.
  void column_offsets() {
    line("and r3, elem_num, 3");
    line("shl r3, r3, 2");
  }

  void loop_if_uniform(std::string_view target) {
    line("mov.setf -, unif");
    branch({"brr.anynz", target});
    nops(branch_delay_slots);
  }

  // Plus the bytes from the end of one row in memory to the start of the next.
  static constexpr std::uint32_t store_gap = 0xc0000000;

  static constexpr std::uint32_t store_setup(unsigned rows, unsigned words, unsigned column = 0) {
    return 0x80004000 | rows << 23 | words << 16 | column << 3;
  }

  // From rb0 upwards. Twelve QPUs cannot each keep 8 of the VPM's 64 rows, so the rows go with the
  // mutex. Holding it to the end of the transfer is also safe whatever the DMA engine shares.
  void fill_vpm(unsigned rows) {
    line("mov r0, mutex");
    line("ldi vw_setup, 0x00001a00");
    for (unsigned i = 0; i < rows; ++i) line("mov vpm, rb{}", i);
  }

  // The first words of those rows, side by side in memory. The address is left in r0.
  void start_store(unsigned rows, unsigned words, Register address) {
    fill_vpm(rows);
    line("ldi vw_setup, {:#x}", store_gap);
    line("ldi vw_setup, {:#x}", store_setup(rows, words));
    line("mov vw_addr, {0}; mov r0, {0}", address.name());
  }

  // Two instructions.
  void finish_store() {
    line("mov -, vw_wait");
    line("mov mutex, 0");
  }

  // As finish(), where `job` and `jobs` are the last uniforms.
  void finish_by_uniforms() {
    line("mov ra0, unif");
    line("mov rb0, unif");
    finish(ra(0), rb(0));
  }

  // The firmware waits for one interrupt, so job 0 sends it once all the others have reported.
  void finish(Register job, Register jobs) {
    line("mov.setf -, {}", job.name());
    branch({"brr.allnz", "report"});
    line("mov r0, {}", jobs.name());
    nops(2);
    label("collect");
    line("sub.setf r0, r0, 1");
    branch({"brr.allz", "done"});
    nops(branch_delay_slots);
    branch({"brr", "collect"});
    line("sacq -, 0");
    nops(2);
    label("report");
    line("srel -, 0");
    end();
    label("done");
    line("mov interrupt, 1");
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

  std::string label_prefix_;
  std::string text_;
};

}  // namespace aesbench::qpu
