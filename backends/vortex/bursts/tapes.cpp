#include "vortex/bursts/tapes.hpp"

#include <algorithm>
#include <cstring>
#include <queue>
#include <tuple>

#include "common/ghash.hpp"
#include "vortex/bits.hpp"
#include "vortex/driver.hpp"

namespace aesbench::vortex {
namespace {

// With the block of its length.
std::size_t iv_blocks_of(const Piece& piece) {
  return piece.long_iv.empty() ? 0 : blocks_in(piece.long_iv.size()) + 1;
}

std::uint8_t digits_of(std::uint32_t exponent) {
  std::uint8_t digits = 0;
  for (unsigned digit = 0; exponent != 0; ++digit, exponent >>= VORTEX_DIGIT_BITS) {
    if ((exponent & low_bits(VORTEX_DIGIT_BITS)) != 0) digits |= bit(digit);
  }
  return digits;
}

// Threads move along their tapes in step. An odd number of lines between them puts a warp's in
// different banks, and a core's in different lines of the direct-mapped cache.
std::uint32_t stride_for(std::uint32_t bytes) {
  constexpr std::uint32_t period = 16, remainder = 5;
  const std::uint32_t lines = line_aligned(bytes) / line_bytes;
  const std::uint32_t padding = (period + remainder - lines % period) % period;
  return (lines + padding) * line_bytes;
}

}  // namespace

Tapes::Tapes(std::vector<Piece> pieces, VortexOperation operation, std::size_t lanes,
             const Config& config, std::uint32_t address)
    : pieces_(std::move(pieces)), operation_(operation), lanes_(lanes), address_(address) {
  // The longest first, so that a group's pieces are alike and the short ones fill the gaps.
  const auto rank = [](const Piece& piece) {
    return std::tuple(!piece.steals, piece.blocks() + iv_blocks_of(piece), piece.key);
  };
  std::ranges::stable_sort(pieces_, std::greater<>(), rank);
  deal(config);
  place(config.cores);
}

bool Tapes::Group::has_keys_of(const Group& other, std::size_t threads) const {
  for (std::size_t thread = 0; thread < threads; ++thread) {
    if (piece_of(thread).key != other.piece_of(thread).key) return false;
  }
  return true;
}

Tapes::Group Tapes::make_group(std::span<const Piece> pieces) const {
  Group group{pieces};
  for (const Piece& piece : pieces) {
    group.blocks = std::max(group.blocks, round_up(blocks_in(piece.bytes), lanes_));
    group.digits |= digits_of(piece.exponent);
    if (operation_ != VORTEX_GCM) continue;
    group.iv_blocks = std::max(group.iv_blocks, iv_blocks_of(piece));
    group.hash_blocks = std::max(group.hash_blocks, piece.hashed_blocks());
  }
  // GCM's kernel writes the lengths after any piece's text.
  const std::size_t text_blocks = group.blocks + (operation_ == VORTEX_GCM ? 1 : 0);
  for (const Piece& piece : pieces) {
    group.bytes = std::max(group.bytes, text_offset(group, piece) + text_blocks * block_bytes);
  }
  return group;
}

// Each group goes to the warp with the shortest tapes so far.
void Tapes::deal(const Config& config) {
  using Load = std::pair<std::size_t, std::size_t>;  // bytes, warp
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::span<const Piece> left = pieces_; !left.empty();) {
    std::size_t count = std::min<std::size_t>(config.threads, left.size());
    // A group's threads all steal, or none does.
    while (left[count - 1].steals != left[0].steals) --count;
    const Group group = make_group(left.first(count));
    left = left.subspan(count);
    longest_hash_ = std::max(longest_hash_, group.iv_blocks + group.hash_blocks);

    if (warps_.size() < config.cores * config.warps) {
      loads.emplace(0, warps_.size());
      warps_.emplace_back();
    }
    const std::size_t index = loads.top().second;
    loads.pop();
    Warp& warp = warps_[index];
    warp.groups.push_back(group);
    warp.tapes.bytes += group.bytes;
    warp.tapes.threads = std::max<std::uint32_t>(warp.tapes.threads, count);
    loads.emplace(warp.tapes.bytes, index);
  }
}

// A core's tapes lie together.
void Tapes::place(std::size_t cores) {
  const std::uint32_t start = line_aligned(address_ + warps_.size() * sizeof(VortexTapes));
  std::uint32_t next = start;
  for (std::size_t core = 0; core < std::min(cores, warps_.size()); ++core) {
    for (std::size_t index = core; index < warps_.size(); index += cores) {
      VortexTapes& tapes = warps_[index].tapes;
      tapes.first = next;
      tapes.stride = stride_for(tapes.bytes);
      next += tapes.threads * tapes.stride;
    }
  }
  // A thread loads ahead, past the end of its tape.
  layout_ = {start, start, next + line_bytes};
}

