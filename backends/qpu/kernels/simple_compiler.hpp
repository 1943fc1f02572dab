// A compiler as plain as QPULib's, so that the thesis's kernels cost what they cost its author:
// one operation an instruction, in source order, with nothing folded, hoisted or paired.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu::simple {

// A number, a variable, a named register, or an operation on two expressions.
struct Expression {
  Expression(std::uint32_t literal) : number(literal) {}  // NOLINT(google-explicit-constructor)
  Expression(std::string operation, const Expression& x, const Expression& y)
      : name(std::move(operation)),
        operands(std::make_shared<std::pair<Expression, Expression>>(x, y)) {}
  static Expression named(std::string register_name) {
    Expression expression(0);
    expression.name = std::move(register_name);
    return expression;
  }

  std::uint32_t number = 0;
  int variable = -1;
  std::string name;
  std::shared_ptr<const std::pair<Expression, Expression>> operands;
};
using E = const Expression&;

inline Expression operator+(E x, E y) { return {"add", x, y}; }
inline Expression operator-(E x, E y) { return {"sub", x, y}; }
inline Expression operator*(E x, E y) { return {"mul24", x, y}; }
inline Expression operator&(E x, E y) { return {"and", x, y}; }
inline Expression operator|(E x, E y) { return {"or", x, y}; }
inline Expression operator^(E x, E y) { return {"xor", x, y}; }
inline Expression operator<<(E x, E y) { return {"shl", x, y}; }
inline Expression operator>>(E x, E y) { return {"asr", x, y}; }
inline Expression shr(E x, E y) { return {"shr", x, y}; }
inline Expression ror(E x, E y) { return {"ror", x, y}; }
inline Expression muld(E x, E y) { return {"v8muld", x, y}; }
inline Expression rotate(E x, std::uint32_t upward) { return {"rotate", x, upward}; }
inline Expression lane_index() { return Expression::named("elem_num"); }
// Pointer arithmetic, on words.
inline Expression advance(E pointer, E words) { return pointer + (words << 2); }

// Holds where x - y sets the flag.
struct Test {
  Expression x, y;
  Condition flag;
};
inline Test operator==(E x, E y) { return {x, y, Condition::zero}; }
inline Test operator!=(E x, E y) { return {x, y, Condition::not_zero}; }
inline Test operator<(E x, E y) { return {x, y, Condition::negative}; }
inline Test operator>(E x, E y) { return y < x; }

// One instruction, on variables that have no register yet.
struct Statement {
  std::string operation;
  Expression target = Expression::named("-");
  std::vector<Expression> sources = {};
  Condition condition = Condition::always;
  bool sets_flags = false;
  int label = -1;  // of the operation "label", or a branch's target
};

class Compiler {
 public:
  using Body = std::function<void()>;

  // Takes the first two uniforms, job and jobs, and prepares this QPU's columns of the VPM.
  Compiler();

  // A new variable. Passing or returning a QPULib value makes one too, and costs a move.
  Expression let(E value);
  Expression uniform() { return let(Expression::named("unif")); }
  void set(E variable, E value);

  void where(const Test& test, const Body& body);
  void where_either(const Test& one, const Test& other, const Body& body);
  void repeat_while(const Test& test, const Body& body);

  void gather(E addresses) { set(Expression::named("tmu0_s"), addresses); }
  Expression receive();
  void receive(E variable);
  // By DMA, as 16 rows of one word. A load blocks; a store waits only for the one before it.
  Expression load(E address);
  void store(E value, E address);

  std::string finish();

 private:
  Expression fresh();
  Expression simple(E value);
  Expression compare(const Test& test);

  std::vector<Statement> statements_;
  int variables_ = 0, labels_ = 0;
  Condition condition_ = Condition::always;
  Expression vpm_read_ = 0, dma_load_ = 0, dma_store_ = 0, load_pitch_ = 0, store_gap_ = 0;
};

// Replaces variables by r1 or by file registers below 31.
void allocate_registers(std::vector<Statement>& statements, int variables);

}  // namespace aesbench::qpu::simple
