// The design of section 4.2 of Rixen's thesis: a byte in each lane, so one block in a vector.
// A `let` at the top of a function is the copy that QPULib makes of an argument.
#include "qpu/compiler/simple/compiler.hpp"
#include "qpu/design.hpp"

namespace aesbench::qpu {
namespace {

using namespace simple;

// Keys come through the TMU. The thesis's listing has DMA loads, but twelve QPUs would queue for
// the one engine, and could not scale as its measurements do.
Expression add_round_key(Compiler& c, const Expression& argument, const Expression& key_address) {
  const Expression state = c.let(argument);
  c.gather(advance(key_address, lane_index()));
  return c.let(state ^ c.receive());
}

Expression sub_bytes(Compiler& c, const Expression& argument, const Expression& table_argument) {
  const Expression state = c.let(argument), table = c.let(table_argument);
  c.gather(advance(table, state));
  c.receive(state);
  return c.let(state);
}

Expression shift_rows(Compiler& c, const Expression& argument) {
  const Expression state = c.let(argument);
  const Expression distance = c.let(((lane_index() * 5) & 15) - lane_index()),
                   before = c.let(state);
  c.where_either(distance == -12, distance == 4, [&] { c.set(state, rotate(before, 12)); });
  c.where((distance & 15) == 8, [&] { c.set(state, rotate(before, 8)); });
  c.where_either(distance == -4, distance == 12, [&] { c.set(state, rotate(before, 4)); });
  return c.let(state);
}

// For factors of 1, 2 and 3.
Expression multiply(Compiler& c, const Expression& factor_argument,
                    const Expression& byte_argument) {
  const Expression factor = c.let(factor_argument), byte = c.let(byte_argument);
  Expression product = c.let(0);
  const auto add_if_odd = [&] {
    c.where((factor & 1) != 0, [&] { c.set(product, product ^ byte); });
  };
  add_if_odd();
  const Expression before = c.let(byte);
  c.set(byte, byte << 1);
  c.where((before & 0x80) != 0, [&] { c.set(byte, (before << 1) ^ 0x11b); });
  c.set(factor, factor >> 1);
  add_if_odd();
  return product;
}

// Spreads each row over its column, then multiplies by the matching column of the matrix.
Expression mix_columns(Compiler& c, const Expression& argument, const Expression& matrix_argument) {
  const Expression state = c.let(argument), matrix = c.let(matrix_argument);
  const Expression row0 = c.let(state), row1 = c.let(rotate(state, 1)),
                   row2 = c.let(rotate(state, 2));
  const Expression row3 = c.let(row1), down2 = c.let(rotate(state, 14)),
                   down1 = c.let(rotate(state, 15));
  const Expression row = c.let(lane_index() & 3);
  using Moves = std::initializer_list<std::pair<Expression, Expression>>;
  const auto in_row = [&](std::uint32_t number, Moves moves) {
    c.where(row == number, [&] {
      for (const auto& [target, value] : moves) c.set(target, value);
    });
  };
  in_row(0, {{row1, down1}, {row2, down2}, {row3, rotate(state, 13)}});
  in_row(1, {{row0, row1}, {row1, state}, {row2, down1}, {row3, down2}});
  in_row(2, {{row0, row2}, {row2, state}, {row3, down1}});
  in_row(3, {{row3, row1}, {row0, rotate(state, 3)}, {row1, row2}, {row2, row3}, {row3, state}});
  c.set(row0, multiply(c, matrix, row0));
  c.set(row1, multiply(c, rotate(matrix, 1), row1));
  c.set(row2, multiply(c, rotate(matrix, 2), row2));
  c.set(row3, multiply(c, rotate(matrix, 3), row3));
  return c.let(row0 ^ row1 ^ row2 ^ row3);
}

std::string source(Variant /*variant*/) {
  Compiler c;
  const Expression passes = c.uniform(), input = c.uniform(), output = c.uniform();
  const Expression stride = c.uniform(), keys = c.uniform(), table = c.uniform();
  const Expression matrix = c.load(table + sizeof(common::WordTable));
  const Expression pass = c.let(0);
  c.repeat_while(pass < passes, [&] {
    const Expression state = c.load(input);
    c.set(state, add_round_key(c, state, keys));
    const Expression round = c.let(1);
    c.repeat_while(round < 10, [&] {
      c.set(state, sub_bytes(c, state, table));
      c.set(state, shift_rows(c, state));
      c.set(state, mix_columns(c, state, matrix));
      c.set(state, add_round_key(c, state, advance(keys, round << 4)));
      c.set(round, round + 1);
    });
    c.set(state, sub_bytes(c, state, table));
    c.set(state, shift_rows(c, state));
    c.set(state, add_round_key(c, state, keys + 10 * vector_bytes));
    c.store(state, output);
    c.set(input, input + stride);
    c.set(output, output + stride);
    c.set(pass, pass + 1);
  });
  return c.finish();
}

KeyWords keys(Bytes key, Variant /*variant*/) {
  const common::RoundKeys forward = common::expand_key(key);
  const Bytes bytes = bytes_of(forward.words).first(block_bytes * (forward.rounds + 1));
  return {bytes.begin(), bytes.end()};
}

// The S-box, then the matrix's first column for each column of the state.
Words table(Variant /*variant*/) {
  Words words(common::sbox.begin(), common::sbox.end());
  for (int column = 0; column < 4; ++column) words.insert(words.end(), {2, 1, 1, 3});
  return words;
}

}  // namespace

const Design naive_design = {
    .source = source,
    .keys = keys,
    .table = table,
    .pass_bytes = block_bytes,
    .round_slots = [](Variant) { return 230U; },
    .overlaps_copies = false,
    .widens_bytes = true,
};

}  // namespace aesbench::qpu
