#include "qpu/kernels/modes.hpp"

#include <algorithm>

namespace aesbench::qpu {
namespace {

constexpr int attempts = 12;

class ModeWriter {
 public:
  ModeWriter(const Core& core, Variant variant, unsigned vectors)
      : core_(core), variant_(variant), vectors_(vectors) {}

  std::string write() {
    const Instructions head = read_and_enter(), tail = leave_and_chain();
    out_.line("# {} {}", to_string(variant_.cipher), to_string(variant_.direction));
    set_up();
    if (!counts()) {
      Graph first(reg::scratch);
      read_ahead(first, first.read(reg::input), 1);
      out_.block(schedule(first, 1), {head.front()});
    }
    out_.label("iteration");
    core_.rounds(out_, head, tail.front());
    out_.block(tail);
    store();
    // The last pass has read ahead like any other.
    for (unsigned i = 0; i < vectors_ - held_vectors() && !counts(); ++i)
      out_.line("nop; ldtmu{}", i % 2);
    out_.finish(reg::job, reg::jobs);
    return out_.text();
  }

 private:
  bool counts() const { return variant_.cipher.mode == Mode::ctr; }
  bool unchains() const { return variant_.cipher.mode == Mode::cbc && !variant_.serial(); }

  void set_up() {
    column_offsets(out_);
    out_.line("shl r1, elem_num, 2");
    for (const Register target : {reg::job, reg::jobs, reg::passes}) {
      out_.line("mov {}, unif", target.name());
    }
    out_.line("add {}, unif, {}", reg::input.name(), variant_.serial() ? "r3" : "r1");
    for (const Register target : {reg::output, reg::stride, reg::keys}) {
      out_.line("mov {}, unif", target.name());
    }
    out_.line("mov r2, unif");
    if (counts() || variant_.serial()) {
      out_.line("mov -, unif  # the number of rounds is built in");
      out_.line("add tmu0_s, unif, r3");
      out_.line("nop; ldtmu0");
      out_.line("mov {}, r4", reg::chain.name());
    }
    core_.set_up(out_);
    if (counts()) set_up_counters();
  }

  // Only column 3 counts. The host ends a launch before its 32 bits would wrap.
  void set_up_counters() {
    out_.line("ldi {}, [0,0,0,1,0,0,0,1,0,0,0,1,0,0,0,1]", reg::counter_step.name());
    out_.line("shr {}, elem_num, 2", ra(0).name());
    out_.line("nop");
    Graph graph(reg::scratch);
    const Value blocks_in_a_pass = graph.constant(4 * vectors_);
    const Value first_block = graph.apply(MulOp::mul24, graph.read(reg::job), blocks_in_a_pass);
    const Value block = first_block + graph.read(ra(0));
    const Value offset = graph.apply(MulOp::mul24, block, graph.read(reg::counter_step));
    graph.assign(reg::chain, graph.reverse_bytes({graph.read(reg::chain)})[0] + offset);
    out_.block(schedule(graph, 1));
    out_.line("nop");
  }

  Values counters(Graph& graph) const {
    const Value step = graph.read(reg::counter_step);
    const Value four_blocks = graph.apply(MulOp::mul24, step, 4);
    Values numbers = {graph.read(reg::chain)};
    while (numbers.size() < vectors_) numbers.push_back(numbers.back() + four_blocks);
    Values blocks = graph.reverse_bytes(numbers);
    const Value stride_blocks = graph.apply(AddOp::shr, graph.read(reg::stride), 4);
    graph.assign(reg::chain, numbers[0] + graph.apply(MulOp::mul24, stride_blocks, step));
    return blocks;
  }

  Values addresses_from(Graph& graph, Value first) const {
    const Value step = vectors_ > 1 ? graph.constant(vector_bytes) : Value{};
    Values addresses = {first};
    while (addresses.size() < vectors_) addresses.push_back(addresses.back() + step);
    return addresses;
  }

  // The vectors of the next pass for which the TMUs have no room. They wait in ra0 upwards.
  unsigned held_vectors() const { return vectors_ - std::min(vectors_, lookups_in_flight); }

  void read_ahead(Graph& graph, Value first, int distance) const {
    const Values addresses = addresses_from(graph, first);
    const auto in_flight = addresses.begin() + held_vectors();
    const Values held = graph.load({addresses.begin(), in_flight}, distance);
    for (unsigned i = 0; i < held.size(); ++i) graph.assign(ra(i), held[i]);
    std::for_each(in_flight, addresses.end(), [&](Value address) { graph.request(address); });
  }

  Instructions read_and_enter() const {
    Graph graph(reg::scratch);
    Values blocks = counts() ? counters(graph) : Values{};
    while (blocks.size() < held_vectors()) blocks.push_back(graph.read(ra(blocks.size())));
    while (blocks.size() < vectors_) {
      const Value block = graph.receive();
      blocks.push_back(variant_.serial() ? block ^ graph.read(reg::chain) : graph.move(block));
    }
    graph.restart_lookups();
    core_.enter(graph, blocks);
    return schedule(graph, attempts);
  }

  // Leaves vector i in rb<i>.
  Instructions leave_and_chain() const {
    Graph graph(reg::scratch);
    Values blocks = core_.leave(graph);
    const Value input = graph.read(reg::input);
    if (counts() || unchains()) {
      // The IV lies just before the input, so CBC's first block is like any other.
      const Value first = counts() ? input : graph.apply(AddOp::add, input, -int{block_bytes});
      const Values added = graph.load(addresses_from(graph, first), core_.slack());
      for (unsigned i = 0; i < vectors_; ++i) blocks[i] = blocks[i] ^ added[i];
    }
    const Value next = graph.assign(reg::input, input + graph.read(reg::stride));
    if (!counts()) read_ahead(graph, next, core_.slack());
    for (unsigned i = 0; i < vectors_; ++i) blocks[i] = graph.assign(rb(i), blocks[i]);
    if (variant_.serial()) graph.assign(reg::chain, blocks[0]);
    return schedule(graph, attempts);
  }

  void store() {
    start_store(out_, vectors_, variant_.serial() ? block_bytes / 4 : lanes, reg::output);
    out_.line("sub.setf {0}, {0}, 1", reg::passes.name());
    out_.branch({"brr.anynz", "iteration"});
    out_.line("add {}, r0, {}", reg::output.name(), reg::stride.name());
    finish_store(out_);
  }

  const Core& core_;
  Variant variant_;
  unsigned vectors_;
  Listing out_;
};

}  // namespace

std::string program_source(const Core& core, Variant variant, unsigned vectors) {
  return ModeWriter(core, variant, vectors).write();
}

}  // namespace aesbench::qpu
