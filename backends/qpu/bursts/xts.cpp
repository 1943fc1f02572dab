// XTS. The QPUs encrypt the IVs, step the tweaks of long messages, and then run the blocks.
#include <algorithm>

#include "qpu/bursts/modes.hpp"
#include "qpu/bursts/units.hpp"

namespace aesbench::qpu {
namespace {

// Each message's tweaks, `blocks_between_tweaks` apart.
class Tweaks {
 public:
  Tweaks(Launcher& launcher, const KeyTable& keys, Messages messages) {
    Secrets<Block> firsts;
    std::vector<BusAddress> schedules;
    for (const KeyedMessage* keyed : messages) {
      firsts.push_back(iv_block(keyed->message));
      schedules.push_back(keys.tweak_schedule(keyed->key));
      const std::size_t count =
          divide_up(keyed->message.bytes, blocks_between_tweaks * block_bytes);
      starts_.push_back(starts_.back() + count);
    }
    encrypt_blocks(launcher, firsts, schedules);
    all_.resize(starts_.back());
    std::vector<std::span<Block>> long_ones;
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const std::span own = std::span(all_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
      own[0] = firsts[i];
      if (own.size() > 1) long_ones.push_back(own);
    }
    if (!long_ones.empty()) step(launcher, std::move(long_ones));
  }

  Unit unit_at(std::size_t message, std::size_t block, BusAddress key) const {
    return {.block = all_[starts_[message] + block / blocks_between_tweaks],
            .key = key,
            .steps = static_cast<std::uint32_t>(block % blocks_between_tweaks)};
  }

 private:
  static constexpr std::size_t quads = vector_bytes / block_bytes;
  static constexpr std::size_t turn_bytes = tweaks_in_a_turn * vector_bytes;

  // Fills each list from its first. Four share a vector, which goes as far as the longest.
  static void step(Launcher& launcher, std::vector<std::span<Block>> lists) {
    std::ranges::stable_sort(lists, std::greater{}, &std::span<Block>::size);
    const auto turns_from = [&](std::size_t i) {
      return divide_up(lists[i].size(), tweaks_in_a_turn);
    };
    std::size_t slot_bytes = 0;
    for (std::size_t i = 0; i < lists.size(); i += quads)
      slot_bytes += (turns_from(i) + 1) * turn_bytes;

    std::vector<BusAddress> outputs;
    Gpu& gpu = launcher.gpu();
    const auto copy_out = [&] {
      for (std::size_t i = 0; i < lists.size(); ++i) {
        for (std::size_t row = 1; row < lists[i].size(); ++row) {
          gpu.read(outputs[i / quads] + row * vector_bytes + i % quads * block_bytes,
                   lists[i][row]);
        }
      }
    };
    const auto stage = [&](std::size_t, StagingSlot& slot) {
      const BusAddress input = slot.take(round_up(lists.size(), quads) * block_bytes);
      for (std::size_t i = 0; i < lists.size(); ++i)
        gpu.write(input + i * block_bytes, lists[i][0]);
      std::vector<Words> uniforms(launcher.qpus());
      for (std::size_t i = 0; i < lists.size(); i += quads) {
        outputs.push_back(slot.take(turns_from(i) * turn_bytes));
        Words& job = uniforms[i / quads % uniforms.size()];
        if (!job.empty()) job.back() = 1;  // another vector follows
        job.insert(job.end(), {input + static_cast<BusAddress>(i * block_bytes), outputs.back(),
                               static_cast<std::uint32_t>(turns_from(i)), 0});
      }
      return StagedChunk{{slot.launch_of(BurstPrograms::tweaks, std::move(uniforms))}, copy_out};
    };
    launcher.start(1, slot_bytes, stage, Finish::at_once).finish();
  }

  std::vector<std::size_t> starts_ = {0};
  Secrets<Block> all_;
};

// The end of a message that stops inside a block. Its last whole block goes through the cipher
// twice, alone in a unit, at the place that gives it the right tweak.
struct StolenEnd {
  std::size_t message;
  std::array<std::uint8_t, Unit::bytes> unit = {};
};

class XtsRun {
 public:
  XtsRun(Launcher& launcher, const KeyTable& keys, Messages messages, Direction direction)
      : launcher_(launcher),
        keys_(keys),
        messages_(messages),
        decrypting_(direction == Direction::decrypt),
        tweaks_(launcher, keys, messages) {}