std::size_t Tapes::text_offset(const Group& group, const Piece& piece) const {
  if (operation_ != VORTEX_GCM) return sizeof(VortexTask);
  const std::size_t zeros = group.hash_blocks - piece.hashed_blocks();
  return sizeof(VortexGcmTask) +
         (group.iv_blocks + zeros + blocks_in(piece.additional.size())) * block_bytes;
}

void Tapes::write_task(std::uint8_t* to, const Group& group, const Piece& piece,
                       bool new_keys) const {
  VortexTask task{.key = piece.key,
                  .bytes = static_cast<std::uint32_t>(piece.bytes),
                  .blocks = static_cast<std::uint16_t>(group.blocks),
                  .flags = static_cast<std::uint8_t>((new_keys ? VORTEX_NEW_KEYS : 0) |
                                                     (piece.steals ? VORTEX_STEALS : 0)),
                  .digits = group.digits,
                  .exponent = piece.exponent,
                  .iv = {}};
  std::memcpy(task.iv, piece.iv.data(), block_bytes);
  std::memcpy(to, &task, sizeof task);
  std::uint8_t* const text = to + text_offset(group, piece);
  std::copy_n(piece.in, piece.bytes, text);
  if (operation_ == VORTEX_GCM) write_gcm_task(to, text, task, group, piece);
}

// All that lies round a GCM task's text.
void Tapes::write_gcm_task(std::uint8_t* to, std::uint8_t* text, const VortexTask& task,
                           const Group& group, const Piece& piece) {
  VortexGcmTask gcm{.task = task,
                    .lengths = {},
                    .iv_blocks = static_cast<std::uint16_t>(group.iv_blocks),
                    .hash_blocks = static_cast<std::uint16_t>(group.hash_blocks),
                    .text = static_cast<std::uint32_t>(text - to),
                    .next = static_cast<std::uint32_t>(group.bytes),
                    .first_block = piece.first_block};
  std::memcpy(gcm.lengths, piece.lengths.data(), block_bytes);
  std::memcpy(to, &gcm, sizeof gcm);
  if (!piece.long_iv.empty()) {
    std::uint8_t* const iv_end = to + sizeof gcm + group.iv_blocks * block_bytes;
    std::ranges::copy(piece.long_iv, iv_end - iv_blocks_of(piece) * block_bytes);
    std::ranges::copy(common::hash_lengths(0, piece.long_iv.size()), iv_end - block_bytes);
  }
  std::ranges::copy(piece.additional, text - round_up(piece.additional.size(), block_bytes));
  std::ranges::copy(piece.lengths, text + round_up(piece.bytes, block_bytes));
}

// Memory starts as zeros, which GCM's padding counts on, so whole tapes are charged for.
std::size_t Tapes::write(Memory& memory) const {
  std::size_t bytes = 0;
  std::uint8_t* list = memory.buffer(address_);
  for (const auto& [groups, tapes] : warps_) {
    std::memcpy(list, &tapes, sizeof tapes);
    list += sizeof tapes;
    bytes += sizeof tapes + std::size_t{tapes.threads} * tapes.bytes;

    std::uint8_t* first = memory.buffer(tapes.first);
    const Group* before = nullptr;
    for (const Group& group : groups) {
      const bool new_keys = before == nullptr || !group.has_keys_of(*before, tapes.threads);
      for (std::size_t thread = 0; thread < tapes.threads; ++thread) {
        write_task(first + thread * tapes.stride, group, group.piece_of(thread), new_keys);
      }
      first += group.bytes;
      before = &group;
    }
  }
  return bytes;
}

std::size_t Tapes::read(Memory& memory, std::span<Block> tags) const {
  const std::size_t lowered = operation_ == VORTEX_CBC_DECRYPT ? block_bytes : 0;
  std::size_t bytes = 0;
  for (const auto& [groups, tapes] : warps_) {
    const std::uint8_t* first = memory.buffer(tapes.first);
    for (const Group& group : groups) {
      for (std::size_t thread = 0; thread < group.pieces.size(); ++thread) {
        const Piece& piece = group.pieces[thread];
        const std::uint8_t* task = first + thread * tapes.stride;
        std::copy_n(task + text_offset(group, piece) - lowered, piece.bytes, piece.out);
        bytes += piece.bytes;
        if (operation_ != VORTEX_GCM) continue;
        for (std::size_t i = 0; i < block_bytes; ++i) {
          tags[piece.message][i] ^= task[offsetof(VortexTask, iv) + i];
        }
        bytes += block_bytes;
      }
      first += group.bytes;
    }
  }
  return bytes;
}

}  // namespace aesbench::vortex
