// Start-up: every thread of every warp gets a stack and calls kernel().
#include "abi.h"

.macro tmc count
  .insn r 0x6b, 0, 0, x0, \count, x0
.endm
.macro wspawn count, address
  .insn r 0x6b, 1, 0, x0, \count, \address
.endm
.macro function name
  .globl \name
  .type \name, @function
\name:
.endm

.section .text.start, "ax"
function _start
  csrr a0, VORTEX_WARPS
  la a1, 1f
  wspawn a0, a1
1:
  csrr a0, VORTEX_THREADS
  tmc a0
  csrr a0, VORTEX_THREAD_IN_CORE
  slli a0, a0, 10
  li sp, VORTEX_STACK_TOP
  sub sp, sp, a0
  jal kernel
  tmc zero
.size _start, . - _start

// The mask changes across a call, where the compiler expects only saved registers to survive.
// Threads that are off keep theirs.
function call_on_threads
  addi sp, sp, -16
  sw ra, 0(sp)
  tmc a2
  jalr a1
  csrr a0, VORTEX_THREADS
  tmc a0
  lw ra, 0(sp)
  addi sp, sp, 16
  ret
.size call_on_threads, . - call_on_threads
