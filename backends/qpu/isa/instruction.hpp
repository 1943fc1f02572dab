// The fields of a VideoCore IV QPU instruction, after Broadcom's reference guide.
#pragma once

#include <cstdint>
#include <vector>

namespace aesbench::qpu {

inline constexpr unsigned lanes = 16;
inline constexpr unsigned vector_bytes = 4 * lanes;
inline constexpr unsigned instruction_bytes = 8;
inline constexpr unsigned branch_delay_slots = 3;
inline constexpr unsigned end_delay_slots = 2;
inline constexpr unsigned file_registers = 32;

// Only those that compute kernels use have names.
enum class Signal : std::uint8_t {
  breakpoint = 0,
  none = 1,
  end = 3,
  load_tmu0 = 10,
  load_tmu1 = 11,
  small_immediate = 13,
  load_immediate = 14,
  branch = 15,
};

// clang-format off
enum class AddOp : std::uint8_t {
  nop, fadd, fsub, fmin, fmax, fminabs, fmaxabs, ftoi, itof,
  add = 12, sub, shr, asr, ror, shl, min, max, bit_and, bit_or, bit_xor, bit_not, clz,
  v8adds = 30, v8subs,
};
enum class MulOp : std::uint8_t { nop, fmul, mul24, v8muld, v8min, v8max, v8adds, v8subs };
enum class Condition : std::uint8_t {
  never, always, zero, not_zero, negative, not_negative, carry, no_carry,
};
// clang-format on

enum class LoadKind : std::uint8_t {
  word = 0,
  signed_lanes = 1,
  unsigned_lanes = 3,
  semaphore = 4
};

// Read and write addresses beyond the register files. Some mean one thing in space A (loads) and
// another in space B (stores).
namespace address {
inline constexpr std::uint8_t uniform = 32;  // read
inline constexpr std::uint8_t r0 = 32;       // write, as are the next three
inline constexpr std::uint8_t tmu_noswap = 36;
inline constexpr std::uint8_t r5 = 37;
inline constexpr std::uint8_t host_interrupt = 38;
inline constexpr std::uint8_t number = 38;  // read: the lane's in A, the QPU's in B
inline constexpr std::uint8_t none = 39;
inline constexpr std::uint8_t uniform_address = 40;
inline constexpr std::uint8_t vpm = 48;
inline constexpr std::uint8_t vpm_setup = 49;  // reads as "busy"
inline constexpr std::uint8_t dma = 50;        // a write starts a transfer, a read waits for it
inline constexpr std::uint8_t mutex = 51;
inline constexpr std::uint8_t sfu = 52;
inline constexpr std::uint8_t tmu0 = 56;
inline constexpr std::uint8_t tmu1 = 60;
}  // namespace address

// Operand selectors; 0 to 5 are the accumulators.
inline constexpr std::uint8_t select_r4 = 4;
inline constexpr std::uint8_t select_r5 = 5;
inline constexpr std::uint8_t select_a = 6;
inline constexpr std::uint8_t select_b = 7;

inline constexpr std::uint8_t unpack_high_half = 2;
inline constexpr std::uint8_t unpack_byte0 = 4;
inline constexpr std::uint8_t rotate_by_r5 = 48;  // plus n: rotate by n lanes
inline constexpr std::uint8_t branch_always = 15;
inline constexpr std::uint32_t semaphore_decrement = 16;

template <typename Opcode>
struct Operation {
  Opcode op = Opcode::nop;
  Condition condition = Condition::never;
  std::uint8_t write = address::none;
  std::uint8_t x = 0;
  std::uint8_t y = 0;
};

struct Instruction {
  Signal signal = Signal::none;
  Operation<AddOp> add;
  Operation<MulOp> mul;
  std::uint8_t read_a = address::none;
  std::uint8_t read_b = address::none;  // or the small immediate's code
  std::uint8_t unpack = 0;
  std::uint8_t pack = 0;
  bool pack_mul = false;  // the guide's "pm": unpack r4 and pack the mul result, not file A
  bool set_flags = false;
  bool swap = false;  // the add result goes to space B and the mul result to A

  std::uint32_t immediate = 0;
  LoadKind load_kind = LoadKind::word;
  std::uint8_t branch_condition = branch_always;
  bool relative = false;
  bool through_register = false;

  constexpr bool is_alu() const { return signal < Signal::load_immediate; }
  constexpr bool rotates() const {
    return signal == Signal::small_immediate && read_b >= rotate_by_r5;
  }
};

using Instructions = std::vector<Instruction>;

std::uint64_t encode(const Instruction& instruction);
Instruction decode(std::uint64_t word);

std::uint32_t small_immediate_value(std::uint8_t code);
constexpr bool is_small_integer(std::int32_t value) { return value >= -16 && value < 16; }
constexpr std::uint8_t small_integer_code(std::int32_t value) { return value & 31; }

// Bit n is ra<n>, and bit 32 + n is rb<n>.
std::uint64_t file_reads(const Instruction& instruction);
std::uint64_t file_writes(const Instruction& instruction);

// A file register cannot be read straight after it is written.
inline bool may_follow(const Instruction& first, const Instruction& second) {
  return (file_writes(first) & file_reads(second)) == 0;
}

}  // namespace aesbench::qpu