  Running start() {
    Secrets<StolenEnd> ends;
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      const Message& message = messages_[i]->message;
      const bool steals = message.bytes % block_bytes != 0;
      if (steals) ends.push_back({i});
      add_text({message.in, message.out, steals ? last_whole_at(message) : message.bytes}, i, 0);
    }
    if (ends.empty()) return start_texts_so_far(Finish::with_burst);

    // No disk has such messages, so they are finished here and now.
    for (StolenEnd& end : ends) begin_stealing(end);
    start_texts_so_far(Finish::at_once).finish();
    for (StolenEnd& end : ends) exchange_parts(end);
    start_texts_so_far(Finish::at_once).finish();
    for (StolenEnd& end : ends) {
      const Message& message = messages_[end.message]->message;
      std::copy_n(block_in(end, true), block_bytes, message.out + last_whole_at(message));
    }
    return {};
  }

 private:
  struct Place {
    std::size_t message;
    std::size_t first_block;
  };

  static std::size_t last_whole_at(const Message& message) {
    return (message.bytes / block_bytes - 1) * block_bytes;
  }

  // Encryption takes the last two tweaks in order, and decryption the other way round.
  std::size_t tweak_number(const StolenEnd& end, bool second) const {
    return last_whole_at(messages_[end.message]->message) / block_bytes +
           (second != decrypting_ ? 1 : 0);
  }

  std::uint8_t* block_in(StolenEnd& end, bool second) const {
    return &end.unit[tweak_number(end, second) % Unit::blocks * block_bytes];
  }

  void add_text(Text text, std::size_t message, std::size_t first_block) {
    texts_.push_back(text);
    places_.push_back({message, first_block});
  }

  void add_unit(StolenEnd& end, bool second) {
    add_text({end.unit.data(), end.unit.data(), Unit::bytes}, end.message,
             tweak_number(end, second) / Unit::blocks * Unit::blocks);
  }

  void begin_stealing(StolenEnd& end) {
    const Message& message = messages_[end.message]->message;
    std::copy_n(message.in + last_whole_at(message), block_bytes, block_in(end, false));
    add_unit(end, false);
  }

  // The first result begins with the message's last bytes, and the input's take their place.
  void exchange_parts(StolenEnd& end) {
    const Message& message = messages_[end.message]->message;
    const std::size_t at = last_whole_at(message) + block_bytes, part = message.bytes - at;
    std::uint8_t* const second = block_in(end, true);
    std::copy_n(block_in(end, false), block_bytes, second);
    std::copy_n(message.in + at, part, second);
    std::copy_n(block_in(end, false), part, message.out + at);
    add_unit(end, true);
  }

  Running start_texts_so_far(Finish finish) {
    const std::vector<Place> places = std::exchange(places_, {});
    const auto describe = [&](std::size_t text, std::size_t block) {
      const auto [message, first_block] = places[text];
      return tweaks_.unit_at(message, first_block + block, keys_.schedule(messages_[message]->key));
    };
    return start_texts(launcher_, BurstPrograms::units, std::exchange(texts_, {}), describe,
                       finish);
  }

  Launcher& launcher_;
  const KeyTable& keys_;
  Messages messages_;
  bool decrypting_;
  Tweaks tweaks_;
  std::vector<Text> texts_;
  std::vector<Place> places_;
};

}  // namespace

// Some messages at a time, so that their tweaks fit one launch and a few MiB.
Running start_xts(Launcher& launcher, const KeyTable& keys, Messages messages,
                  Direction direction) {
  Running running;
  while (!messages.empty()) {
    running.finish();
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < messages.size() && bytes < max_xts_bytes; ++count) {
      bytes += messages[count]->message.bytes;
    }
    running = XtsRun(launcher, keys, messages.first(count), direction).start();
    messages = messages.subspan(count);
  }
  return running;
}

}  // namespace aesbench::qpu
