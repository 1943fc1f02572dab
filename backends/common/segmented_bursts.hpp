// Bursts on a GPU, in ECB, CBC, CTR, XTS and GCM: cuts the messages into segments, and judges tags.
#pragma once

#include <deque>
#include <memory>

#include "aesbench/chain.hpp"
#include "common/chunk_pipeline.hpp"
#include "common/gcm.hpp"
#include "common/joined_bursts.hpp"
#include "common/key_records.hpp"

namespace aesbench::common {

inline Setting lanes_setting() {
  return Setting::choice("lanes", {"auto", "1", "2", "4", "8"},
                         "how many threads work together on a message in XTS, GCM and bursts");
}

// 0 for auto.
inline unsigned lanes_asked_for(const Settings& settings) {
  return settings.text("lanes") == "auto" ? 0 : std::stoi(settings.text("lanes"));
}

class SegmentedBursts final : public BurstContext {
 public:
  // Bounds what is kept for each message.
  static constexpr std::size_t section_messages = 1 << 19;

  SegmentedBursts(std::unique_ptr<ChunkDevice> device, Cipher cipher, Direction direction)
      : device_(std::move(device)),
        pipeline_(*device_),
        mode_(cipher.mode),
        direction_(direction) {}

  // A timed burst is finished here, since its kernels must have the device to themselves.
  void submit(const Burst& burst) override {
    Cost* const cost = burst.cost;
    if (cost != nullptr) cost->kernel_seconds = 0;
    or_abandon([&] {
      if (cost != nullptr) pipeline_.drain();
      Section& section = in_flight_.emplace_back();
      for (std::size_t first = 0; first < burst.messages.size(); first += section_messages) {
        finish(section);
        const std::size_t count = std::min(section_messages, burst.messages.size() - first);
        section.burst = {burst.messages.subspan(first, count),
                         burst.authentic.subspan(first, count)};
        start(section, cost != nullptr);
        if (cost != nullptr) *cost->kernel_seconds += pipeline_.kernel_seconds();
      }
      if (cost == nullptr) return;
      finish(section);
      device_->end_timing(*cost, bytes_of(burst.messages));
    });
  }

  bool is_ready() override {
    bool has_ended = false;
    or_abandon([&] { has_ended = pipeline_.have_ended(in_flight_.front().chunks); });
    return has_ended;
  }

  void wait() override {
    or_abandon([&] { finish(in_flight_.front()); });
    in_flight_.pop_front();
  }

  Buffer allocate(std::size_t bytes) override { return device_->allocate(bytes); }

 private:
  using Messages = std::span<const KeyedMessage>;

  // The part of a burst that is on the device.
  struct Section {
    Burst burst;
    std::vector<Block> sums;   // GCM's, for each message
    std::uint64_t chunks = 0;  // the pipeline's count, after the last of them
  };

  template <typename Work>
  void or_abandon(Work work) {
    try {
      work();
    } catch (...) {
      pipeline_.abandon();
      in_flight_.clear();
      throw;
    }
  }

  static std::size_t bytes_of(Messages messages) {
    std::size_t bytes = 0;
    for (const KeyedMessage& keyed : messages) bytes += keyed.message.bytes;
    return bytes;
  }

  bool serial() const { return Cipher{mode_}.is_serial(direction_); }

  void start(Section& section, bool timed) {
    messages_ = section.burst.messages;
    section.sums.assign(mode_ == Mode::gcm ? messages_.size() : 0, Block{});
    sums_ = section.sums;
    pipeline_.begin(plan(timed), timed, sums_);
    serial() ? add_streams() : add_messages();
    section.chunks = pipeline_.flush();
  }

  // It does nothing the second time.
  void finish(Section& section) {
    pipeline_.finish(section.chunks);
    for (std::size_t i = 0; i < section.sums.size(); ++i) {
      const Message& message = section.burst.messages[i].message;
      section.burst.authentic[i] = settle_tag(message, section.sums[i], direction_) ? 1 : 0;
    }
    section.sums.clear();
  }

