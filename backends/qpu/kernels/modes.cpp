#include "qpu/kernels/modes.hpp"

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
      Graph first;
      request(first, first.read(reg::input));
      out_.block(schedule(first, 1), {head.front()});
    }
    out_.label("pass");
    core_.rounds(out_, head, tail.front());
    out_.block(tail);
    store();
    // The last pass has read ahead like any other.
    for (unsigned i = 0; i < vectors_ && !counts(); ++i) out_.line("nop; ldtmu{}", i % 2);
    out_.finish(reg::job, reg::jobs);
    return out_.text();
  }

 private:
  bool counts() const { return variant_.cipher.mode == Mode::ctr; }
  bool unchains() const { return variant_.cipher.mode == Mode::cbc && !variant_.serial(); }

  void set_up() {
    out_.line("and r3, elem_num, 3");
    out_.line("shl r3, r3, 2");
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
    Graph graph;
    const Value first_block =
        graph.apply(MulOp::mul24, graph.read(reg::job), graph.constant(4 * vectors_));
    const Value block = first_block + graph.read(ra(0));
    const Value offset = graph.apply(MulOp::mul24, block, graph.read(reg::counter_step));
    graph.assign(reg::chain, reverse_bytes(graph, {graph.read(reg::chain)})[0] + offset);
    out_.block(schedule(graph, 1));
    out_.line("nop");
  }

  static Values reverse_bytes(Graph& graph, Values words) {
    const Value even = graph.constant(0x00ff00ff), odd = graph.constant(0xff00ff00);
    for (Value& word : words) {
      const Value low = graph.rotate_bits_right(graph.mask_bytes(word, odd), 24);
      const Value high = graph.rotate_bits_right(graph.mask_bytes(word, even), 8);
      word = graph.merge_bytes(low, high);
    }
    return words;
  }

  Values counters(Graph& graph) const {
    const Value step = graph.read(reg::counter_step);
    const Value four_blocks = graph.apply(MulOp::mul24, step, 4);
    Values numbers = {graph.read(reg::chain)};
    while (numbers.size() < vectors_) numbers.push_back(numbers.back() + four_blocks);
    Values blocks = reverse_bytes(graph, numbers);
    const Value stride_blocks = graph.apply(AddOp::shr, graph.read(reg::stride), 4);
    graph.assign(reg::chain, numbers[0] + graph.apply(MulOp::mul24, stride_blocks, step));
    return blocks;
  }

  void request(Graph& graph, Value addresses) const {
    const Value step = vectors_ > 1 ? graph.constant(vector_bytes) : Value{};
    for (unsigned i = 0; i < vectors_; ++i) {
      if (i > 0) addresses = addresses + step;
      graph.request(graph.move(addresses));
    }
  }

  Instructions read_and_enter() const {
    Graph graph;
    Values blocks = counts() ? counters(graph) : Values{};
    while (blocks.size() < vectors_) {
      const Value block = graph.receive();
      blocks.push_back(variant_.serial() ? block ^ graph.read(reg::chain) : graph.move(block));
    }
    core_.enter(graph, blocks);
    return schedule(graph, attempts);
  }

  // Leaves vector i in rb<i>.
  Instructions leave_and_chain() const {
    Graph graph;
    Values blocks = core_.leave(graph);
    const Value input = graph.read(reg::input);
    if (counts() || unchains()) {
      // The IV lies just before the input, so CBC's first block is like any other.
      request(graph, counts() ? input : graph.apply(AddOp::add, input, -int{block_bytes}));
      for (unsigned i = 0; i < vectors_; ++i) {
        blocks[i] = blocks[i] ^ graph.receive(i == 0 ? core_.slack() : 1);
      }
    }
    const Value next = graph.assign(reg::input, input + graph.read(reg::stride));
    if (!counts()) request(graph, next);
    for (unsigned i = 0; i < vectors_; ++i) blocks[i] = graph.assign(rb(i), blocks[i]);
    if (variant_.serial()) graph.assign(reg::chain, blocks[0]);
    return schedule(graph, attempts);
  }

  // Twelve QPUs cannot each keep 8 of the VPM's 64 rows, so the rows go with the mutex. Holding it
  // to the end of the transfer is also safe whatever the DMA engine shares between QPUs.
  void store() {
    const unsigned words = variant_.serial() ? block_bytes / 4 : lanes;
    out_.line("mov r0, mutex");
    out_.line("ldi vw_setup, 0x00001a00");
    for (unsigned i = 0; i < vectors_; ++i) out_.line("mov vpm, rb{}", i);
    out_.line("ldi vw_setup, 0xc0000000");
    out_.line("ldi vw_setup, {:#x}", 0x80004000 | vectors_ << 23 | words << 16);
    out_.line("mov vw_addr, {0}; mov r0, {0}", reg::output.name());
    out_.line("sub.setf {0}, {0}, 1", reg::passes.name());
    out_.line("brr.anynz -, pass");
    out_.line("add {}, r0, {}", reg::output.name(), reg::stride.name());
    out_.line("mov -, vw_wait");
    out_.line("mov mutex, 0");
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
