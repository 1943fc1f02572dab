#include <fmt/format.h>

#include <random>
#include <set>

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
  std::set<std::size_t> wanted = {1, 15, 16, 17, 32, 47, 48, 1202};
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
    const std::size_t least = cipher.mode == Mode::xts ? block_bytes : 1;
    if (bytes >= least && is_worth_trying(kernel, cipher, direction, bytes)) lengths.insert(bytes);
  }
  if (cipher.mode == Mode::gcm) lengths.insert(0);
  return lengths;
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
    edge.shape.in_place = turn % 2 == 0;
    edge.shape.input_offset = aligned ? 0 : random() % 64;
    edge.shape.output_offset = aligned ? 0 : random() % 64;
    edge.shape.gcm_iv_bytes = turn % 3 == 0 ? 1 + random() % 128 : 12;
    edge.shape.gcm_aad_bytes = turn % 4 == 0 ? 0 : random() % 600;
    if (cipher.mode == Mode::xts && turn % 4 != 0) edge.shape.xts_unit = 4096;
    return cases.emplace_back(edge);
  };
  for (const std::size_t bytes : lengths_to_try(target, cipher, direction)) add(bytes);
  if (cipher.mode == Mode::ctr) {
    for (const int bits : {8, 16, 32, 64, 96, 128}) {
      for (const unsigned blocks : {1U, 2 + static_cast<unsigned>(random() % 70)}) {
        add(1202).shape.iv = counter_before_carry(bits, blocks, random());
      }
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

void check_forgery_is_refused(Context& context, Pass& pass) {
  pass.prepare();
  Message message = pass.messages()[0].message;
  Block tag;
  std::copy(message.tag.begin(), message.tag.end(), tag.begin());
  tag[pass.shape().seed % block_bytes] ^= 1;
  message.tag = tag;
  if (context.process_whole(message)) throw WrongOutput("accepted a forged tag");
}

void run_in_pieces(Context& context, const Message& message, std::mt19937_64& random) {
  std::size_t done = 0;
  for (const std::size_t bytes : random_pieces(message.bytes, random)) {
    context.process(message.in + done, message.out + done, bytes);
    done += bytes;
  }
}

void run_case(const Target& target, const EdgeCase& edge, std::mt19937_64& random) {
  const PassShape& shape = edge.shape;
  // Where it can, a context starts under another key, so that a rekey() that does nothing shows.
  const bool rekey = target.backend->capabilities().rekey && shape.in_place;
  auto opened = target.open(shape.cipher, shape.direction,
                            SeededKeys(shape.cipher, shape.seed + (rekey ? 1 : 0))[0]);
  Context& context = *opened;
  const auto feed = message_feed(std::move(opened));
  Pass pass(shape, reference_for(target.backend->info()),
            edge.split ? Allocate() : feed->allocator());
  if (rekey) context.rekey(pass.keys()[0]);
  if (shape.cipher.mode == Mode::gcm && shape.direction == Direction::decrypt) {
    check_forgery_is_refused(context, pass);
  }
  feed->prepare(pass);
  if (edge.split && shape.cipher.streams()) {
    run_in_pieces(context, pass.messages()[0].message, random);
  } else {
    feed->run(pass, 1);
  }
  pass.check();
  if (edge.bytes() <= 1202 + block_bytes) {
    // A second message on the same context must owe nothing to the first.
    feed->prepare(pass);
    feed->profile_burst(pass, 0);
    pass.check();
  }
  pass.check_input();
}

std::string describe(const EdgeCase& edge) {
  const PassShape& shape = edge.shape;
  const std::string lengths = describe_lengths(shape.cipher, edge.bytes(), shape.gcm_iv_bytes,
                                               shape.gcm_aad_bytes, block_bytes);
  return fmt::format("{} {}, {}{}{}{}, offsets {} and {}", to_string(shape.cipher),
                     to_string(shape.direction), lengths, shape.in_place ? ", in place" : "",
                     edge.split ? ", split" : "", shape.iv ? ", counter carry" : "",
                     shape.input_offset, shape.output_offset);
}

}  // namespace

void check_edge_cases(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                      Tally& tally) {
  std::mt19937_64 random(seed);
  for (const EdgeCase& edge : make_cases(target, cipher, direction, random)) {
    tally.attempt([&] { run_case(target, edge, random); }, [&] { return describe(edge); });
  }
}

}  // namespace aesbench
