// GHASH in constant time, from the mul ALU's integer products.
//
// Karatsuba, three times over, leaves 27 products of 16 bits by 16. Each factor is split into three
// phases, with every third bit, so that no carry reaches the next bit of its phase. A step's two
// blocks are summed before any of that is undone. The outermost Karatsuba is a loop, or the code
// would not fit the instruction cache.
#include "qpu/kernels/burst_programs.hpp"
#include "qpu/kernels/listing.hpp"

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

// Of a word's low half, its high half and their sum, each made only when its turn comes.
class Pieces {
 public:
  explicit Pieces(Value word) : word_(word) {}

  Phases next() {
    Graph& graph = *word_.graph;
    Phases found;
    for (unsigned phase = 0; phase < phases; ++phase) {
      const Value mask = graph.read(factor_masks[phase]);
      found[phase] = made_.empty()       ? word_ & mask
                     : made_.size() == 1 ? graph.high_half(word_, mask)
                                         : made_[0][phase] ^ made_[1][phase];
    }
    return made_.emplace_back(found);
  }

 private:
  Value word_;
  std::vector<Phases> made_;
};

// The sum of x[block] times y[block], as two words.
Values sum_of_word_products(Graph& graph, const Values& x, const Values& y) {
  std::array<Phases, 3> sums;
  for (unsigned block = 0; block < step_blocks; ++block) {
    Pieces of_x(x[block]), of_y(y[block]);
    for (Phases& part : sums) {
      const Phases one = of_x.next(), other = of_y.next();
      for (unsigned i = 0; i < phases; ++i) {
        for (unsigned phase = 0; phase < phases; ++phase) {
          const Value product =
              graph.apply(MulOp::mul24, one[i], other[(phase + phases - i) % phases]);
          part[phase] = block + i == 0 ? product : part[phase] ^ product;
        }
      }
    }
  }
  Values parts;
  for (const auto& part : sums) {
    Value product = part[0] & graph.read(product_masks[0]);
    for (unsigned phase = 1; phase < phases; ++phase) {
      product = graph.apply(MulOp::v8adds, product, part[phase] & graph.read(product_masks[phase]));
    }
    parts.push_back(product);
  }
  const Value middle = parts[2] ^ parts[0] ^ parts[1];
  return {parts[0] ^ graph.apply(MulOp::mul24, middle, graph.read(two_to_16)),
          parts[1] ^ graph.apply(AddOp::shr, middle, -16)};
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
  const Value after_next = graph.read(in_use) ^ graph.read(following);
  graph.assign(in_use, graph.read(following));
  graph.assign(following, graph.move(after_next));
}

Instructions multiply_halves() {
  Graph graph(hash_scratch);
  graph.assign(thirds_left,
               graph.setting_flags(graph.apply(AddOp::sub, graph.read(thirds_left), 1)));
  for (unsigned which = 0; which < 2; ++which) {
    for (unsigned word = 0; word < words; ++word) {
      graph.assign(third(which, word), graph.read(third(which + 1, word)));
    }
  }
  std::array<Values, 3> products;
  for (unsigned part = 0; part < 3; ++part) {
    const auto words_of = [&](Register (*home)(unsigned, unsigned)) {
      Values found;
      for (unsigned block = 0; block < step_blocks; ++block) {
        const Value low = graph.read(home(block, 0)), high = graph.read(home(block, 1));
        found.push_back(part == 0 ? low : part == 1 ? high : low ^ high);
      }
      return found;
    };
    const Values texts = words_of(text), factors = words_of(factor);
    products[part] = sum_of_word_products(graph, texts, factors);
  }
  const Values product = joined(products[0], products[1], products[2]);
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
    const auto shifted = [&](AddOp op, int count) { return graph.apply(op, word, count); };
    // Small immediates count modulo 32.
    product[i + 3] = product[i + 3] ^ shifted(AddOp::shl, -1) ^ shifted(AddOp::shl, -2) ^
                     shifted(AddOp::shl, -7);
    product[i + 4] = product[i + 4] ^ word ^ shifted(AddOp::shr, 1) ^ shifted(AddOp::shr, 2) ^
                     shifted(AddOp::shr, 7);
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
    const Value too_early = graph.apply(AddOp::asr, graph.apply(AddOp::sub, bytes, back), -1);
    const Value address =
        graph.apply(AddOp::sub, graph.read(text_end), graph.apply(AddOp::min, back, bytes));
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
  const Value ends = graph.read(ra(0)) + graph.read(lane_bytes), lengths = ends + step;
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
      bytes_left,
      graph.setting_flags(graph.read(bytes_left) + graph.constant(-int{hash_step_bytes})));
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
  out.loop_if_uniform("run");
  for (unsigned word = 0; word < words; ++word) out.line("mov rb{}, {}", word, sum(word).name());
  out.line("mov ra0, unif");
  out.start_store(words, lanes, ra(0));
  out.finish_store();
  out.loop_if_uniform("sums");
  out.finish_by_uniforms();
  return out.text();
}

}  // namespace aesbench::qpu
