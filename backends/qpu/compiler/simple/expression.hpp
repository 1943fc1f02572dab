// The values of the simple compiler's language. C++'s operators build trees of them, and nothing
// is computed until a tree reaches the Compiler.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu::simple {

struct Expression {
  enum class Kind : std::uint8_t {
    number,
    variable,   // which has no register yet
    named,      // a register or peripheral of the machine
    operation,  // on two expressions
  };

  // Implicit, so that a kernel can write `x & 3`.
  Expression(std::uint32_t literal) : number(literal) {}

  bool is_number() const { return kind == Kind::number; }
  bool is_variable() const { return kind == Kind::variable; }

  Kind kind = Kind::number;
  std::uint32_t number;  // its value, or the variable's number
  std::string name;      // of the register or the operation, in assembly
  std::shared_ptr<const std::pair<Expression, Expression>> operands;
};

inline Expression variable_numbered(unsigned number) {
  Expression expression(number);
  expression.kind = Expression::Kind::variable;
  return expression;
}

inline Expression named(std::string register_name) {
  Expression expression(0);
  expression.kind = Expression::Kind::named;
  expression.name = std::move(register_name);
  return expression;
}

inline Expression operation(std::string mnemonic, const Expression& x, const Expression& y) {
  Expression expression(0);
  expression.kind = Expression::Kind::operation;
  expression.name = std::move(mnemonic);
  expression.operands = std::make_shared<std::pair<Expression, Expression>>(x, y);
  return expression;
}

inline Expression operator+(const Expression& x, const Expression& y) {
  return operation("add", x, y);
}
inline Expression operator-(const Expression& x, const Expression& y) {
  return operation("sub", x, y);
}
inline Expression operator*(const Expression& x, const Expression& y) {
  return operation("mul24", x, y);
}
inline Expression operator&(const Expression& x, const Expression& y) {
  return operation("and", x, y);
}
inline Expression operator|(const Expression& x, const Expression& y) {
  return operation("or", x, y);
}
inline Expression operator^(const Expression& x, const Expression& y) {
  return operation("xor", x, y);
}
inline Expression operator<<(const Expression& x, const Expression& y) {
  return operation("shl", x, y);
}
inline Expression operator>>(const Expression& x, const Expression& y) {
  return operation("asr", x, y);
}
inline Expression shr(const Expression& x, const Expression& y) { return operation("shr", x, y); }
inline Expression ror(const Expression& x, const Expression& y) { return operation("ror", x, y); }
inline Expression muld(const Expression& x, const Expression& y) {
  return operation("v8muld", x, y);
}

// Moves the lanes round the whole vector. No one instruction does that, so the emitter spells it
// out.
inline constexpr const char* rotation_mnemonic = "rotate";
inline Expression rotate(const Expression& x, std::uint32_t upward) {
  return operation(rotation_mnemonic, x, upward);
}

inline Expression lane_index() { return named("elem_num"); }
// Pointer arithmetic, on words.
inline Expression advance(const Expression& pointer, const Expression& words) {
  return pointer + (words << 2);
}

// It holds in the lanes where x - y sets the flag.
struct Test {
  Expression x, y;
  Condition flag;
};
inline Test operator==(const Expression& x, const Expression& y) { return {x, y, Condition::zero}; }
inline Test operator!=(const Expression& x, const Expression& y) {
  return {x, y, Condition::not_zero};
}
inline Test operator<(const Expression& x, const Expression& y) {
  return {x, y, Condition::negative};
}
inline Test operator>(const Expression& x, const Expression& y) { return y < x; }

}  // namespace aesbench::qpu::simple
