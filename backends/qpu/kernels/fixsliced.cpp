#include "qpu/kernels/fixsliced.hpp"

#include <algorithm>

namespace aesbench::qpu {
namespace {

constexpr unsigned planes = Fixsliced::planes;
constexpr std::uint32_t low_bits = 0x01010101;
constexpr unsigned round_key_bytes = planes * block_bytes;

// Minus the skew. It is 0 after the last round, so it also ends the loop.
constexpr Register turn = ra(26);
constexpr Register next_key = ra(25);
constexpr Register key_step = rb(27);
// The first planes of the next round key wait here, and the rest in the TMUs.
constexpr Register held_key[] = {ra(18), ra(19), ra(20), ra(21)};
static_assert(std::size(held_key) + lookups_in_flight == planes);
// Long enough for a read that misses both caches.
constexpr int key_latency = 17;

int first_turn(Variant variant) { return (variant.inverse() ? -1 : 1) * variant.cipher.rounds(); }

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
  Values addresses;
  for (const Register offset : Fixsliced::offsets) {
    addresses.push_back(graph.apply(MulOp::v8adds, base, graph.read(offset)));
  }
  const auto in_flight = addresses.begin() + std::size(held_key);
  const Values held = graph.load({addresses.begin(), in_flight}, key_latency);
  for (unsigned i = 0; i < held.size(); ++i) graph.assign(held_key[i], held[i]);
  std::for_each(in_flight, addresses.end(), [&](Value address) { graph.request(address); });
  graph.assign(next_key, base + graph.read(key_step));
}

Values add_key(Graph& graph, Values state) {
  for (unsigned i = 0; i < planes; ++i) {
    state[i] = state[i] ^ (i < std::size(held_key) ? graph.read(held_key[i]) : graph.receive());
  }
  return state;
}

Values times_two(Values x) {
  std::rotate(x.begin(), x.end() - 1, x.end());
  for (const int bit : {1, 3, 4}) x[bit] = x[bit] ^ x[0];
  return x;
}

Values times_four(const Values& x) {
  const Value both = x[6] ^ x[7];
  return {x[6], both, x[0] ^ x[7], x[1] ^ x[6], x[2] ^ both, x[3] ^ x[7], x[4], x[5]};
}

Values sum(Values x, const Values& y) {
  for (unsigned i = 0; i < planes; ++i) x[i] = x[i] ^ y[i];
  return x;
}

// Each byte's neighbour one or two rows further down its column.
Values below(Graph& graph, Values x, int rows) {
  const Value amount = graph.read(turn);
  graph.assign(r5, rows == 1 ? graph.move(amount) : graph.apply(MulOp::mul24, amount, rows));
  for (Value& plane : x) plane = graph.shift(AddOp::ror, graph.rotate_quads_by_r5(plane), 8 * rows);
  return x;
}

// From file A to file B.
Instructions mix_columns() {
  Graph graph(reg::scratch);
  const Values state = read_planes(graph, ra);
  const Values next = below(graph, state, 1);
  const Values pairs = sum(state, next);
  const Values near = sum(times_two(pairs), next);
  assign_planes(graph, rb, sum(near, below(graph, pairs, 2)));
  return schedule(graph, 60);
}

// For a column (a, b, c, d), the first row is (14a + 13c) + (11b + 9d). The second bracket is the
// next row's 11a + 9c, so here too the planes are rotated only twice.
Instructions inverse_mix_columns() {
  Graph graph(reg::scratch);
  const Values state = read_planes(graph, ra);
  const Values opposites = sum(state, below(graph, state, 2));
  const Values five_and_four = sum(state, times_four(opposites));
  const Values eleven_and_nine = sum(times_two(five_and_four), opposites);
  const Values fourteen_and_thirteen = sum(eleven_and_nine, five_and_four);
  assign_planes(graph, rb, sum(fourteen_and_thirteen, below(graph, eleven_and_nine, 1)));
  return schedule(graph, 60);
}

// From file B to file A. It also asks for the next key and counts the round.
Instructions add_key_and_substitute(bool inverse) {
  Graph graph(reg::scratch);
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
  static const Round round{inverse ? inverse_mix_columns() : mix_columns(),
                           add_key_and_substitute(inverse)};
  return round;
}

std::string source(Variant variant) {
  return program_source(Fixsliced(variant, variant.serial()), variant,
                        variant.serial() ? 1 : planes);
}

KeyWords keys(Bytes key, Variant variant) {
  return Fixsliced::sliced_keys(common::text_keys(variant.cipher.mode, variant.direction, key),
                                variant);
}

}  // namespace

// Round, plane, column; skewed as the state is, and carrying the S-box's constant.
KeyWords Fixsliced::sliced_keys(const common::RoundKeys& keys, Variant variant) {
  const bool inverse = variant.inverse();
  KeyWords words(4 * planes * (keys.rounds + 1));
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

void Fixsliced::set_up(Listing& listing) const {
  listing.line("ldi {}, {}", key_step.name(), round_key_bytes);
  for (const Register offset : offsets) {
    listing.line("mov {}, r3", offset.name());
    if (offset != offsets[planes - 1]) listing.line("sub r3, r3, -16");
  }
}

void Fixsliced::enter(Graph& graph, const Values& blocks) const {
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
  if (lone_block_) {
    // A lone block lives in bit 0 of each byte, and the other bits may hold anything.
    for (int i = 1; i < int{planes}; ++i) state.push_back(graph.apply(AddOp::shr, state[0], i));
  } else {
    state = transpose(graph, state);
  }
  assign_planes(graph, rb, state);
}

void Fixsliced::rounds(Listing& listing, const Instructions& head, Instruction next) const {
  const Round& round = variant_.inverse() ? round_code<true>() : round_code<false>();
  listing.block(head, {round.substitute.front()}, {{"brr", "substitute"}});
  listing.label("mix");
  listing.block(round.mix, {round.substitute.front()});
  listing.label("substitute");
  listing.block(round.substitute, {round.mix.front(), next}, {{"brr.anynz", "mix"}});
  listing.label("output");
}

Values Fixsliced::leave(Graph& graph) const {
  const Values state = add_key(graph, read_planes(graph, ra));
  if (!lone_block_) return transpose(graph, state);
  const Value mask = graph.constant(low_bits);
  Value block = state[0] & mask;
  for (int i = 1; i < int{planes}; ++i) block = block ^ graph.apply(AddOp::shl, state[i] & mask, i);
  return {block};
}

Values Fixsliced::leave_masked(Graph& graph, Value kept) {
  Values state = add_key(graph, read_planes(graph, ra));
  for (Value& plane : state) plane = plane & kept;
  return transpose(graph, state);
}

const Design fixsliced_design = {
    .source = source,
    .keys = keys,
    .table = [](Variant) { return Words{}; },
    .pass_bytes = planes * vector_bytes,
    .round_slots = [](Variant variant) { return variant.inverse() ? 230U : 200U; },
    .overlaps_copies = true,
};

}  // namespace aesbench::qpu
