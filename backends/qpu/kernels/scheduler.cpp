#include "qpu/kernels/scheduler.hpp"

#include <algorithm>
#include <random>
#include <stdexcept>

#include "qpu/kernels/timetable.hpp"

namespace aesbench::qpu {
namespace {

class Scheduler {
 public:
  explicit Scheduler(const Graph& graph)
      : graph_(graph), nodes_(graph.nodes()), readers_(nodes_.size()) {
    for (int node = 0; node < size(); ++node) {
      const auto [x, y] = nodes_[node].sources;
      if (x >= 0) readers_[x].push_back(node);
      if (y >= 0 && y != x) readers_[y].push_back(node);
    }
  }

  // Each node's distance from the end of the graph.
  std::vector<int> heights() const {
    std::vector<int> height(nodes_.size());
    for (bool changed = true; changed;) {
      changed = false;
      for (int node = size() - 1; node >= 0; --node) {
        const auto raise = [&](int earlier, int distance) {
          if (earlier < 0 || height[earlier] >= height[node] + distance) return;
          height[earlier] = height[node] + distance;
          changed = true;
        };
        for (const int source : nodes_[node].sources) raise(source, 1);
        for (const Node::Wait wait : nodes_[node].waits) raise(wait.node, wait.distance);
        if (height[node] > 32 * size()) throw std::logic_error("a QPU graph waits for itself");
      }
    }
    return height;
  }

  std::optional<Instructions> attempt(const std::vector<int>& priority, int longest,
                                      std::size_t window) const {
    Timetable table(graph_, readers_);
    std::vector<int> waiting;
    for (int node = 0; node < size(); ++node) {
      if (!table.placed(node)) waiting.push_back(node);
    }
    for (; table.now() < longest; table.next_instruction()) {
      std::vector<int> candidates = waiting;
      candidates.resize(std::min(window, waiting.size()));
      std::ranges::stable_sort(candidates, std::greater{},
                               [&](int node) { return priority[node]; });
      fill_instruction(table, candidates);
      std::erase_if(waiting, [&](int node) { return table.placed(node); });
      if (waiting.empty()) return table.instructions();
    }
    return std::nullopt;
  }

  int size() const { return static_cast<int>(nodes_.size()); }

 private:
  // Loads of constants count as the add ALU's, and TMU signals as the mul ALU's.
  bool suits(int node, Alu alu) const {
    const Node& candidate = nodes_[node];
    return alu == Alu::add
               ? candidate.add_op != AddOp::nop || candidate.kind == Node::Kind::constant
               : candidate.mul_op != MulOp::nop || candidate.kind == Node::Kind::receive;
  }

  bool place_first(Timetable& table, const std::vector<int>& waiting, Alu alu) const {
    return std::ranges::any_of(waiting, [&](int node) {
      return suits(node, alu) && !table.placed(node) && table.ready(node) && table.place(node, alu);
    });
  }

  // The add ALU binds, so the mul ALU chooses first only if that leaves the add ALU a choice.
  void fill_instruction(Timetable& table, const std::vector<int>& waiting) const {
    int tries = 3;
    for (const int node : waiting) {
      if (!suits(node, Alu::mul) || !table.ready(node)) continue;
      Timetable trial = table;
      if (!trial.place(node, Alu::mul)) continue;
      if (place_first(trial, waiting, Alu::add)) {
        table = trial;
        place_first(table, waiting, Alu::mul);
        return;
      }
      if (--tries == 0) break;
    }
    place_first(table, waiting, Alu::add);
    while (place_first(table, waiting, Alu::mul)) {
    }
  }

  const Graph& graph_;
  const std::vector<Node>& nodes_;
  Timetable::Readers readers_;
};

}  // namespace

Instructions schedule(const Graph& graph, int attempts, std::size_t window) {
  constexpr int scale = 16, most_attempts = 1000;
  const Scheduler scheduler(graph);
  const std::vector<int> heights = scheduler.heights();
  std::minstd_rand random;
  std::optional<Instructions> best;
  for (int round = 0; round < attempts || (!best && round < most_attempts); ++round) {
    // Height keeps every chain moving; program order keeps few values alive.
    const int order_weight = static_cast<int>(random() % scale);
    const unsigned jitter = 1 + random() % (4 * scale);
    std::vector<int> priority(heights.size());
    for (int node = 0; node < scheduler.size(); ++node) {
      priority[node] =
          scale * heights[node] - order_weight * node + static_cast<int>(random() % jitter);
    }
    const int longest = best ? static_cast<int>(best->size()) - 1 : 3 * scheduler.size() + 32;
    if (auto code = scheduler.attempt(priority, longest, window)) best = std::move(code);
  }
  if (!best) throw std::logic_error("a QPU graph needs more registers than there are");
  return *best;
}

}  // namespace aesbench::qpu
