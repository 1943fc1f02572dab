// Bitsliced AES without ShiftRows (fixslicing: Adomnicai and Peyrin, 2020).
//
// Plane i holds bit i of 32 blocks: a lane is a column of 8 blocks, and its bytes are the rows.
// Skipping ShiftRows leaves row r skewed by r * s columns, where s moves by one each round.
// MixColumns follows the skew by rotating quads. r5 gives the amount, so one loop body serves all
// four skews and the whole program fits the instruction cache.
#include "common/chain.hpp"
#include "qpu/kernels/modes.hpp"

namespace aesbench::qpu {
namespace {

constexpr unsigned planes = 8;
constexpr std::uint32_t low_bits = 0x01010101;
constexpr unsigned round_key_bytes = planes * block_bytes;

// Minus the skew. It is 0 after the last round, so it also ends the loop.
constexpr Register turn = ra(26);
constexpr Register next_key = ra(25);
constexpr Register key_step = rb(27);
// For each plane, where this lane's word lies within a round key.
constexpr Register key_offsets[planes] = {rb(22), ra(22), rb(23), ra(23),
                                          rb(24), ra(24), rb(25), rb(26)};

bool is_inverse(Variant variant) {
  return common::uses_inverse_cipher(variant.cipher.mode, variant.direction);
}

int first_turn(Variant variant) { return (is_inverse(variant) ? -1 : 1) * variant.cipher.rounds(); }

Values read_planes(Graph& graph, Register (*file)(unsigned)) {
  Values state;
  for (unsigned i = 0; i < planes; ++i) state.push_back(graph.read(file(i)));
  return state;
}

void assign_planes(Graph& graph, Register (*file)(unsigned), const Values& state) {
  for (unsigned i = 0; i < planes; ++i) graph.assign(file(i), state[i]);
}

// Exchanges the number of the vector with the number of the bit in each byte.
Values transpose(Graph& graph, Values x) {
  const Value masks[] = {graph.constant(0x55555555), graph.constant(0x33333333),
                         graph.constant(0x0f0f0f0f)};
  for (int stage = 0; stage < 3; ++stage) {
    const int span = 1 << stage;
    for (unsigned i = 0; i < planes; ++i) {
      if ((i & span) != 0) continue;
      const Value change = (graph.apply(AddOp::shr, x[i], span) ^ x[i + span]) & masks[stage];
      x[i + span] = x[i + span] ^ change;
      x[i] = x[i] ^ graph.apply(AddOp::shl, change, span);
    }
  }
  return x;
}

// Keys are 128-byte aligned, so the mul ALU's bytewise addition never needs a carry.
void request_key(Graph& graph, Value key) {
  const Value base = graph.assign(r5, graph.move(key));
  for (const Register offset : key_offsets) {
    graph.request(graph.apply(MulOp::v8adds, base, graph.read(offset)));
  }
  graph.assign(next_key, base + graph.read(key_step));
}

Values add_key(Graph& graph, Values state) {
  for (Value& plane : state) plane = plane ^ graph.receive();
  return state;
}

Values times_two(Values x) {
  std::rotate(x.begin(), x.end() - 1, x.end());
  for (const int bit : {1, 3, 4}) x[bit] = x[bit] ^ x[0];
  return x;
}

Values sum(Values x, const Values& y) {
  for (unsigned i = 0; i < planes; ++i) x[i] = x[i] ^ y[i];
  return x;
}

// Each byte's neighbour `rows` further down its column, given r5 = rows * turn.
Values below(Graph& graph, Values x, int rows) {
  for (Value& plane : x) plane = graph.rotate_bits_right(graph.rotate_quads_by_r5(plane), 8 * rows);
  return x;
}

// From file A to file B.
Instructions mix_columns(bool inverse) {
  Graph graph;
  const Values state = read_planes(graph, ra);
  const Value amount = graph.read(turn);
  graph.assign(r5, graph.move(amount));
  const Values next = below(graph, state, 1);
  const Values pairs = sum(state, next);
  const Values near = sum(times_two(pairs), next);
  graph.assign(r5, graph.apply(MulOp::mul24, amount, 2));
  Values mixed = sum(near, below(graph, pairs, 2));
  // InvMixColumns is MixColumns times 4x^2 + 5.
  if (inverse) mixed = sum(mixed, times_two(times_two(sum(mixed, below(graph, mixed, 2)))));
  assign_planes(graph, rb, mixed);
  return schedule(graph, 60);
}

// From file B to file A. It also asks for the next key and counts the round.
Instructions add_key_and_substitute(bool inverse) {
  Graph graph;
  Values state = add_key(graph, read_planes(graph, rb));
  request_key(graph, graph.read(next_key));
  graph.assign(turn,
               graph.setting_flags(graph.apply(AddOp::add, graph.read(turn), inverse ? 1 : -1)));
  if (inverse) {
    common::inverse_sbox_circuit(state.data());
  } else {
    common::sbox_circuit(state.data());
  }
  assign_planes(graph, ra, state);
  return schedule(graph, 60);
}

struct Round {
  Instructions mix, substitute;
};

template <bool inverse>
const Round& round_code() {
  static const Round round{mix_columns(inverse), add_key_and_substitute(inverse)};
  return round;
}

class Fixsliced final : public Core {
 public:
  explicit Fixsliced(Variant variant) : variant_(variant) {}

