// Where a compiler keeps a value.
#pragma once

#include <cstdint>
#include <string>

#include "qpu/isa/instruction.hpp"

namespace aesbench::qpu {

// `a` and `b` are the two register files.
enum class Bank : std::uint8_t { undecided, a, b, accumulator, peripheral };

struct Register {
  Bank bank = Bank::undecided;
  std::uint8_t index = 0;  // or a peripheral's address

  bool in_file() const { return bank == Bank::a || bank == Bank::b; }
  // Of a file register.
  std::string name() const { return (bank == Bank::a ? "ra" : "rb") + std::to_string(index); }
  bool operator==(const Register&) const = default;
  bool operator<(const Register& other) const {
    return bank != other.bank ? bank < other.bank : index < other.index;
  }
};

constexpr Register ra(unsigned index) { return {Bank::a, static_cast<std::uint8_t>(index)}; }
constexpr Register rb(unsigned index) { return {Bank::b, static_cast<std::uint8_t>(index)}; }
constexpr Register accumulator(unsigned index) {
  return {Bank::accumulator, static_cast<std::uint8_t>(index)};
}

// r0 to r3. Only the TMUs write r4, and r5 holds one value for each quad.
inline constexpr unsigned general_accumulators = 4;
inline constexpr Register r4 = accumulator(select_r4), r5 = accumulator(select_r5);

}  // namespace aesbench::qpu
