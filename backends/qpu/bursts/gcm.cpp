// GCM. A message is staged as a block of zeros and then all that GHASH takes: the additional data,
// the text and the lengths, each padded. One launch adds keystream to the zeros, which become the
// tag's mask, and to the text. A second hashes whichever side holds the ciphertext.
#include <algorithm>

#include "common/gcm.hpp"
#include "qpu/bursts/hashing.hpp"
#include "qpu/bursts/modes.hpp"
#include "qpu/bursts/units.hpp"

namespace aesbench::qpu {
namespace {

struct GcmMessage {
  Bytes additional_data;
  Bytes text;
  std::uint8_t* out;
  std::uint32_t key;
  Block first_counter = {};
  Block mask = {};
  common::HashElement hash = {};

  std::size_t text_block() const { return 1 + divide_up(additional_data.size(), block_bytes); }
  std::size_t blocks() const { return text_block() + divide_up(text.size(), block_bytes) + 1; }
};

// What a piece holds of a part of its message.
struct Overlap {
  std::size_t skipped;  // of the part's bytes
  std::size_t bytes;
  BusAddress offset;  // in the piece
};

Overlap overlap_of(const Piece& piece, std::size_t part_block, std::size_t part_bytes) {
  const std::size_t first = std::max(piece.first_block, part_block);
  const std::size_t end = piece.first_block + piece.blocks;
  const std::size_t skipped = (first - part_block) * block_bytes;
  if (first >= end || skipped >= part_bytes) return {};
  return {skipped, std::min(part_bytes - skipped, (end - first) * block_bytes),
          static_cast<BusAddress>((first - piece.first_block) * block_bytes)};
}

void write_padded(Gpu& gpu, const Piece& piece, std::size_t part_block, Bytes part) {
  const Overlap overlap = overlap_of(piece, part_block, part.size());
  const Bytes held = part.subspan(overlap.skipped, overlap.bytes);
  const std::size_t whole = held.size() / block_bytes * block_bytes;
  if (whole > 0) gpu.write(piece.input + overlap.offset, held.first(whole));
  if (whole == held.size()) return;
  Block last{};
  std::ranges::copy(held.subspan(whole), last.begin());
  gpu.write(piece.input + overlap.offset + whole, last);
}

void copy_message_in(Gpu& gpu, const Piece& piece, const GcmMessage& message) {
  write_padded(gpu, piece, 0, Block{});
  write_padded(gpu, piece, 1, message.additional_data);
  write_padded(gpu, piece, message.text_block(), message.text);
  write_padded(gpu, piece, message.blocks() - 1,
               common::hash_lengths(message.additional_data.size(), message.text.size()));
}

void copy_message_out(Gpu& gpu, const Piece& piece, GcmMessage& message) {
  if (piece.first_block == 0) gpu.read(piece.output, message.mask);
  const Overlap text = overlap_of(piece, message.text_block(), message.text.size());
  if (text.bytes > 0)
    gpu.read(piece.output + text.offset, {message.out + text.skipped, text.bytes});
}

// Every block before the text has the first counter.
Unit unit_of(const GcmMessage& message, std::size_t first_block, BusAddress key) {
  const std::size_t before_text = message.text_block() - 1;
  const auto count_at = [&](std::size_t block) {
    return std::max(block, before_text) - before_text;
  };
  Unit unit{.block = counter_for_unit(message.first_counter, count_at(first_block)),
            .key = key,
            .steps = static_cast<std::uint32_t>(count_at(first_block + Unit::blocks - 1) -
                                                count_at(first_block))};
  const Overlap text = overlap_of({.first_block = first_block, .blocks = Unit::blocks},
                                  message.text_block(), message.text.size());
  const std::size_t first = text.offset / block_bytes, whole = text.bytes / block_bytes;
  const unsigned mask_bit = first_block == 0 ? 1 : 0;
  unit.keystream_bits.fill(((1U << whole) - 1) << first | mask_bit);
  for (std::size_t i = 0; i < text.bytes % block_bytes; ++i) {
    unit.keystream_bits[i] |= 1U << (first + whole);
  }
  return unit;
}

// All but the mask.
HashedBlocks hashed_blocks(const Piece& piece, BusAddress side, GcmMessage& message) {
  const std::size_t skipped = piece.first_block == 0 ? 1 : 0;
  return {.start = side + static_cast<BusAddress>(skipped * block_bytes),
          .count = piece.blocks - skipped,
          .after = message.blocks() - piece.first_block - piece.blocks,
          .key = message.key,
          .total = &message.hash};
}

// Without a direction, it only hashes.
Running start_messages(Launcher& launcher, const KeyTable& keys, std::span<GcmMessage> messages,
                       std::optional<Direction> direction) {
  std::vector<std::size_t> blocks;
  for (const GcmMessage& message : messages) {
    if (std::uint64_t{message.blocks()} >> KeyTable::digits * KeyTable::digit_bits != 0) {
      throw Unsupported("the QPUs hash at most 64 GiB for one message");
    }
    blocks.push_back(message.blocks());
  }
  const auto describe = [&](std::size_t i, std::size_t first_block) {
    return unit_of(messages[i], first_block, keys.schedule(messages[i].key));
  };
  Gpu& gpu = launcher.gpu();
  const auto stage = [&](std::vector<Piece> pieces, StagingSlot& slot) {
    std::vector<HashedBlocks> parts;
    for (const Piece& piece : pieces) {
      copy_message_in(gpu, piece, messages[piece.run]);
      const BusAddress side = direction == Direction::encrypt ? piece.output : piece.input;
      parts.push_back(hashed_blocks(piece, side, messages[piece.run]));
    }
    StagedChunk hashing = stage_hashing(launcher, keys, slot, parts);
    if (!direction) return hashing;
    Launch counting = launch_of_units(launcher, slot, BurstPrograms::units, pieces, describe);
    return StagedChunk{
        {std::move(counting), std::move(hashing.launches.front())},
        [&gpu, messages, pieces = std::move(pieces), add_sums = std::move(hashing.copy_out)] {
          for (const Piece& piece : pieces) {
            copy_message_out(gpu, piece, messages[piece.run]);
          }
          add_sums();
        }};
  };
  return start_in_pieces(launcher, blocks, hashing_bytes_for_a_unit, stage,
                         direction ? Finish::with_burst : Finish::at_once);
}

// An IV of 12 bytes begins its counter. Any other is hashed, as a text without additional data.
void find_first_counters(Launcher& launcher, const KeyTable& keys, Messages given,
                         std::span<GcmMessage> messages) {
  Secrets<GcmMessage> ivs;
  for (const KeyedMessage* keyed : given) {
    const Bytes iv = keyed->message.iv;
    if (iv.size() != usual_gcm_iv_bytes) ivs.push_back({{}, iv, nullptr, keyed->key});
  }
  start_messages(launcher, keys, ivs, std::nullopt).finish();
  auto hashed = ivs.begin();
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Bytes iv = given[i]->message.iv;
    Block& counter = messages[i].first_counter;
    if (iv.size() == usual_gcm_iv_bytes) {
      counter = common::first_counter_of_usual_iv(iv);
    } else {
      counter = common::hash_block(hashed++->hash);
    }
  }
}

}  // namespace

Running start_gcm(Launcher& launcher, const KeyTable& keys, Messages messages, Direction direction,
                  TakeTag take_tag) {
  const auto staged = std::make_shared<Secrets<GcmMessage>>();
  staged->reserve(messages.size());
  for (const KeyedMessage* keyed : messages) {
    const Message& message = keyed->message;
    staged->push_back(
        {message.additional_data, {message.in, message.bytes}, message.out, keyed->key});
  }
  find_first_counters(launcher, keys, messages, *staged);
  auto give_tags = [staged, given = std::vector(messages.begin(), messages.end()),
                    take_tag = std::move(take_tag)] {
    Secrets<Block> tag(1);
    for (std::size_t i = 0; i < given.size(); ++i) {
      GcmMessage& message = (*staged)[i];
      tag[0] = common::hash_block(message.hash ^= common::hash_element(message.mask));
      take_tag(*given[i], tag[0]);
    }
  };
  return start_messages(launcher, keys, *staged, direction).then(std::move(give_tags));
}

}  // namespace aesbench::qpu
