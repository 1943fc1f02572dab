// `fixsliced` over units, in every mode. Vector v holds block v of each of a pass's four units.
#include <cstddef>

#include "qpu/kernels/burst_programs.hpp"
#include "qpu/kernels/fixsliced.hpp"
#include "qpu/kernels/tweaks.hpp"

namespace aesbench::qpu {
namespace {

class UnitWriter {
 public:
  explicit UnitWriter(Variant variant)
      : variant_(variant),
        mode_(variant.cipher.mode),
        core_(variant, false),
        out_(to_string(mode_) + "_") {}

  std::string write() {
    const Instructions head = read_and_enter(), tail = leave_and_chain();
    out_.line("# {} {}, in units", to_string(variant_.cipher), to_string(variant_.direction));
    set_up();
    out_.block(prepare_first_pass(), {head.front()});
    out_.label("iteration");
    core_.rounds(out_, head, tail.front());
    out_.block(tail);
    store();
    for (unsigned i = 0; i < fields_read_ahead(); ++i) out_.line("nop; ldtmu{}", i % 2);
    finish_by_uniforms(out_);
    return out_.text();
  }

 private:
  static constexpr int attempts = 12;
  // Each lane's unit, and the bytes from one unit's blocks to the next's.
  static constexpr Register unit = ra(27), unit_pitch = rb(28), pitch = rb(30);
  static constexpr Register last_column = ra(31);
  // What is added after the cipher. A stream's chain is in rb0 upwards instead.
  static constexpr Register tweak_homes[] = {ra(16), rb(16), ra(17), rb(17),
                                             rb(18), rb(19), rb(20), rb(21)};
  static constexpr Register keystream_bits = rb(16), block_before = rb(16);

  bool counts() const { return mode_ == Mode::ctr || mode_ == Mode::gcm; }

  void set_up() {
    column_offsets(out_);
    out_.line("shr r2, elem_num, 2");
    out_.line("mov {}, unif", reg::passes.name());
    out_.line("mov ra0, unif");
    out_.line("mov {}, unif", reg::output.name());
    out_.line("ldi r0, {}", sizeof(Unit));
    out_.line("mul24 r0, r0, r2");
    out_.line("add {}, unif, r0", unit.name());
    out_.line("mov r1, unif");
    out_.line("shl r0, r1, 3");
    out_.line("mov {}, r1", pitch.name());
    out_.line("mov {}, r0", unit_pitch.name());
    out_.line("mul24 r0, r0, r2");
    out_.line("add {}, ra0, r0", reg::input.name());
    if (mode_ == Mode::xts) tweaks::set_up(out_);
    if (counts()) out_.line("ldi {}, [0,0,0,1,0,0,0,1,0,0,0,1,0,0,0,1]", last_column.name());
    core_.set_up(out_);
    out_.line("nop");
  }

  // The key, the block, the steps and the keystream's bits: as many as the mode needs.
  unsigned fields_read_ahead() const {
    if (variant_.serial()) return 0;
    if (counts()) return 4;
    if (mode_ == Mode::xts) return 3;
    return mode_ == Mode::cbc ? 2 : 1;
  }

  void request_fields(Graph& graph, Value from, unsigned count) const {
    struct Field {
      std::size_t offset;
      bool by_column;
    };
    constexpr Field fields[] = {{offsetof(Unit, key), false},
                                {offsetof(Unit, block), true},
                                {offsetof(Unit, steps), false},
                                {offsetof(Unit, keystream_bits), true}};
    for (const Field& field : std::span(fields).first(count)) {
      const Value start = field.by_column ? from + graph.read(Fixsliced::offsets[0]) : from;
      graph.request(field.offset == 0 ? start : start + graph.constant(field.offset));
    }
  }

  // Of the first `count` blocks of each unit.
  Values addresses(Graph& graph, Value first, unsigned count = Unit::blocks) const {
    Values all;
    for (unsigned i = 0; i < count; ++i) {
      const Value offset = graph.read(Fixsliced::offsets[i]);
      if (!variant_.serial()) {
        // Units are aligned to their size, so adding bytewise needs no carry.
        all.push_back(graph.apply(MulOp::v8adds, first, offset));
      } else {
        all.push_back(i == 0 ? first + offset : all.back() + graph.read(pitch));
      }
    }
    return all;
  }

  Instructions prepare_first_pass() const {
    Graph graph(reg::scratch);
    if (!variant_.serial()) {
      request_fields(graph, graph.read(unit), fields_read_ahead());
      return schedule(graph, 1);
    }
    const Value before = graph.apply(AddOp::add, graph.read(reg::input), -int{block_bytes});
    const Values ivs = graph.load(addresses(graph, before));
    for (unsigned i = 0; i < Unit::blocks; ++i) graph.assign(rb(i), ivs[i]);
    request_fields(graph, graph.read(unit), 1);
    graph.assign(reg::keys, graph.receive());
    return schedule(graph, 1);
  }

