// Fills chunks with segments, and keeps several of them on a device at once.
#pragma once

#include <optional>
#include <vector>

#include "aesbench/burst.hpp"
#include "common/packed_chunk.hpp"
#include "common/slot_ring.hpp"

namespace aesbench::common {

// A GPU that holds a context's keys. It has a chunk in each of its slots at most.
class ChunkDevice {
 public:
  struct Limits {
    std::size_t slots = 1;
    std::size_t chunk_bytes = 0;  // of text; a chunk always takes one segment
    std::size_t work_bytes = SIZE_MAX;
    std::size_t threads = 0;  // that keep the device busy
    std::size_t segment_blocks = 0;
    unsigned lanes = 0;  // 0 leaves the choice to each burst
  };

  virtual ~ChunkDevice() = default;

  // When `timed`, chunks run one at a time, and may be larger.
  virtual Limits limits(std::size_t burst_bytes, bool timed) const = 0;

  // Uploads and launches, without waiting.
  virtual void start(std::size_t slot, const PackedChunk& chunk, unsigned lanes) = 0;
  // The same, with the kernel on its own. Gives its seconds.
  virtual double start_timed(std::size_t slot, const PackedChunk& chunk, unsigned lanes) = 0;
  // False if finish() would have to wait. It never blocks.
  virtual bool has_ended(std::size_t slot) = 0;
  // Returns once the output is in its place, with the sums, which last until the next call.
  virtual const Block* finish(std::size_t slot, const PackedChunk& chunk) = 0;
  // After an error: no queued copy may outlive the caller's buffers.
  virtual void abandon() noexcept {}

  // After a burst's timed launches. Adds their conditions to its cost.
  virtual void end_timing(Cost& /*cost*/, std::size_t /*bytes*/) {}
  virtual Buffer allocate(std::size_t /*bytes*/) { return nullptr; }
};

class ChunkPipeline {
 public:
  explicit ChunkPipeline(ChunkDevice& device) : device_(device) {}

  // Begins a burst, whose chunks follow those of earlier ones. `sums`, unless it is empty, has a
  // block for each message, to which its segments' are added.
  void begin(const ChunkDevice::Limits& limits, bool timed, std::span<Block> sums) {
    if (limits.slots != ring_.slots()) {
      drain();
      ring_.resize(limits.slots);
    }
    limits_ = limits;
    timed_ = timed;
    sums_ = sums;
    kernel_seconds_ = 0;
    slots_.resize(std::max(slots_.size(), limits.slots));
  }

  void add(const Piece& piece, Bytes header = {}, const Block* last_extra = nullptr) {
    if (filling_ && !fits(slots_[*filling_].chunk, piece)) start_chunk();
    if (!filling_) {
      filling_ = ring_.take([&](std::size_t slot) { finish_chunk(slot); });
      slots_[*filling_].chunk.clear(!sums_.empty());
      slots_[*filling_].sums = sums_;
    }
    slots_[*filling_].chunk.add(piece, header, last_extra);
  }

  // Starts all that was added. Gives the count of the chunks so far, which the next two take.
  std::uint64_t flush() {
    if (filling_) start_chunk();
    return ring_.taken();
  }

  // False if finish() would have to wait for the device.
  bool have_ended(std::uint64_t chunks) {
    return ring_.all_until(chunks, [&](std::size_t slot) { return device_.has_ended(slot); });
  }

  void finish(std::uint64_t chunks) {
    ring_.drain_until(chunks, [&](std::size_t slot) { finish_chunk(slot); });
  }

  void drain() { finish(flush()); }

  // After an error.
  void abandon() noexcept {
    device_.abandon();
    filling_.reset();
    ring_.drain([](std::size_t) {});
  }

  double kernel_seconds() const { return kernel_seconds_; }

 private:
  struct Slot {
    PackedChunk chunk;
    std::span<Block> sums;  // of its burst
  };

  static constexpr std::size_t host_bytes = 64 << 20;  // for all slots together

  bool fits(const PackedChunk& chunk, const Piece& piece) const {
    return chunk.text_bytes_with(piece) <= limits_.chunk_bytes &&
           chunk.work_bytes() < limits_.work_bytes &&
           chunk.host_bytes_with(piece) * limits_.slots <= host_bytes;
  }

  void start_chunk() {
    const std::size_t slot = *std::exchange(filling_, std::nullopt);
    PackedChunk& chunk = slots_[slot].chunk;
    chunk.sort();
    if (timed_) {
      kernel_seconds_ += device_.start_timed(slot, chunk, limits_.lanes);
    } else {
      device_.start(slot, chunk, limits_.lanes);
    }
  }

  void finish_chunk(std::size_t slot) {
    const auto& [chunk, sums] = slots_[slot];
    const Block* parts = device_.finish(slot, chunk);
    for (std::size_t segment = 0; !sums.empty() && segment < chunk.segments(); ++segment) {
      const Block part = parts[segment];
      Block& sum = sums[chunk.message_of(segment)];
      for (std::size_t i = 0; i < block_bytes; ++i) sum[i] ^= part[i];
    }
  }

  ChunkDevice& device_;
  ChunkDevice::Limits limits_;
  bool timed_ = false;
  std::span<Block> sums_;
  std::vector<Slot> slots_;
  SlotRing ring_;
  std::optional<std::size_t> filling_;  // the slot whose chunk has yet to start
  double kernel_seconds_ = 0;
};

}  // namespace aesbench::common