  void add_messages() {
    if (mode_ == Mode::gcm) hash_unusual_ivs();
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      if (mode_ == Mode::gcm) {
        cut_gcm(i);
      } else {
        cut(i);
      }
    }
  }

  // Chooses the teams' size, and the longest segment: one that gives each team about one.
  ChunkDevice::Limits plan(bool timed) {
    // A team then keeps a 4 KiB sector whole, and renews GCM's cached rounds with its neighbours.
    constexpr std::size_t step_bytes = 256 * block_bytes;
    constexpr std::size_t long_message_bytes = 1024;
    const std::size_t bytes = bytes_of(messages_);
    ChunkDevice::Limits limits = device_->limits(bytes, timed);
    // Each lane loads the keys and encrypts the tweak, which a short message cannot make up for.
    if (limits.lanes == 0) limits.lanes = bytes / messages_.size() < long_message_bytes ? 4 : 8;
    if (serial()) limits.lanes = 1;
    const std::size_t share = std::min(bytes, limits.chunk_bytes) / (limits.threads / limits.lanes);
    const std::size_t steps = std::max<std::size_t>((share + step_bytes - 1) / step_bytes, 1);
    const std::size_t wanted =
        serial() ? serial_launch_bytes
                 : std::min(steps * step_bytes, limits.segment_blocks * block_bytes);
    segment_bytes_ = std::min(wanted, limits.chunk_bytes / block_bytes * block_bytes);
    return limits;
  }

  // A tail shorter than a block stays with the block before it, from which XTS steals.
  std::size_t next_bytes(std::size_t left) const {
    return left < segment_bytes_ + block_bytes ? left : segment_bytes_;
  }

  Piece piece_of(std::size_t index, std::size_t offset, std::size_t bytes, const Block& iv) const {
    const auto& [message, key] = messages_[index];
    Piece piece{.in = message.in + offset, .out = message.out + offset, .message = index};
    std::memcpy(piece.segment.iv, iv.data(), block_bytes);
    piece.segment.bytes = static_cast<std::uint32_t>(bytes);
    piece.segment.key = key * key_record_blocks(mode_);
    piece.segment.blocks_before = static_cast<std::uint32_t>(offset / block_bytes);
    return piece;
  }

  static Block block_before(const std::uint8_t* end) {
    Block block;
    std::memcpy(block.data(), end - block_bytes, block_bytes);
    return block;
  }

  // Times x^power in XTS's field. It depends on a segment's place alone, never on a key or tweak.
  static Block xts_jump(const Block& factor, std::size_t power) {
    auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(factor);
    while (power > 0) {
      const std::size_t bits = std::min<std::size_t>(power, 56);
      const std::uint64_t over = high >> (64 - bits);
      high = high << bits | low >> (64 - bits);
      low = low << bits ^ over ^ over << 1 ^ over << 2 ^ over << 7;
      power -= bits;
    }
    return std::bit_cast<Block>(std::array{low, high});
  }

  // ECB, CTR, XTS, and CBC decryption.
  void cut(std::size_t index) {
    const Message& message = messages_[index].message;
    Block iv = iv_block(message);
    Block jump = {1};
    for (std::size_t done = 0; done < message.bytes;) {
      const std::size_t bytes = next_bytes(message.bytes - done);
      const Piece piece = piece_of(index, done, bytes, iv);
      const bool jumps = mode_ == Mode::xts && done > 0;
      if (jumps) jump = xts_jump(jump, segment_bytes_ / block_bytes);
      done += bytes;
      if (mode_ == Mode::ctr) iv = add_to_counter(iv, bytes / block_bytes);
      // Taken first, because decrypting in place overwrites it.
      if (mode_ == Mode::cbc) iv = block_before(message.in + done);
      pipeline_.add(piece, {}, jumps ? &jump : nullptr);
    }
  }

