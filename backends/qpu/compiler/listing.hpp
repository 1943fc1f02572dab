// Assembly text, put together from written and scheduled pieces. Both compilers end in one.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>

#include "qpu/compiler/register.hpp"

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

  void label(std::string_view name);
  void branch(Branch to);
  void nops(unsigned count);

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  // Scheduled code. It ends in a nop if one of the `successors` could not follow at once. With a
  // branch, its last three instructions are the delay slots.
  void block(Instructions code, std::initializer_list<Instruction> successors = {},
             std::optional<Branch> to = {});

  // Ends a job. The firmware waits for one interrupt, so job 0 sends it once all the others have
  // reported.
  void finish(Register job, Register jobs);

 private:
  void end_thread();

  std::string label_prefix_;
  std::string text_;
};

}  // namespace aesbench::qpu
