// The segments that one launch takes, and where their text lies on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "aesbench/cipher.hpp"
#include "common/segment.hpp"

namespace aesbench::common {

// A segment on its way into a chunk, which gives it its places.
struct Piece {
  Segment segment{};
  const std::uint8_t* in = nullptr;
  std::uint8_t* out = nullptr;
  std::size_t message = 0;  // its place in the burst
};

class PackedChunk {
 public:
  void clear(bool with_sums) {
    pieces_.clear();
    extras_.clear();
    text_bytes_ = 0;
    contiguous_ = true;
    with_sums_ = with_sums;
  }

  // Its extras are `header`, filled up with zeros, and then `last_extra` if there is one.
  void add(Piece piece, Bytes header, const Block* last_extra) {
    piece.segment.start = static_cast<std::uint32_t>(blocks_in(text_bytes_));
    piece.segment.extras = static_cast<std::uint32_t>(extras_.size());
    if (!header.empty()) {
      extras_.resize(extras_.size() + blocks_in(header.size()));
      std::memcpy(&extras_[piece.segment.extras], header.data(), header.size());
    }
    if (last_extra != nullptr) extras_.push_back(*last_extra);
    if (piece.segment.bytes > 0) {
      contiguous_ = stays_contiguous(piece);
      if (text_bytes_ == 0) std::tie(in_, out_) = std::pair(piece.in, piece.out);
      text_bytes_ = text_bytes_with(piece);
    }
    pieces_.push_back(piece);
  }

  std::size_t text_bytes_with(const Piece& piece) const {
    return blocks_in(text_bytes_) * block_bytes + piece.segment.bytes;
  }

  // What the host would then hold for this chunk: the lists here, their copy, and gathered text.
  std::size_t host_bytes_with(const Piece& piece) const {
    constexpr std::size_t each = sizeof(Piece) + sizeof(Segment) + 2 * block_bytes;
    return (pieces_.size() + 1) * each +
           (extras_.size() + piece.segment.header_blocks + 1) * 2 * block_bytes +
           (stays_contiguous(piece) ? 0 : text_bytes_with(piece));
  }

  // Longest first, so that the teams of a warp end together. It counts, since a comparison sort
  // would cost more than the packets' encryption.
  void sort() {
    constexpr std::size_t ranks = 128;
    const auto rank = [](const Piece& piece) {
      return ranks - 1 - std::min(blocks_in(piece.segment.bytes), ranks - 1);
    };
    std::array<std::uint32_t, ranks> next{};
    for (const Piece& piece : pieces_) ++next[rank(piece)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    order_.resize(pieces_.size());
    for (std::uint32_t i = 0; i < pieces_.size(); ++i) order_[next[rank(pieces_[i])]++] = i;
  }

  std::size_t segments() const { return pieces_.size(); }
  std::size_t message_of(std::size_t segment) const { return pieces_[order_[segment]].message; }

  std::size_t sums_at() const { return segments() * segment_size_in_blocks + extras_.size(); }
  std::size_t sums_bytes() const { return with_sums_ ? segments() * block_bytes : 0; }
  std::size_t work_bytes() const { return sums_at() * block_bytes + sums_bytes(); }

  void write_work(std::uint8_t* to) const {
    for (const std::uint32_t index : order_) {
      Segment segment = pieces_[index].segment;
      segment.extras += static_cast<std::uint32_t>(segments() * segment_size_in_blocks);
      std::memcpy(to, &segment, sizeof segment);
      to += sizeof segment;
    }
    if (!extras_.empty()) std::memcpy(to, extras_.data(), extras_.size() * block_bytes);
    std::memset(to + extras_.size() * block_bytes, 0, sums_bytes());
  }

  std::size_t text_bytes() const { return text_bytes_; }

  // Whether the text lies on the host, at in() and out(), just as it will on the device.
  bool contiguous() const { return contiguous_; }
  const std::uint8_t* in() const { return in_; }
  std::uint8_t* out() const { return out_; }

  void gather(std::uint8_t* text) const {
    for (const Piece& piece : pieces_)
      std::copy_n(piece.in, piece.segment.bytes, text + piece.segment.start * block_bytes);
  }

  void scatter(const std::uint8_t* text) const {
    for (const Piece& piece : pieces_)
      std::copy_n(text + piece.segment.start * block_bytes, piece.segment.bytes, piece.out);
  }

 private:
  bool stays_contiguous(const Piece& piece) const {
    if (text_bytes_ == 0 || piece.segment.bytes == 0) return contiguous_;
    return contiguous_ && text_bytes_ % block_bytes == 0 && piece.in == in_ + text_bytes_ &&
           piece.out == out_ + text_bytes_;
  }

  std::vector<Piece> pieces_;
  std::vector<std::uint32_t> order_;
  std::vector<Block> extras_;
  const std::uint8_t* in_ = nullptr;
  std::uint8_t* out_ = nullptr;
  std::size_t text_bytes_ = 0;
  bool contiguous_ = true;
  bool with_sums_ = false;
};

}  // namespace aesbench::common
