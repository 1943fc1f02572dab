#include <fmt/format.h>

#include <random>
#include <set>

#include "api/message_stream.hpp"
#include "conformance/conformance.hpp"
#include "pass/feed.hpp"

namespace aesbench {
namespace {

struct EdgeCase {
  PassShape shape;
  bool split = false;

  std::size_t bytes() const { return shape.messages[0].bytes; }
};

std::set<std::size_t> lengths_to_try(const Target& target, Cipher cipher, Direction direction) {
  const Kernel& kernel = target.kernel_info();
  std::set<std::size_t> wanted = {0, 1, 15, 16, 17, 32, 47, 48, 1202};
  if (target.backend->capabilities().cheap_calls) {
    // Cheap here, and CPU kernels have a path for each count of leftover blocks.
    for (std::size_t bytes = 49; bytes < 1100; bytes += 15) wanted.insert(bytes);
    wanted.insert({4096, 4096 + 15, 4096 + 17, 3 * 4096 + 5, 70'001});
  }
  for (const std::size_t batch : kernel.batch_bytes) {
    wanted.insert({batch - block_bytes, batch, batch + 1, 2 * batch + block_bytes});
  }
  std::set<std::size_t> lengths;
  for (std::size_t bytes : wanted) {
    bytes = run_bytes(cipher, bytes);
    const bool fits = cipher.info().text.includes(bytes);
    if (fits && is_worth_trying(kernel, cipher, direction, bytes)) lengths.insert(bytes);
  }
  return lengths;
}

struct PartLengths {
  std::size_t text, iv, additional_data, tag;
};

// For a cipher that has a tag: messages in which some part has a length at one of its limits.
std::vector<PartLengths> limits_to_try(Cipher cipher, bool long_ones_too) {
  const ModeInfo& mode = cipher.info();
  const std::size_t iv = cipher.iv_bytes();
  const auto shortest_iv = static_cast<std::size_t>(mode.iv.least);
  const auto longest_iv = static_cast<std::size_t>(std::min<std::uint64_t>(mode.iv.most, 128));
  const auto shortest_tag = static_cast<std::size_t>(mode.tag.least);
  std::vector<PartLengths> all = {{0, shortest_iv, 0, shortest_tag},
                                  {32, longest_iv, 1, shortest_tag}};
  if (!long_ones_too) return all;
  for (std::size_t tag = shortest_tag; tag <= mode.tag.most; tag += mode.tag.step) {
    all.push_back({48, iv, 14, tag});
  }
  // CCM writes the length of additional data in a longer form from 65,280 bytes.
  for (const std::size_t extra : {15, 16, 17, 0xfeff, 0xff00}) all.push_back({16, iv, extra, 16});
  if (mode.iv_limits_text) all.push_back({0xffff, longest_iv, 8, 16});
  return all;
}

// A counter whose low `bits` overflow after `blocks` blocks.
Block counter_before_carry(int bits, unsigned blocks, std::uint64_t seed) {
  Block counter;
  fill_random(counter, seed);
  std::fill(counter.end() - bits / 8, counter.end(), 0xff);
  counter.back() -= blocks - 1;
  return counter;
}

std::vector<EdgeCase> make_cases(const Target& target, Cipher cipher, Direction direction,
                                 std::mt19937_64& random) {
  std::vector<EdgeCase> cases;
  const auto add = [&](std::size_t bytes) -> EdgeCase& {
    const std::size_t turn = cases.size() + cipher.key_bits / 64;
    const bool aligned = turn % 5 == 0;
    EdgeCase edge{{cipher, direction, {{bytes}}, random() >> 8}, turn % 3 == 0};
    edge.shape.is_plain_size = true;
    edge.shape.in_place = turn % 2 == 0;
    edge.shape.input_offset = aligned ? 0 : random() % 64;
    edge.shape.output_offset = aligned ? 0 : random() % 64;
    const Allowed iv = cipher.info().iv;
    const std::size_t any_iv =
        iv.least + random() % std::min<std::uint64_t>(128, iv.most - iv.least + 1);
    const bool takes_it = why_unfit(cipher, bytes, any_iv, block_bytes).empty();
    edge.shape.nonce_bytes = turn % 3 == 0 && takes_it ? any_iv : cipher.iv_bytes();
    edge.shape.aad_bytes = turn % 4 == 0 ? 0 : random() % (turn % 4 == 1 ? 40 : 600);
    return cases.emplace_back(edge);
  };
  for (const std::size_t bytes : lengths_to_try(target, cipher, direction)) add(bytes);
  if (cipher.info().link == Link::counter) {
    for (const int bits : {8, 16, 32, 64, 96, 128}) {
      for (const unsigned blocks : {1U, 2 + static_cast<unsigned>(random() % 70)}) {
        add(1202).shape.iv = counter_before_carry(bits, blocks, random());
      }
    }
  }
  if (cipher.authenticates()) {
    const bool cheap = target.backend->capabilities().cheap_calls;
    for (const PartLengths& limit : limits_to_try(cipher, cheap)) {
      PassShape& shape = add(limit.text).shape;
      shape.nonce_bytes = limit.iv;
      shape.aad_bytes = limit.additional_data;
      shape.tag_bytes = limit.tag;
    }
  }
  return cases;
}

std::vector<std::size_t> random_pieces(std::size_t bytes, std::mt19937_64& random) {
  std::vector<std::size_t> pieces;
  while (pieces.size() < 3 && bytes > block_bytes) {
    pieces.push_back(block_bytes * (1 + random() % ((bytes - 1) / block_bytes)));
    bytes -= pieces.back();
  }
  pieces.push_back(bytes);
  return pieces;
}

void check_forgery_is_refused(BurstContext& context, Pass& pass) {
  pass.prepare();
  Message message = pass.messages()[0].message;
  Block tag;
  std::copy(message.tag.begin(), message.tag.end(), tag.begin());
  tag[pass.shape().seed % message.tag.size()] ^= 1;
  message.tag = std::span(tag).first(message.tag.size());
  if (run_alone(context, message)) throw WrongOutput("accepted a forged tag");
}

void run_in_pieces(BurstContext& context, Pass& pass, std::mt19937_64& random) {
  pass.prepare();
  const Message& message = pass.messages()[0].message;
  MessageStream stream(pass.shape().cipher, pass.shape().direction);
  stream.start(iv_block(message));
  std::size_t done = 0;
  for (const std::size_t bytes : random_pieces(message.bytes, random)) {
    stream.run_piece({message.in + done, bytes}, message.out + done,
                     [&](const Message& piece, bool continues) {
                       run_alone(context, piece, nullptr, continues);
                     });
    done += bytes;
  }
}

void run_case(const Target& target, const EdgeCase& edge, std::mt19937_64& random) {
  const PassShape& shape = edge.shape;
  // Where it can, a context starts under another key, so that a rekey() that does nothing shows.
  const bool rekey = target.backend->capabilities().rekey && shape.in_place;
  const SeededKeys first_key(shape.cipher, shape.seed + (rekey ? 1 : 0));
  Feed feed(target.open(shape.cipher, shape.direction, first_key.all(), lone_messages));
  Pass pass(shape, reference_for(target.backend->info()),
            edge.split ? Allocate() : feed.allocator());
  if (rekey) feed.context().rekey(pass.keys()[0]);
  if (pass.checks_tags()) check_forgery_is_refused(feed.context(), pass);
  if (edge.split && shape.cipher.streams()) {
    run_in_pieces(feed.context(), pass, random);
  } else {
    feed.prepare(pass);
    feed.run(pass, 1);
  }
  pass.check();
  // A second message on the same context must owe nothing to the first.
  if (edge.bytes() <= 1202 + block_bytes) feed.run_and_check(pass, [](const Cost&) {});
  pass.check_input();
}

std::string describe(const EdgeCase& edge) {
  const PassShape& shape = edge.shape;
  const std::string lengths = describe_lengths(shape.cipher, edge.bytes(), shape.iv_bytes(),
                                               shape.aad_bytes, shape.tag_bytes);
  return fmt::format("{} {}, {}{}{}{}, offsets {} and {}", to_string(shape.cipher),
                     to_string(shape.direction), lengths, shape.in_place ? ", in place" : "",
                     edge.split ? ", split" : "", shape.iv ? ", counter carry" : "",
                     shape.input_offset, shape.output_offset);
}

}  // namespace

void check_edge_cases(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                      Tally& tally) {
  std::mt19937_64 random(seed);
  for (EdgeCase& edge : make_cases(target, cipher, direction, random)) {
    const auto is_refused = [&] {
      const std::size_t refused_before = tally.refused;
      tally.attempt([&] { run_case(target, edge, random); }, [&] { return describe(edge); });
      return tally.refused > refused_before;
    };
    // Most engines take only the usual IV, and their other lengths must still be tried.
    if (is_refused() && edge.shape.iv_bytes() != cipher.iv_bytes()) {
      edge.shape.nonce_bytes = cipher.iv_bytes();
      is_refused();
    }
  }
}

}  // namespace aesbench
