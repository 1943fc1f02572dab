#include "qpu/compiler/listing.hpp"

#include <algorithm>

#include "qpu/isa/assembly.hpp"

namespace aesbench::qpu {
namespace {

// A branch must come after whatever sets its flags.
std::size_t earliest_place_for_branch(const Instructions& code) {
  std::size_t earliest = 0;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].set_flags) earliest = i + 1;
  }
  return earliest;
}

}  // namespace

void Listing::label(std::string_view name) { text_ += fmt::format(":{}{}\n", label_prefix_, name); }

void Listing::branch(Branch to) { line("{} -, r:{}{}", to.mnemonic, label_prefix_, to.label); }

void Listing::nops(unsigned count) {
  for (unsigned i = 0; i < count; ++i) line("nop");
}

void Listing::block(Instructions code, std::initializer_list<Instruction> successors,
                    std::optional<Branch> to) {
  const Instruction nop;
  for (const Instruction& next : successors) {
    if (!may_follow(code.back(), next)) code.push_back(nop);
  }
  if (to) {
    code.resize(std::max(code.size(), earliest_place_for_branch(code) + branch_delay_slots), nop);
  }
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (to && i + branch_delay_slots == code.size()) branch(*to);
    line("{}", disassemble(encode(code[i])));
  }
}

void Listing::finish(Register job, Register jobs) {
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
  end_thread();

  label("done");
  line("mov interrupt, 1");
  end_thread();
}

void Listing::end_thread() {
  line("nop; thrend");
  nops(end_delay_slots);
}

}  // namespace aesbench::qpu
