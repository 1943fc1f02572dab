#include "qpu/kernels/burst_programs.hpp"
#include "qpu/kernels/tweaks.hpp"

namespace aesbench::qpu {
namespace {

constexpr Register running_tweak = ra(30), turns_left = ra(29), next_output = rb(30);
constexpr Register lane_offset = rb(29);

// Leaves the vectors to store in rb0 upwards.
Instructions turn_of_tweaks() {
  Graph graph(22);
  const Value half_way = graph.constant(blocks_between_tweaks / 2);
  Value tweak = graph.read(running_tweak);
  for (unsigned i = 0; i < tweaks_in_a_turn; ++i) {
    graph.assign(rb(i), graph.move(tweak));
    tweak = tweaks::times_x_to(graph, tweaks::times_x_to(graph, tweak, half_way), half_way);
  }
  graph.assign(running_tweak, tweak);
  return schedule(graph, 4);
}

}  // namespace

std::string tweak_program() {
  Listing out("tweak_");
  out.line("# XTS tweaks, {} blocks apart", blocks_between_tweaks);
  column_offsets(out);
  out.line("shl {}, elem_num, 2", lane_offset.name());
  tweaks::set_up(out);
  out.label("vector");
  out.line("add tmu0_s, unif, {}", lane_offset.name());
  out.line("nop; ldtmu0");
  out.line("mov {}, r4", running_tweak.name());
  out.line("mov {}, unif", next_output.name());
  out.line("mov {}, unif", turns_left.name());
  out.label("turn");
  out.block(turn_of_tweaks());
  start_store(out, tweaks_in_a_turn, lanes, next_output);
  out.line("ldi r1, {}", tweaks_in_a_turn * vector_bytes);
  out.line("sub.setf {0}, {0}, 1", turns_left.name());
  out.branch({"brr.anynz", "turn"});
  out.line("add {0}, r1, {0}", next_output.name());
  finish_store(out);
  loop_if_uniform(out, "vector");
  finish_by_uniforms(out);
  return out.text();
}

}  // namespace aesbench::qpu
