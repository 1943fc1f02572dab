// GHASH in constant time, from the mul ALU's integer products.
//
// Karatsuba, three times over, leaves 27 products of 16 bits by 16. Each factor is split into three
// phases, with every third bit, so that no carry reaches the next bit of its phase. A step's two
// blocks are summed before any of that is undone. The outermost Karatsuba is a loop, or the code
// would not fit the instruction cache.
#include "qpu/compiler/graph/scheduler.hpp"
#include "qpu/kernels/burst_programs.hpp"
#include "qpu/kernels/idioms.hpp"

namespace aesbench::qpu {
namespace {

constexpr unsigned hash_scratch = 22, phases = 3, words = 4, step_blocks = 2;
constexpr std::uint32_t phase_bits[phases] = {0x49249249, 0x92492492, 0x24924924};

constexpr Register factor_masks[phases] = {rb(26), rb(27), rb(28)};
constexpr Register product_masks[phases] = {rb(29), rb(30), rb(31)};
constexpr Register bytes_left = ra(26), text_end = ra(27), text_bytes = ra(28);
constexpr Register thirds_left = ra(29), two_to_16 = ra(30), lane_bytes = ra(31);

// The half in use is in file A, for the unpacker, and the half that follows in B.
constexpr Register operand(unsigned first, unsigned block, unsigned word) {
  return (word < 2 ? ra : rb)(first + 2 * block + word % 2);
}
constexpr Register text(unsigned block, unsigned word) { return operand(0, block, word); }
constexpr Register factor(unsigned block, unsigned word) { return operand(22, block, word); }
// The products of the low halves, the high ones and their sums move through these, from the last.
constexpr Register third(unsigned which, unsigned word) {
  return (word % 2 == 0 ? ra : rb)(4 + 2 * which + word / 2);
}
constexpr Register sum(unsigned word) { return rb(10 + word); }

using Phases = std::array<Value, phases>;

// Karatsuba's three factors: a low half, a high half, and their sum.
enum Part : std::uint8_t { low_part, high_part, sum_part };
constexpr Part parts[] = {low_part, high_part, sum_part};
template <typename Each>
using ForEachPart = std::array<Each, std::size(parts)>;

// Sets `split[part]` to the phases of that part of the word. The sum needs the other two.
void split_part(Graph& graph, Value word, Part part, ForEachPart<Phases>& split) {
  for (unsigned phase = 0; phase < phases; ++phase) {
    const Value mask = graph.read(factor_masks[phase]);
    if (part == low_part) {
      split[part][phase] = word & mask;
    } else if (part == high_part) {
      split[part][phase] = graph.high_half(word, mask);
    } else {
      split[part][phase] = split[low_part][phase] ^ split[high_part][phase];
    }
  }
}

// Phase i times phase j falls in phase i + j, modulo 3. A sum that is empty starts here.
void add_product(Graph& graph, const Phases& x, const Phases& y, Phases& total) {
  for (unsigned i = 0; i < phases; ++i) {
    for (unsigned phase = 0; phase < phases; ++phase) {
      const Value product = graph.apply(MulOp::mul24, x[i], y[(phase + phases - i) % phases]);
      total[phase] = total[phase].node == no_node ? product : total[phase] ^ product;
    }
  }
}

// Drops the carries between each phase's bits. No bit is then set twice, so the mul ALU can add.
Value merge_phases(Graph& graph, const Phases& total) {
  Value merged = total[0] & graph.read(product_masks[0]);
  for (unsigned phase = 1; phase < phases; ++phase) {
    merged = graph.apply(MulOp::v8adds, merged, total[phase] & graph.read(product_masks[phase]));
  }
  return merged;
}

// The sum of x[block] times y[block], as two words.
Values sum_of_word_products(Graph& graph, const Values& x, const Values& y) {
  ForEachPart<Phases> totals;
  for (unsigned block = 0; block < step_blocks; ++block) {
    // Each part is split only when its turn comes, which keeps few values alive.
    ForEachPart<Phases> of_x, of_y;
    for (const Part part : parts) {
      split_part(graph, x[block], part, of_x);
      split_part(graph, y[block], part, of_y);
      add_product(graph, of_x[part], of_y[part], totals[part]);
    }
  }
  const Value low = merge_phases(graph, totals[low_part]);
  const Value high = merge_phases(graph, totals[high_part]);
  const Value middle = merge_phases(graph, totals[sum_part]) ^ low ^ high;
  // Multiplying shifts left on the ALU that has time to spare.
  return {low ^ graph.apply(MulOp::mul24, middle, graph.read(two_to_16)),
          high ^ graph.shift(AddOp::shr, middle, 16)};
}

// Karatsuba's last step, on three products of the same even number of words.
Values joined(const Values& low, const Values& high, const Values& of_sums) {
  const std::size_t half = low.size() / 2;
  Values whole = low;
  whole.insert(whole.end(), high.begin(), high.end());
  for (std::size_t i = 0; i < half; ++i) {
    const Value shared = low[half + i] ^ high[i];
    whole[half + i] = shared ^ low[i] ^ of_sums[i];
    whole[2 * half + i] = shared ^ high[half + i] ^ of_sums[half + i];
  }
  return whole;
}

// (a, b) becomes (b, a + b). So the half in use is low, high, their sum, and low again.
void turn_halves(Graph& graph, Register in_use, Register following) {
  const Value next = graph.read(following);
  const Value after_next = graph.read(in_use) ^ next;
  graph.assign(in_use, next);
  graph.assign(following, graph.move(after_next));
}

// For each block, that part of the half in use. `home` is text or factor.
Values part_of_each_block(Graph& graph, Register (*home)(unsigned block, unsigned word),
                          Part part) {
  Values found;
  for (unsigned block = 0; block < step_blocks; ++block) {
    const Value low = graph.read(home(block, 0)), high = graph.read(home(block, 1));
    if (part == sum_part) {
      found.push_back(low ^ high);
    } else {
      found.push_back(part == low_part ? low : high);
    }
  }
  return found;
}

// One third of a step: the product of the halves in use, which are two words each.
Instructions multiply_halves() {
  Graph graph(hash_scratch);
  graph.assign(thirds_left,
               graph.setting_flags(graph.apply(AddOp::sub, graph.read(thirds_left), 1)));
  for (unsigned which = 0; which < 2; ++which) {
    for (unsigned word = 0; word < words; ++word) {
      graph.assign(third(which, word), graph.read(third(which + 1, word)));
    }
  }
  ForEachPart<Values> products;
  for (const Part part : parts) {
    const Values texts = part_of_each_block(graph, text, part);
    const Values factors = part_of_each_block(graph, factor, part);
    products[part] = sum_of_word_products(graph, texts, factors);
  }
  const Values product = joined(products[low_part], products[high_part], products[sum_part]);
  for (unsigned word = 0; word < words; ++word) graph.assign(third(2, word), product[word]);
  for (unsigned block = 0; block < step_blocks; ++block) {
    for (unsigned word = 0; word < 2; ++word) {
      turn_halves(graph, text(block, word), text(block, word + 2));
      turn_halves(graph, factor(block, word), factor(block, word + 2));
    }
  }
  constexpr std::size_t window = 8;  // or the products would outrun their sums and the registers
  return schedule(graph, 20, window);
}

// Montgomery's reduction by x^128 + x^127 + x^126 + x^121 + 1, a word at a time.
Values reduced(Graph& graph, Values product) {
  for (unsigned i = 0; i < words; ++i) {
    const Value word = product[i];
    const Value left_25 = graph.shift(AddOp::shl, word, 25);
    const Value left_30 = graph.shift(AddOp::shl, word, 30);
    const Value left_31 = graph.shift(AddOp::shl, word, 31);
    product[i + 3] = product[i + 3] ^ left_31 ^ left_30 ^ left_25;
    const Value right_7 = graph.shift(AddOp::shr, word, 7);
    const Value right_2 = graph.shift(AddOp::shr, word, 2);
    const Value right_1 = graph.shift(AddOp::shr, word, 1);
    product[i + 4] = product[i + 4] ^ word ^ right_1 ^ right_2 ^ right_7;
  }
  return {product.begin() + words, product.end()};
}

// Blocks are aligned to their size, so adding bytewise needs no carry.
Values load_block(Graph& graph, Value address, int distance) {
  Values addresses = {address};
  for (int word = 1; word < int{words}; ++word) {
    addresses.push_back(graph.apply(MulOp::v8adds, address, 4 * word));
  }
  return graph.load(addresses, distance);
}

// A lane whose text has not begun reads its first block, and masks it.
void load_step(Graph& graph, Value left, const Values& so_far, int distance) {
  const Value bytes = graph.read(text_bytes);
  Values loaded;
  for (unsigned block = 0; block < step_blocks; ++block) {
    const Value back = block == 0 ? left : graph.apply(AddOp::add, left, -int{block_bytes});
    const Value too_early = graph.shift(AddOp::asr, graph.apply(AddOp::sub, bytes, back), 31);
    const Value back_within_text = graph.apply(AddOp::min, back, bytes);
    const Value address = graph.apply(AddOp::sub, graph.read(text_end), back_within_text);
    for (const Value word : load_block(graph, address, distance)) {
      loaded.push_back(graph.apply(MulOp::v8subs, word, too_early));
    }
  }
  loaded = graph.reverse_bytes(loaded);
  for (unsigned word = 0; word < words; ++word) {
    graph.assign(text(0, word), loaded[words - 1 - word] ^ so_far[word]);
    graph.assign(text(1, word), loaded[2 * words - 1 - word]);
  }
  graph.assign(thirds_left, graph.constant(3));
}

// With the run's address in ra0.
Instructions begin_run() {
  Graph graph(hash_scratch);
  const Value step = graph.constant(vector_bytes);
  const Value own_word = graph.read(lane_bytes);
  const Value ends = graph.read(ra(0)) + own_word, lengths = ends + step;
  const Values run = graph.load({ends, lengths, lengths + step});
  graph.restart_lookups();
  graph.assign(text_end, run[0]);
  graph.assign(text_bytes, run[1]);
  for (unsigned block = 0; block < step_blocks; ++block) {
    const Value address = block == 0 ? graph.apply(AddOp::sub, run[2], -int{block_bytes}) : run[2];
    const Values loaded = load_block(graph, address, 1);
    for (unsigned word = 0; word < words; ++word) graph.assign(factor(block, word), loaded[word]);
  }
  Values so_far;
  for (unsigned word = 0; word < words; ++word) so_far.push_back(graph.read(sum(word)));
  load_step(graph, graph.read(bytes_left), so_far, 1);
  return schedule(graph, 2);
}

// Joins the thirds into the lanes' sums, and loads the next step.
Instructions end_step() {
  constexpr int memory_latency = 17;
  Graph graph(hash_scratch);
  std::array<Values, 3> thirds;
  for (unsigned which = 0; which < 3; ++which) {
    for (unsigned word = 0; word < words; ++word) {
      thirds[which].push_back(graph.read(third(which, word)));
    }
  }
  const Value left = graph.assign(
      bytes_left, graph.setting_flags(graph.read_plus(bytes_left, -int{hash_step_bytes})));
  Values so_far = reduced(graph, joined(thirds[0], thirds[1], thirds[2]));
  for (unsigned word = 0; word < words; ++word)
    so_far[word] = graph.assign(sum(word), so_far[word]);
  load_step(graph, left, so_far, memory_latency);
  return schedule(graph, 12);
}

}  // namespace

std::string hash_program() {
  const Instructions beginning = begin_run(), body = multiply_halves(), end = end_step();
  Listing out("hash_");
  out.line("# GHASH");
  out.line("shl {}, elem_num, 2", lane_bytes.name());
  out.line("ldi {}, 0x10000", two_to_16.name());
  for (unsigned phase = 0; phase < phases; ++phase) {
    out.line("ldi {}, {:#x}", factor_masks[phase].name(), phase_bits[phase] & 0xffff);
    out.line("ldi {}, {:#x}", product_masks[phase].name(), phase_bits[phase]);
  }
  out.label("sums");
  for (unsigned word = 0; word < words; ++word) out.line("ldi {}, 0", sum(word).name());
  out.label("run");
  out.line("mov ra0, unif");
  out.line("mov {}, unif", bytes_left.name());
  out.line("nop");
  out.block(beginning, {body.front()});
  out.label("third");
  out.block(body, {body.front(), end.front()}, {{"brr.anynz", "third"}});
  out.label("reduce");
  out.block(end, {body.front()}, {{"brr.anynz", "third"}});
  loop_if_uniform(out, "run");
  for (unsigned word = 0; word < words; ++word) out.line("mov rb{}, {}", word, sum(word).name());
  out.line("mov ra0, unif");
  start_store(out, words, lanes, ra(0));
  finish_store(out);
  loop_if_uniform(out, "sums");
  finish_by_uniforms(out);
  return out.text();
}

}  // namespace aesbench::qpu
