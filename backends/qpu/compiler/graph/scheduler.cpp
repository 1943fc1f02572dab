#include "qpu/compiler/graph/scheduler.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>

#include "qpu/compiler/graph/encoding.hpp"
#include "qpu/compiler/graph/placement.hpp"

namespace aesbench::qpu {
namespace {

Readers readers_of(const Graph& graph) {
  Readers readers(graph.size());
  for (int node = 0; node < graph.size(); ++node) {
    const auto [first, second] = graph.nodes()[node].sources;
    if (first != no_node) readers[first].push_back(node);
    if (second != no_node && second != first) readers[second].push_back(node);
  }
  return readers;
}

// For each node, the fewest instructions that must follow it. A node may wait for a later one, so
// this goes over the graph until nothing changes.
std::vector<int> heights_of(const Graph& graph) {
  const int impossible_height = 32 * graph.size();
  std::vector<int> heights(graph.size());
  bool changed = true;
  const auto raise = [&](int node, int height) {
    if (node == no_node || heights[node] >= height) return;
    if (height > impossible_height) throw std::logic_error("a QPU graph waits for itself");
    heights[node] = height;
    changed = true;
  };
  while (changed) {
    changed = false;
    for (int node = graph.size() - 1; node >= 0; --node) {
      const Node& later = graph.nodes()[node];
      for (const int source : later.sources) raise(source, heights[node] + 1);
      for (const Node::Wait wait : later.waits) raise(wait.node, heights[node] + wait.distance);
    }
  }
  return heights;
}

// Height keeps every chain moving, and program order keeps few values alive. Each call weighs the
// two differently. The standard's distributions differ between libraries, so none is used.
std::vector<int> jittered_priorities(const std::vector<int>& heights, std::minstd_rand& random) {
  constexpr int height_weight = 16;
  const int order_weight = static_cast<int>(random() % height_weight);
  const unsigned jitter_range = 1 + random() % (4 * height_weight);
  std::vector<int> priorities(heights.size());
  for (int node = 0; node < std::ssize(heights); ++node) {
    const int jitter = static_cast<int>(random() % jitter_range);
    priorities[node] = height_weight * heights[node] - order_weight * node + jitter;
  }
  return priorities;
}

// Loads of constants count as the add ALU's, and TMU signals as the mul ALU's.
bool suits(const Node& node, Alu alu) {
  if (alu == Alu::add) return node.add_op != AddOp::nop || node.kind == Node::Kind::constant;
  return node.mul_op != MulOp::nop || node.kind == Node::Kind::receive;
}

bool may_go(const Timetable& table, int node, Alu alu) {
  return suits(table.node(node), alu) && !table.placed(node) && is_ready(table, node);
}

bool place_first_that_fits(Timetable& table, const std::vector<int>& candidates, Alu alu) {
  for (const int node : candidates) {
    if (may_go(table, node, alu) && place(table, node, alu)) return true;
  }
  return false;
}

// The add ALU binds, so the mul ALU chooses first only if that leaves work for the add ALU.
bool place_pair(Timetable& table, const std::vector<int>& candidates) {
  int tries_left = 3;
  for (const int node : candidates) {
    if (!may_go(table, node, Alu::mul)) continue;
    Timetable trial = table;
    if (!place(trial, node, Alu::mul)) continue;
    if (place_first_that_fits(trial, candidates, Alu::add)) {
      table = std::move(trial);
      return true;
    }
    if (--tries_left == 0) break;
  }
  return false;
}

// The mul ALU has two turns, since it may get both an operation and a TMU signal.
void fill_instruction(Timetable& table, const std::vector<int>& candidates) {
  if (!place_pair(table, candidates)) {
    place_first_that_fits(table, candidates, Alu::add);
    if (!place_first_that_fits(table, candidates, Alu::mul)) return;
  }
  place_first_that_fits(table, candidates, Alu::mul);
}

// Empty if it needs more instructions than that, or more registers than there are.
std::optional<Instructions> attempt(Timetable table, const std::vector<int>& priorities,
                                    std::size_t window, int most_instructions) {
  std::vector<int> waiting;
  for (int node = 0; node < table.graph->size(); ++node) {
    if (!table.placed(node)) waiting.push_back(node);
  }
  while (table.now() < most_instructions) {
    std::vector<int> candidates = waiting;
    candidates.resize(std::min(window, waiting.size()));
    std::ranges::stable_sort(candidates, std::greater{},
                             [&](int node) { return priorities[node]; });
    fill_instruction(table, candidates);
    std::erase_if(waiting, [&](int node) { return table.placed(node); });
    if (waiting.empty()) return instructions_of(std::move(table));
    start_next_instruction(table);
  }
  return std::nullopt;
}

}  // namespace

Instructions schedule(const Graph& graph, int attempts, std::size_t window) {
  constexpr int most_attempts = 1000;  // while none has succeeded
  const Readers readers = readers_of(graph);
  const std::vector<int> heights = heights_of(graph);
  const Timetable empty(graph, readers);
  std::minstd_rand random;
  std::optional<Instructions> best;
  int most_instructions = 3 * graph.size() + 32;  // past which an attempt is surely stuck
  for (int made = 0; made < attempts || (!best && made < most_attempts); ++made) {
    auto code = attempt(empty, jittered_priorities(heights, random), window, most_instructions);
    if (!code) continue;
    most_instructions = static_cast<int>(code->size()) - 1;
    best = std::move(code);
  }
  if (!best) throw std::logic_error("a QPU graph needs more registers than there are");
  return *best;
}

}  // namespace aesbench::qpu
