// Short runs of assembly that several of our programs share.
#pragma once

#include "qpu/compiler/listing.hpp"

namespace aesbench::qpu {

// Leaves four times each lane's column in r3.
inline void column_offsets(Listing& out) {
  out.line("and r3, elem_num, 3");
  out.line("shl r3, r3, 2");
}

// Branches if the next uniform is not 0.
inline void loop_if_uniform(Listing& out, std::string_view label) {
  out.line("mov.setf -, unif");
  out.branch({"brr.anynz", label});
  out.nops(branch_delay_slots);
}

// Ends a job whose last two uniforms are its number and the count of jobs.
inline void finish_by_uniforms(Listing& out) {
  out.line("mov ra0, unif");
  out.line("mov rb0, unif");
  out.finish(ra(0), rb(0));
}

// The two setups of a DMA store. To the first, add the bytes from the end of one row in memory to
// the start of the next.
inline constexpr std::uint32_t store_gap_setup = 0xc0000000;
constexpr std::uint32_t store_setup(unsigned rows, unsigned words, unsigned first_column = 0) {
  return 0x80004000 | rows << 23 | words << 16 | first_column << 3;
}

// From rb0 upwards. Twelve QPUs cannot each keep 8 of the VPM's 64 rows, so the rows go with the
// mutex. Holding it to the end of the transfer is also safe whatever the DMA engine shares.
inline void fill_vpm(Listing& out, unsigned rows) {
  out.line("mov r0, mutex");
  out.line("ldi vw_setup, 0x00001a00");
  for (unsigned i = 0; i < rows; ++i) out.line("mov vpm, rb{}", i);
}

// Stores the first words of those rows, side by side in memory. The address is left in r0.
inline void start_store(Listing& out, unsigned rows, unsigned words, Register address) {
  fill_vpm(out, rows);
  out.line("ldi vw_setup, {:#x}", store_gap_setup);
  out.line("ldi vw_setup, {:#x}", store_setup(rows, words));
  out.line("mov vw_addr, {0}; mov r0, {0}", address.name());
}

// Two instructions, so they fit a branch's delay slots.
inline void finish_store(Listing& out) {
  out.line("mov -, vw_wait");
  out.line("mov mutex, 0");
}

}  // namespace aesbench::qpu