  // CBC encryption: the first segment of every message side by side, then the second, and so on.
  void add_streams() {
    std::vector<std::size_t> unfinished(messages_.size());
    std::iota(unfinished.begin(), unfinished.end(), 0);
    for (std::size_t done = 0; !unfinished.empty(); done += segment_bytes_) {
      if (done > 0) pipeline_.drain();
      for (const std::size_t index : unfinished) {
        const Message& message = messages_[index].message;
        const Block iv = done == 0 ? iv_block(message) : block_before(message.out + done);
        pipeline_.add(piece_of(index, done, next_bytes(message.bytes - done), iv));
      }
      std::erase_if(unfinished, [&](std::size_t index) {
        return messages_[index].message.bytes <= done + segment_bytes_;
      });
    }
  }

  // Segments that only hash `header`, until at most `keep_bytes` are left, which it returns.
  // `blocks_after` follow the header in the same hash.
  Bytes cut_header(std::size_t index, Bytes header, std::size_t keep_bytes,
                   std::uint64_t blocks_after) {
    if (blocks_in(header.size()) + blocks_after > UINT32_MAX)
      throw Unsupported("a GCM message and its additional data may have at most 64 GiB together");
    while (header.size() > keep_bytes) {
      const Bytes part = header.first(std::min(header.size(), segment_bytes_));
      header = header.subspan(part.size());
      Piece piece = piece_of(index, 0, 0, {});
      piece.segment.header_blocks = static_cast<std::uint32_t>(blocks_in(part.size()));
      piece.segment.blocks_after =
          static_cast<std::uint32_t>(blocks_in(header.size()) + blocks_after);
      pipeline_.add(piece, part);
    }
    return header;
  }

  // An IV of any other length is hashed into J0, so these launches must end before the text's.
  void hash_unusual_ivs() {
    bool has_any = false;
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      const Bytes iv = messages_[i].message.iv;
      if (iv.size() == usual_gcm_iv_bytes) continue;
      cut_header(i, iv, 0, 1);
      cut_header(i, hash_lengths(0, iv.size()), 0, 0);
      has_any = true;
    }
    if (has_any) pipeline_.drain();
  }

  void cut_gcm(std::size_t index) {
    const Message& message = messages_[index].message;
    Block j0 = std::exchange(sums_[index], {});
    if (message.iv.size() == usual_gcm_iv_bytes) j0 = first_counter_of_usual_iv(message.iv);
    const Block lengths = hash_lengths(message.additional_data.size(), message.bytes);
    Bytes header =
        cut_header(index, message.additional_data, segment_bytes_, blocks_in(message.bytes) + 1);
    std::size_t done = 0;
    do {
      Piece piece = piece_of(index, done, next_bytes(message.bytes - done), j0);
      done += piece.segment.bytes;
      const bool closes = done == message.bytes;
      piece.segment.header_blocks = static_cast<std::uint32_t>(blocks_in(header.size()));
      piece.segment.blocks_after =
          closes ? 0 : static_cast<std::uint32_t>(blocks_in(message.bytes - done) + 1);
      piece.segment.closes = closes ? 1 : 0;
      pipeline_.add(piece, std::exchange(header, {}), closes ? &lengths : nullptr);
    } while (done < message.bytes);
  }

  std::unique_ptr<ChunkDevice> device_;
  ChunkPipeline pipeline_;
  Mode mode_;
  Direction direction_;
  std::deque<Section> in_flight_;  // the last section of each burst
  // Of the section that is being cut.
  Messages messages_;
  std::size_t segment_bytes_ = 0;
  std::span<Block> sums_;
};

inline std::unique_ptr<BurstContext> open_segmented(std::unique_ptr<ChunkDevice> device,
                                                    const Request& request) {
  return join_bursts(
      std::make_unique<SegmentedBursts>(std::move(device), request.cipher, request.direction),
      {.bursts = half_of(request.demand.depth), .messages = SegmentedBursts::section_messages});
}

}  // namespace aesbench::common
