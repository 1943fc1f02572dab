// ECB, CBC and CTR round a block cipher: reading, counting, chaining and storing.
#pragma once

#include <string>

#include "qpu/compiler/graph/scheduler.hpp"
#include "qpu/design.hpp"
#include "qpu/kernels/idioms.hpp"

namespace aesbench::qpu {

// Registers from 18 up in file A, and 22 up in B, that this header does not name belong to the
// core.
namespace reg {
inline constexpr unsigned scratch = 16;
inline constexpr Register job = ra(31), jobs = rb(31), passes = ra(30), stride = rb(30);
inline constexpr Register input = ra(29), output = rb(29), keys = ra(28);
// CBC's last ciphertext, or CTR's counters with their bytes in arithmetic order.
inline constexpr Register chain = ra(27);
inline constexpr Register counter_step = rb(28);
}  // namespace reg

// AES on a few vectors. In each, lane 4b + c holds column c of block b.
class Core {
 public:
  virtual ~Core() = default;

  // Runs once, with the table's address in r2 and four times the lane's column in r3.
  virtual void set_up(Listing& listing) const = 0;
  virtual void enter(Graph& graph, const Values& blocks) const = 0;
  // Writes the code from `head`, which ends with enter(), to just before `next`.
  virtual void rounds(Listing& listing, const Instructions& head, Instruction next) const = 0;
  virtual Values leave(Graph& graph) const = 0;
  // How many instructions of leave() can hide each batch of reads from memory.
  virtual int slack() const = 0;
};

// `vectors` is 1 for CBC encryption, where all four quads hold the same block.
std::string program_source(const Core& core, Variant variant, unsigned vectors);

}  // namespace aesbench::qpu
