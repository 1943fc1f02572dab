#include <fmt/format.h>

#include <random>

#include "conformance/conformance.hpp"
#include "pass/feed.hpp"

namespace aesbench {
namespace {

using Sizes = std::vector<std::size_t>;

struct BurstCase {
  std::string name;
  PassShape shape;
};

class BurstCases {
 public:
  BurstCases(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed)
      : kernel_(target.kernel_info()), cipher_(cipher), direction_(direction), random_(seed) {
    add_ragged_bursts();
    if (cipher.authenticates()) add_bursts_with_tags();
    add_bursts_around_batches();
    if (target.backend->capabilities().overlaps) add_bursts_in_flight();
    if (target.backend->capabilities().cheap_calls) add_bursts_of_many_sizes();
  }

  std::vector<BurstCase> all;

 private:
  // One burst, in which each message has any of the keys.
  PassShape& add(std::string name, const Sizes& lengths, std::size_t keys) {
    PassShape shape{cipher_, direction_, {}, random_() >> 8, keys, lengths.size()};
    for (std::size_t bytes : lengths) {
      bytes = std::max<std::size_t>(bytes, cipher_.info().text.least);
      shape.messages.push_back(
          {run_bytes(cipher_, bytes), static_cast<std::uint32_t>(random_() % keys)});
    }
    shape.aad_bytes = random_() % 40;
    shape.in_place = all.size() % 2 == 1;
    return all.emplace_back(BurstCase{std::move(name), std::move(shape)}).shape;
  }

  Sizes random_lengths(std::size_t count, std::size_t longest) {
    Sizes lengths(count);
    for (std::size_t& bytes : lengths) bytes = random_() % (longest + 1);
    return lengths;
  }

  void add_ragged_bursts() {
    for (const bool in_place : {false, true}) {
      PassShape& shape = add("mixed keys and lengths", {44, 1, 16, 131, 15, 17, 64, 33}, 3);
      shape.in_place = in_place;
      shape.input_offset = random_() % 64;
      shape.output_offset = random_() % 64;
    }
    add("three bursts, the last short", random_lengths(7, 100), 2).burst = 3;
    if (cipher_.streams()) add("lone messages under mixed keys", {16, 900, 32}, 3).burst = 1;
    add("adjacent sectors", {64, 64, 64, 64}, 1).sector_step = 1;
    if (cipher_.info().link != Link::counter) return;
    Block before_carry;
    before_carry.fill(0xff);
    add("counters that carry", {48, 16, 100}, 2).iv = before_carry;
  }

  void add_bursts_with_tags() {
    add("an empty message", {20, 0, 44, 0}, 2).aad_bytes = 0;
    add("an empty message with additional data", {0, 44}, 2).aad_bytes = 13;
    for (int twice = 0; twice < 2; ++twice) {
      PassShape& shape = add("mixed IVs, additional data and tags", random_lengths(12, 100), 3);
      shape.nonce_bytes = std::min<std::uint64_t>(40, cipher_.info().iv.most);
      shape.aad_bytes = 100;
      shape.ragged_headers = true;
    }
    if (direction_ == Direction::encrypt) return;
    for (const std::size_t forged : {0, 3, 6}) {
      PassShape& shape = add("one bad tag among tiny packets", Sizes(8, 44), 2);
      shape.aad_bytes = 8;
      shape.forged = forged;
    }
    for (const std::size_t forged : {0, 1, 2, 4}) {
      add("one bad tag among good ones", {44, 580, 0, 44, 16}, 2).forged = forged;
    }
  }

  void add_bursts_around_batches() {
    for (const std::size_t batch : kernel_.batch_bytes) {
      if (!is_worth_trying(kernel_, cipher_, direction_, 3 * batch)) continue;
      add("lengths around a batch", {batch - block_bytes, batch + 1, batch}, 2);
      add("lengths that add up to just past a batch", {batch / 2, block_bytes, batch / 2}, 1);
    }
    for (const std::size_t batch : kernel_.batch_messages) {
      for (const std::size_t count : {batch - 1, batch, batch + 1, 2 * batch + 1}) {
        if (count > 0) add("a count around a batch", random_lengths(count, 100), 1 + count / 2);
      }
    }
  }

