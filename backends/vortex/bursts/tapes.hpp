// Deals pieces to threads, and lays each thread's out as its tape: see kernels/burst_abi.h.
#pragma once

#include "vortex/bursts/pieces.hpp"
#include "vortex/isa/memory.hpp"

namespace aesbench::vortex {

class Tapes {
 public:
  // From `address`: a VortexTapes for each warp, then the tapes.
  Tapes(std::vector<Piece> pieces, VortexOperation operation, std::size_t lanes,
        const Config& config, std::uint32_t address);
  Tapes(const Tapes&) = delete;
  Tapes& operator=(const Tapes&) = delete;

  Layout layout() const { return layout_; }
  std::size_t tasks() const { return pieces_.size(); }
  std::size_t warps() const { return warps_.size(); }
  // The most blocks that a thread hashes between two stores.
  std::size_t longest_hash() const { return longest_hash_; }

  // These return the bytes that cross the link. For GCM, read() adds each piece's share to its
  // message's tag.
  std::size_t write(Memory& memory) const;
  std::size_t read(Memory& memory, std::span<Block> tags) const;

 private:
  // Pieces that a warp's threads take side by side, and the most that any of them needs.
  struct Group {
    std::span<const Piece> pieces;
    std::size_t blocks = 0;
    std::size_t iv_blocks = 0;
    std::size_t hash_blocks = 0;
    std::size_t bytes = 0;  // on each tape
    std::uint8_t digits = 0;

    // A thread with no piece of its own repeats the last.
    const Piece& piece_of(std::size_t thread) const {
      return pieces[std::min(thread, pieces.size() - 1)];
    }
    bool has_keys_of(const Group& other, std::size_t threads) const;
  };
  struct Warp {
    std::vector<Group> groups;
    VortexTapes tapes = {};
  };

  Group make_group(std::span<const Piece> pieces) const;
  void deal(const Config& config);
  void place(std::size_t cores);
  std::size_t text_offset(const Group& group, const Piece& piece) const;
  void write_task(std::uint8_t* to, const Group& group, const Piece& piece, bool new_keys) const;
  static void write_gcm_task(std::uint8_t* to, std::uint8_t* text, const VortexTask& task,
                             const Group& group, const Piece& piece);

  std::vector<Piece> pieces_;
  VortexOperation operation_;
  std::size_t lanes_;
  std::uint32_t address_;
  std::vector<Warp> warps_;
  std::size_t longest_hash_ = 0;
  Layout layout_;
};

}  // namespace aesbench::vortex
