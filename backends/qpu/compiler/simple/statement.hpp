// A program between the simple compiler's steps: about one statement for each instruction.
#pragma once

#include <string>
#include <vector>

#include "qpu/compiler/simple/expression.hpp"

namespace aesbench::qpu::simple {

struct Statement {
  enum class Kind : std::uint8_t {
    operation,  // target = mnemonic(sources), none of which is an operation itself
    verbatim,   // the mnemonic is the whole instruction
    label,
    branch,  // to the label; the mnemonic has the condition
  };

  Kind kind = Kind::operation;
  std::string mnemonic = {};
  Expression target = named("-");
  std::vector<Expression> sources = {};
  Condition condition = Condition::always;
  bool sets_flags = false;
  int label = 0;
};

using Statements = std::vector<Statement>;

}  // namespace aesbench::qpu::simple