  void add_bursts_in_flight() {
    for (const std::size_t burst : {1, 3, 8}) {
      PassShape& shape = add("among others in flight", random_lengths(50, 600), 5);
      shape.burst = burst;
      if (cipher_.checks_tags(direction_)) shape.forged = 20 + burst;
    }
  }

  void add_bursts_of_many_sizes() {
    for (const std::size_t count : {1, 2, 3, 5, 8, 13, 16, 17, 31, 32, 33, 65, 130}) {
      add("short packets", random_lengths(count, 80), count % 2 == 0 ? count : 1);
      add("tiny packets", random_lengths(count, 50), 3).aad_bytes = count % 17;
      add("packets", random_lengths(count, 1600), count % 2 == 0 ? 1 : count);
    }
  }

  const Kernel& kernel_;
  Cipher cipher_;
  Direction direction_;
  std::mt19937_64 random_;
};

Feed feed_for(const Target& target, const PassShape& shape) {
  const std::size_t depth = target.backend->capabilities().overlaps ? 4 : 1;
  const SeededKeys keys(shape.cipher, shape.seed, shape.keys);
  const auto mean_bytes =
      static_cast<std::size_t>(total_bytes(shape.messages) / shape.messages.size());
  const Demand demand{shape.burst, depth, mean_bytes};
  return Feed(target.open(shape.cipher, shape.direction, keys.all(), demand), depth);
}

void run_case(const Target& target, PassShape shape) {
  Feed feed = feed_for(target, shape);
  const Allocate allocate = shape.input_offset == 0 ? feed.allocator() : Allocate();
  std::optional<Pass> pass(std::in_place, shape, reference_for(target.backend->info()), allocate);
  feed.run_and_check(*pass);
  pass->check_input();

  // Again on the same context, asking for the cost. Several bursts come in the other order.
  if (shape.bursts() > 1) {
    std::ranges::reverse(shape.messages);
    pass.emplace(shape, reference_for(target.backend->info()), allocate);
  }
  feed.run_and_check(*pass, [](const Cost&) {});
  pass->check_input();
}

// A kernel that throws does not say for which message, so this gives it each of them alone. Empty
// if it takes them all.
std::string describe_message_that_throws(const Target& target, const PassShape& shape) {
  std::string suspect;
  try {
    const Feed feed = feed_for(target, shape);
    Pass pass(shape, reference_for(target.backend->info()));
    pass.prepare();
    for (std::size_t i = 0; i < pass.messages().size(); ++i) {
      const Message& message = pass.messages()[i].message;
      suspect = fmt::format(", message {} of {}", i,
                            describe_lengths(shape.cipher, message.bytes, message.iv.size(),
                                             message.additional_data.size(), message.tag.size()));
      std::uint8_t authentic = 0;
      feed.context().run({pass.messages().subspan(i, 1), {&authentic, 1}});
    }
  } catch (...) {
    return suspect;
  }
  return "";
}

}  // namespace

void check_bursts(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                  Tally& tally) {
  const std::size_t ran_before = tally.ran();
  for (const BurstCase& burst : BurstCases(target, cipher, direction, seed).all) {
    tally.attempt([&] { run_case(target, burst.shape); },
                  [&] {
                    return fmt::format("{} {}, a burst of {}, {}{}{}", to_string(cipher),
                                       to_string(direction), burst.shape.burst, burst.name,
                                       burst.shape.in_place ? ", in place" : "",
                                       describe_message_that_throws(target, burst.shape));
                  });
  }
  tally.bursts += tally.ran() - ran_before;
}

}  // namespace aesbench