  void set_up(Listing& listing) const override {
    listing.line("ldi {}, {}", key_step.name(), round_key_bytes);
    for (const Register offset : key_offsets) {
      listing.line("mov {}, r3", offset.name());
      if (offset != key_offsets[planes - 1]) listing.line("sub r3, r3, -16");
    }
  }

  void enter(Graph& graph, const Values& blocks) const override {
    Values state = blocks;
    // The skew must end at 0, so after 10 or 14 rounds it must start at 2.
    if (first_turn(variant_) % 4 != 0) {
      const Value even = graph.constant(0x00ff00ff), odd = graph.constant(0xff00ff00);
      for (Value& x : state) {
        const Value moved = graph.rotate_quads(graph.mask_bytes(x, odd), 2);
        x = graph.merge_bytes(graph.mask_bytes(x, even), moved);
      }
    }
    request_key(graph, graph.read(reg::keys));
    graph.assign(turn, graph.constant(first_turn(variant_)));
    if (variant_.serial()) {
      // A lone block lives in bit 0 of each byte, and the other bits may hold anything.
      for (int i = 1; i < int{planes}; ++i) state.push_back(graph.apply(AddOp::shr, state[0], i));
    } else {
      state = transpose(graph, state);
    }
    assign_planes(graph, rb, state);
  }

  void rounds(Listing& listing, const Instructions& head, Instruction next) const override {
    const Round& round = is_inverse(variant_) ? round_code<true>() : round_code<false>();
    listing.block(head, {round.substitute.front()}, "brr -, substitute");
    listing.label("mix");
    listing.block(round.mix, {round.substitute.front()});
    listing.label("substitute");
    listing.block(round.substitute, {round.mix.front(), next}, "brr.anynz -, mix");
    listing.label("output");
  }

  Values leave(Graph& graph) const override {
    const Values state = add_key(graph, read_planes(graph, ra));
    if (!variant_.serial()) return transpose(graph, state);
    const Value mask = graph.constant(low_bits);
    Value block = state[0] & mask;
    for (int i = 1; i < int{planes}; ++i)
      block = block ^ graph.apply(AddOp::shl, state[i] & mask, i);
    return {block};
  }

  int slack() const override { return 40; }

 private:
  Variant variant_;
};

std::string source(Variant variant) {
  return program_source(Fixsliced(variant), variant, variant.serial() ? 1 : planes);
}

// Round, plane, column; skewed as the state is, and carrying the S-box's constant.
Words keys(const common::RoundKeys& forward, Variant variant) {
  const bool inverse = is_inverse(variant);
  const common::RoundKeys keys = inverse ? common::inverse_keys(forward) : forward;
  Words words(4 * planes * (keys.rounds + 1));
  for (int round = 0; round <= keys.rounds; ++round) {
    const int minus_skew = first_turn(variant) + (inverse ? round : -round);
    const bool carries_constant = round != (inverse ? keys.rounds : 0);
    for (int column = 0; column < 4; ++column) {
      std::uint32_t word = carries_constant ? common::sbox_constant * low_bits : 0;
      for (int row = 0; row < 4; ++row) {
        word ^= keys.words[4 * round + ((column + row * minus_skew) & 3)] & 0xffU << 8 * row;
      }
      for (unsigned plane = 0; plane < planes; ++plane) {
        words[4 * (planes * round + plane) + column] = (word >> plane & low_bits) * 0xff;
      }
    }
  }
  return words;
}

}  // namespace

const Design fixsliced_design = {
    .source = source,
    .keys = keys,
    .table = [](Variant) { return Words{}; },
    .pass_bytes = planes * vector_bytes,
    .round_slots = [](Variant variant) { return is_inverse(variant) ? 260U : 200U; },
    .overlaps_copies = true,
};

}  // namespace aesbench::qpu