  // Only the last column counts, and it wraps by itself, as GCM's does.
  static Values counters(Graph& graph, Value first, Value steps) {
    const Value one = graph.read(last_column);
    Value ahead = graph.apply(MulOp::mul24, steps, one);
    Values numbers(Unit::blocks);
    for (unsigned i = Unit::blocks - 1; i > 0; --i) {
      numbers[i] = first + ahead;
      if (i > 1) ahead = graph.apply(MulOp::v8subs, ahead, one);
    }
    numbers[0] = first;
    return graph.reverse_bytes(numbers);
  }

  static void add_tweaks(Graph& graph, Values& blocks, Value earlier, Value steps) {
    Value tweak = tweaks::times_x_to(graph, earlier, steps);
    for (unsigned i = 0; i < Unit::blocks; ++i) {
      tweak = graph.assign(tweak_homes[i], i == 0 ? tweak : tweaks::doubled(graph, tweak));
      blocks[i] = blocks[i] ^ tweak;
    }
  }

  Instructions read_and_enter() const {
    Graph graph(reg::scratch);
    Values fields;
    while (fields.size() < fields_read_ahead()) fields.push_back(graph.move(graph.receive()));
    graph.restart_lookups();
    if (!fields.empty()) graph.assign(reg::keys, fields[0]);
    Values blocks;
    if (counts()) {
      blocks = counters(graph, fields[1], fields[2]);
      graph.assign(keystream_bits, fields[3]);
    } else {
      // Only XTS has work to do while it waits.
      const int distance = mode_ == Mode::xts ? core_.slack() : 1;
      blocks = graph.load(addresses(graph, graph.read(reg::input)), distance);
    }
    if (mode_ == Mode::xts) add_tweaks(graph, blocks, fields[1], fields[2]);
    if (variant_.serial()) {
      for (unsigned i = 0; i < Unit::blocks; ++i) blocks[i] = blocks[i] ^ graph.read(rb(i));
    } else if (mode_ == Mode::cbc) {
      graph.assign(block_before, fields[1]);
    }
    core_.enter(graph, blocks);
    return schedule(graph, attempts);
  }

  // What the mode adds to the cipher's output, if anything.
  Values added_after(Graph& graph) const {
    Values added;
    if (mode_ == Mode::xts) {
      for (const Register home : tweak_homes) added.push_back(graph.read(home));
    } else if (counts()) {
      added = graph.load(addresses(graph, graph.read(reg::input)), core_.slack());
    } else if (mode_ == Mode::cbc && !variant_.serial()) {
      added = graph.load(addresses(graph, graph.read(reg::input), Unit::blocks - 1), core_.slack());
      added.insert(added.begin(), graph.read(block_before));
    }
    return added;
  }

  std::size_t pass_bytes() const {
    return variant_.serial() ? block_bytes : Unit::in_a_pass * Unit::bytes;
  }

  // Leaves vector i in rb<i>.
  Instructions leave_and_chain() const {
    Graph graph(reg::scratch);
    Values blocks =
        counts() ? Fixsliced::leave_masked(graph, graph.read(keystream_bits)) : core_.leave(graph);
    const Values added = added_after(graph);
    for (unsigned i = 0; i < added.size(); ++i) blocks[i] = blocks[i] ^ added[i];
    graph.assign(reg::input, graph.read_plus(reg::input, pass_bytes()));
    if (!variant_.serial()) {
      const Value next = graph.read_plus(unit, Unit::in_a_pass * sizeof(Unit));
      graph.restart_lookups();
      request_fields(graph, graph.assign(unit, next), fields_read_ahead());
    }
    for (unsigned i = 0; i < Unit::blocks; ++i) graph.assign(rb(i), blocks[i]);
    return schedule(graph, attempts);
  }

  // A unit lies in four columns of the VPM, so each takes a transfer of its own.
  void store() {
    out_.line("ldi r1, {:#x}", store_gap_setup - block_bytes);
    out_.line("mov r2, {}", reg::output.name());
    out_.line("ldi r3, {}", pass_bytes());
    out_.line("sub.setf {0}, {0}, 1", reg::passes.name());
    fill_vpm(out_, Unit::blocks);
    out_.line("add vw_setup, r1, {}", pitch.name());
    for (unsigned quad = 0; quad < Unit::in_a_pass; ++quad) {
      out_.line("ldi vw_setup, {:#x}", store_setup(Unit::blocks, 4, 4 * quad));
      out_.line("mov vw_addr, r2");
      if (quad + 1 == Unit::in_a_pass) break;
      out_.line("add r2, r2, {}", unit_pitch.name());
      out_.line("mov -, vw_wait");
    }
    out_.branch({"brr.anynz", "iteration"});
    out_.line("add {0}, r3, {0}", reg::output.name());
    finish_store(out_);
  }

  Variant variant_;
  Mode mode_;
  Fixsliced core_;
  Listing out_;
};

}  // namespace

std::string unit_program(Variant variant) { return UnitWriter(variant).write(); }

}  // namespace aesbench::qpu
