// The design of section 4.3 of Rixen's thesis: a column in each lane, four blocks in a vector, and
// the S-box looked up through a TMU. Its structure is kept, slow parts included. A `let` at the
// top of a function is the copy that QPULib makes of an argument.
#include "qpu/compiler/simple/compiler.hpp"
#include "qpu/design.hpp"

namespace aesbench::qpu {
namespace {

using namespace simple;

constexpr std::uint32_t row_mask(unsigned row) { return 0xffU << 8 * row; }

Expression sub_bytes(Compiler& c, const Expression& argument, const Expression& table_argument) {
  const Expression state = c.let(argument), table = c.let(table_argument);
  c.gather(advance(table, state & row_mask(0)));
  for (unsigned row = 1; row < 4; ++row)
    c.gather(advance(table, shr(state & row_mask(row), 8 * row)));
  c.receive(state);
  for (unsigned row = 1; row < 3; ++row) c.set(state, state | (c.receive() << 8 * row));
  return c.let(state | (c.receive() << 24));
}

// A whole-vector rotation for each row, and a second one for the lanes that left their block.
Expression shift_rows(Compiler& c, const Expression& argument, bool inverse) {
  const Expression state = c.let(argument), column = c.let(lane_index() & 3);
  Expression shifted = c.let(state & row_mask(0));
  for (unsigned row = 1; row < 4; ++row) {
    const Expression bytes = state & row_mask(row);
    const Expression moved = c.let(rotate(bytes, inverse ? row : lanes - row));
    c.where(inverse ? column < row : column > 3 - row,
            [&] { c.set(moved, inverse ? rotate(bytes, 12 + row) : rotate(moved, 4)); });
    if (row == 3) return c.let(shifted | moved);
    c.set(shifted, shifted | moved);
  }
  return shifted;
}

Expression times_two(Compiler& c, const Expression& argument) {
  const Expression state = c.let(argument);
  const Expression doubled = c.let((state & 0x7f7f7f7f) << 1), high = c.let(state & 0x80808080);
  // 128 * 253 / 255 rounds to 127, which spreads the top bit over its byte.
  return c.let(doubled ^ (0x1b1b1b1b & (high | muld(high, 0xfdfdfdfd))));
}

Expression mix_columns(Compiler& c, const Expression& state) {
  const Expression twice = times_two(c, state);
  const Expression next = c.let(ror(state, 8));
  const Expression thrice = c.let(next ^ times_two(c, next));
  return c.let(twice ^ thrice ^ ror(state, 16) ^ ror(state, 24));
}

// Shift and add, on one byte of the word at a time.
Expression multiply_bytewise(Compiler& c, const Expression& argument, std::uint32_t constant) {
  const Expression state = c.let(argument), factor = c.let(constant);
  Expression result = c.let(0);
  const Expression row = c.let(0);
  c.repeat_while(row < 4, [&] {
    const Expression byte = c.let((state & (0xff << (row << 3))) >> (row << 3));
    const Expression bits = c.let(factor), product = c.let(0);
    for (int bit = 0; bit < 4; ++bit) {
      c.where((bits & 1) == 1, [&] { c.set(product, product ^ byte); });
      const Expression before = c.let(byte);
      c.set(byte, byte << 1);
      c.where((before & 0x80) == 0x80, [&] { c.set(byte, byte ^ 0x11b); });
      c.set(bits, bits >> 1);
    }
    c.set(result, result | (product << (row << 3)));
    c.set(row, row + 1);
  });
  return result;
}

Expression inverse_mix_columns(Compiler& c, const Expression& argument) {
  const Expression state = c.let(argument);
  Expression sum = multiply_bytewise(c, state, 14);
  sum = sum ^ multiply_bytewise(c, ror(state, 8), 11);
  sum = sum ^ multiply_bytewise(c, ror(state, 16), 13);
  return c.let(sum ^ multiply_bytewise(c, ror(state, 24), 9));
}

std::string source(Variant variant) {
  const bool inverse = variant.inverse();
  Compiler c;
  const Expression passes = c.uniform(), first_input = c.uniform(), output = c.uniform();
  const Expression stride = c.uniform(), keys = c.uniform(), table = c.uniform(),
                   rounds = c.uniform();
  const Expression input = c.let(advance(first_input, lane_index()));
  const Expression increment = c.let(shr(stride, 2)), words = c.let(passes * increment);
  const auto gather_key = [&](const Expression& base) {
    c.gather(advance(base, lane_index() & 3));
  };
  const auto key_of = [&](const Expression& round) { return advance(keys, round << 2); };

  c.gather(input);
  const Expression done = c.let(0);
  c.repeat_while(done < words, [&] {
    gather_key(inverse ? key_of(rounds) : keys);
    const Expression state = c.receive();
    c.set(state, state ^ c.receive());
    const Expression round = c.let(inverse ? rounds - 1 : 1);
    c.repeat_while(inverse ? round > 0 : round < rounds, [&] {
      if (inverse) c.set(state, shift_rows(c, state, true));
      c.set(state, sub_bytes(c, state, table));
      gather_key(key_of(round));
      if (!inverse) c.set(state, mix_columns(c, shift_rows(c, state, false)));
      c.set(state, state ^ c.receive());
      if (inverse) c.set(state, inverse_mix_columns(c, state));
      c.set(round, inverse ? round - 1 : round + 1);
    });
    if (inverse) c.set(state, shift_rows(c, state, true));
    c.set(state, sub_bytes(c, state, table));
    gather_key(inverse ? keys : key_of(rounds));
    c.gather(advance(advance(input, done), increment));
    if (!inverse) c.set(state, shift_rows(c, state, false));
    c.store(state ^ c.receive(), advance(output, done));
    c.set(done, done + increment);
  });
  c.receive();
  return c.finish();
}

// The same in both directions.
KeyWords keys(Bytes key, Variant /*variant*/) {
  const common::RoundKeys forward = common::expand_key(key);
  return {forward.words.begin(), forward.words.begin() + 4 * (forward.rounds + 1)};
}

Words table(Variant variant) {
  const common::ByteTable& box = variant.inverse() ? common::inverse_sbox : common::sbox;
  return {box.begin(), box.end()};
}

}  // namespace

const Design packed_design = {
    .source = source,
    .keys = keys,
    .table = table,
    .pass_bytes = vector_bytes,
    .round_slots = [](Variant variant) { return variant.inverse() ? 1200U : 140U; },
    .overlaps_copies = false,
};

}  // namespace aesbench::qpu
