// AES by table lookup. The TMUs bind, so everything else is kept off them: round keys come as
// uniforms, and one table with rotations leaves room in the TMU caches for the streamed input.
#include "qpu/kernels/modes.hpp"

namespace aesbench::qpu {
namespace {

constexpr unsigned parallel_vectors = 4;

constexpr Register rounds_left = ra(26), tables = rb(27), all_ones = rb(26);
constexpr Register column_masks[] = {rb(22), rb(23), rb(24), rb(25)};
// The state is in ra0 upwards.
constexpr Register current_table = rb(8);

Value next_round_key(Graph& graph) {
  Value key = graph.masked_uniform(graph.read(column_masks[0]));
  for (int column = 1; column < 4; ++column) {
    key = graph.merge_bytes(key, graph.masked_uniform(graph.read(column_masks[column])));
  }
  return key;
}

// The word after a key says which table the next round uses, so the last round needs no code.
void choose_table(Graph& graph) {
  const Value first_table = graph.read(tables);
  graph.assign(current_table, graph.masked_uniform(graph.read(all_ones)) + first_table);
}

class TTable final : public Core {
 public:
  TTable(Variant variant, unsigned vectors) : variant_(variant), vectors_(vectors) {}

  void set_up(Listing& listing) const override {
    listing.line("mov {}, r2", tables.name());
    listing.line("mov {}, -1", all_ones.name());
    for (int column = 0; column < 4; ++column) {
      listing.line("sub.setf -, r3, {}", 4 * column);
      listing.line("mov.ifz r0, -1; mov.ifnz r0, r3");
      listing.line("asr {}, r0, -1", column_masks[column].name());
    }
    listing.line("mov unif_addr, {}", reg::keys.name());
    listing.line("nop");
    listing.line("nop");
  }

  void enter(Graph& graph, const Values& blocks) const override {
    const Value key = next_round_key(graph);
    choose_table(graph);
    for (unsigned i = 0; i < vectors_; ++i) graph.assign(ra(i), blocks[i] ^ key);
    graph.assign(rounds_left, graph.constant(variant_.cipher.rounds()));
  }

  void rounds(Listing& listing, const Instructions& head, Instruction /*next*/) const override {
    const Instructions body = round();
    listing.block(head, {body.front()});
    listing.label("round");
    listing.block(body, {body.front()}, {{"brr.anynz", "round"}});
    listing.label("output");
    listing.line("mov unif_addr, {}", reg::keys.name());
  }

  Values leave(Graph& graph) const override {
    Values blocks;
    for (unsigned i = 0; i < vectors_; ++i) blocks.push_back(graph.read(ra(i)));
    return blocks;
  }

  int slack() const override { return 1; }

 private:
  Instructions round() const {
    Graph graph(reg::scratch);
    graph.assign(rounds_left,
                 graph.setting_flags(graph.apply(AddOp::sub, graph.read(rounds_left), 1)));
    const Value table = graph.read(current_table);
    const Values state = leave(graph);
    Values next(vectors_, next_round_key(graph));
    const unsigned lookups = 4 * vectors_;
    for (unsigned requested = 0, received = 0; received < lookups; ++received) {
      for (; requested < std::min(lookups, received + lookups_in_flight); ++requested) {
        graph.request(graph.byte_times_four(state[requested / 4], requested % 4) + table);
      }
      Value entry = graph.receive();
      if (const int row = static_cast<int>(received % 4); row != 0) {
        const Value shifted = graph.rotate_quads(entry, variant_.inverse() ? row : 4 - row);
        entry = graph.shift(AddOp::ror, shifted, 32 - 8 * row);
      }
      next[received / 4] = next[received / 4] ^ entry;
    }
    choose_table(graph);
    for (unsigned i = 0; i < vectors_; ++i) graph.assign(ra(i), next[i]);
    return schedule(graph, 12);
  }

  Variant variant_;
  unsigned vectors_;
};

std::string source(Variant variant) {
  const unsigned vectors = variant.serial() ? 1 : parallel_vectors;
  return program_source(TTable(variant, vectors), variant, vectors);
}

KeyWords keys(Bytes key, Variant variant) {
  const common::RoundKeys keys = common::text_keys(variant.cipher.mode, variant.direction, key);
  KeyWords words(5 * (keys.rounds + 1));
  for (int round = 0; round <= keys.rounds; ++round) {
    std::copy_n(&keys.words[4 * round], 4, &words[5 * round]);
    words[5 * round + 4] = round + 1 == keys.rounds ? sizeof(common::WordTable) : 0;
  }
  return words;
}

Words table(Variant variant) {
  const auto& full_round = variant.inverse() ? common::decrypt_table : common::encrypt_table;
  const auto& last_round = variant.inverse() ? common::inverse_sbox : common::sbox;
  Words words(full_round.begin(), full_round.end());
  words.insert(words.end(), last_round.begin(), last_round.end());
  return words;
}

}  // namespace

const Design ttable_design = {
    .source = source,
    .keys = keys,
    .table = table,
    .pass_bytes = parallel_vectors * vector_bytes,
    .round_slots = [](Variant variant) { return variant.serial() ? 50U : 135U; },
    .overlaps_copies = true,
};

}  // namespace aesbench::qpu
