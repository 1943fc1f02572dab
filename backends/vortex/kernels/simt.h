// What a C kernel needs of Vortex. Link start.S, and define kernel().
#ifndef AESBENCH_VORTEX_SIMT_H
#define AESBENCH_VORTEX_SIMT_H

#include "abi.h"

#define INLINE static inline __attribute__((always_inline))
#define ARGUMENTS ((const struct VortexArguments*)VORTEX_ARGUMENTS)
#define TABLES ((const struct VortexTables*)VORTEX_TABLES)

#define CSR(number)                                               \
  ({                                                              \
    uint32_t value_;                                              \
    __asm__ volatile("csrr %0, %1" : "=r"(value_) : "i"(number)); \
    value_;                                                       \
  })

// `sum` plus what byte `row` of `column` adds to it; `name` is one of the aes32 instructions.
#ifdef VORTEX_PAPER_ISA
// The draft form, which no assembler knows any more: the result replaces the first operand.
enum {
  DRAFT_aes32esi = 0x19,
  DRAFT_aes32esmi = 0x1b,
  DRAFT_aes32dsi = 0x1d,
  DRAFT_aes32dsmi = 0x1f
};
#define AES32(name, sum, column, row)                                \
  ({                                                                 \
    uint32_t sum_##row = (sum);                                      \
    __asm__ volatile(".insn r 0x33, 0, %2, x0, %0, %1"               \
                     : "+r"(sum_##row)                               \
                     : "r"(column), "i"((row) << 5 | DRAFT_##name)); \
    sum_##row;                                                       \
  })
#else
#define AES32(name, sum, column, row)                                                    \
  ({                                                                                     \
    uint32_t sum_;                                                                       \
    __asm__ volatile(#name " %0, %z1, %2, " #row : "=r"(sum_) : "rJ"(sum), "r"(column)); \
    sum_;                                                                                \
  })
#endif

// Spelt as a number, so that a kernel may use it without letting the compiler use Zbkb.
#define RORI(word, amount)                                                                      \
  ({                                                                                            \
    uint32_t rotated_;                                                                          \
    __asm__(".insn i 0x13, 5, %0, %1, %2" : "=r"(rotated_) : "r"(word), "i"(0x600 + (amount))); \
    rotated_;                                                                                   \
  })

// Runs on every thread of the device.
void kernel(void);

// Calls function(argument) on the first `count` threads of a warp that has all its threads on.
void call_on_threads(void* argument, void (*function)(void*), uint32_t count);

// Waits for all warps of the core.
INLINE void barrier(void) {
  __asm__ volatile(".insn r 0x6b, 4, 0, x0, x0, %0" : : "r"(CSR(VORTEX_WARPS)) : "memory");
}

// Calls `function`, with up to four word-sized arguments, on the threads whose `predicate` is 1.
// The split, the branch and the join are one statement because a compiler that sees them apart may
// copy the join into both arms, and the threads would then meet with different registers.
#define CALL_IF(predicate, function, first, second, third, fourth)                        \
  call_if((predicate), (void (*)(void))(function), (uint32_t)(first), (uint32_t)(second), \
          (uint32_t)(third), (uint32_t)(fourth))

INLINE void call_if(uint32_t predicate, void (*function)(void), uint32_t first, uint32_t second,
                    uint32_t third, uint32_t fourth) {
  register uint32_t a0 __asm__("a0") = first;
  register uint32_t a1 __asm__("a1") = second;
  register uint32_t a2 __asm__("a2") = third;
  register uint32_t a3 __asm__("a3") = fourth;
  register uint32_t a4 __asm__("a4") = predicate;
  __asm__ volatile(
      ".insn r 0x6b, 2, 0, x0, a4, x0\n"
      "beqz a4, 1f\n"
      "jalr %5\n"
      "1: .insn r 0x6b, 3, 0, x0, x0, x0"
      : "+r"(a0), "+r"(a1), "+r"(a2), "+r"(a3), "+r"(a4)
      : "r"(function)
      : "ra", "a5", "a6", "a7", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "memory");
}

// 1 or 0, hidden from the compiler so that it cannot turn the comparison into a branch.
INLINE uint32_t below(uint32_t one, uint32_t other) {
  uint32_t result;
  __asm__("sltu %0, %1, %2" : "=r"(result) : "r"(one), "r"(other));
  return result;
}

// Where another thread of this core has the local variable at `own`, `distance` threads further on.
INLINE void* on_other_stack(const volatile void* own, int distance) {
  uint32_t address = (uint32_t)own;
  __asm__("" : "+r"(address));
  return (void*)(address - distance * VORTEX_STACK_BYTES);
}

INLINE uint32_t divide_up(uint32_t total, uint32_t parts) { return (total + parts - 1) / parts; }

#endif
