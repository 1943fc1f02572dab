// A compiler as plain as QPULib's, so that the thesis's kernels cost what they cost its author:
// one operation an instruction, in source order, with nothing folded, hoisted or paired.
//
//   expression  what a kernel writes
//   compiler    flattens that into statements, with a new variable for each step
//   allocator   gives the variables registers, by their liveness
//   emitter     writes assembly, with the moves and nops that the hardware demands
#pragma once

#include <functional>
#include <string>

#include "qpu/compiler/simple/statement.hpp"

namespace aesbench::qpu::simple {

class Compiler {
 public:
  using Body = std::function<void()>;

  // Takes the first two uniforms, job and jobs, and prepares this QPU's columns of the VPM.
  Compiler();

  // A new variable. Passing or returning a QPULib value makes one too, and costs a move.
  Expression let(const Expression& value);
  Expression uniform() { return let(named("unif")); }
  void set(const Expression& target, const Expression& value);

  // The body's set() changes only the lanes that pass the test. These do not nest.
  void where(const Test& test, const Body& body);
  // Both are tests for equality.
  void where_either(const Test& one, const Test& other, const Body& body);
  // The test is "less than".
  void repeat_while(const Test& test, const Body& body);

  // Asks a TMU for a word in each lane. receive() takes the oldest answer.
  void gather(const Expression& addresses) { set(named("tmu0_s"), addresses); }
  Expression receive();
  void receive(const Expression& variable);
  // By DMA, as 16 rows of one word. A load blocks; a store waits only for the one before it.
  Expression load(const Expression& address);
  void store(const Expression& value, const Expression& address);

  // Ends the program, and gives its assembly text.
  std::string finish();

 private:
  void set_up_vpm();
  Expression new_variable() { return variable_numbered(variables_++); }
  // What an instruction can read directly: the value itself, or a new variable that holds it.
  Expression as_operand(const Expression& value);
  // Gives the difference that it sets them by.
  Expression set_flags(const Test& test);
  void under_condition(Condition condition, const Body& body);
  void add_verbatim(const char* instruction);
  void add_label(int label);
  void add_branch(const char* mnemonic, int label);

  Statements statements_;
  unsigned variables_ = 0;
  int labels_ = 0;
  Condition condition_ = Condition::always;
  // Variables that hold the setups of the VPM and its DMA.
  Expression vpm_read_ = 0, dma_load_ = 0, dma_store_ = 0, load_pitch_ = 0, store_gap_ = 0;
};

}  // namespace aesbench::qpu::simple
