// Fills chunks with segments, and keeps several of them on a device at once.
#pragma once

#include <vector>

#include "aesbench/burst.hpp"
#include "common/packed_chunk.hpp"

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

  // `sums`, unless it is empty, has a block for each message, to which its segments' are added.
  void begin(const ChunkDevice::Limits& limits, bool timed, std::span<Block> sums) {
    limits_ = limits;
    timed_ = timed;
    sums_ = sums;
    started_ = finished_ = 0;
    kernel_seconds_ = 0;
    chunks_.resize(std::max(chunks_.size(), limits.slots));
    filling().clear(!sums_.empty());
  }

  void add(const Piece& piece, Bytes header = {}, const Block* last_extra = nullptr) {
    if (!fits(piece)) start_chunk();
    filling().add(piece, header, last_extra);
  }

  // Returns when all that was added is done.
  void drain() {
    start_chunk();
    while (finished_ < started_) finish_oldest();
  }

  double kernel_seconds() const { return kernel_seconds_; }

 private:
  static constexpr std::size_t host_bytes = 64 << 20;  // for all slots together

  PackedChunk& filling() { return chunks_[started_ % limits_.slots]; }

  bool fits(const Piece& piece) {
    const PackedChunk& chunk = filling();
    return chunk.text_bytes_with(piece) <= limits_.chunk_bytes &&
           chunk.work_bytes() < limits_.work_bytes &&
           chunk.host_bytes_with(piece) * limits_.slots <= host_bytes;
  }

  void start_chunk() {
    PackedChunk& chunk = filling();
    if (chunk.segments() == 0) return;
    chunk.sort();
    const std::size_t slot = started_++ % limits_.slots;
    if (timed_) {
      kernel_seconds_ += device_.start_timed(slot, chunk, limits_.lanes);
    } else {
      device_.start(slot, chunk, limits_.lanes);
    }
    if (started_ - finished_ == limits_.slots) finish_oldest();
    filling().clear(!sums_.empty());
  }

  void finish_oldest() {
    const std::size_t slot = finished_++ % limits_.slots;
    const PackedChunk& chunk = chunks_[slot];
    const Block* sums = device_.finish(slot, chunk);
    for (std::size_t segment = 0; !sums_.empty() && segment < chunk.segments(); ++segment) {
      const Block part = sums[segment];
      Block& sum = sums_[chunk.message_of(segment)];
      for (std::size_t i = 0; i < block_bytes; ++i) sum[i] ^= part[i];
    }
  }

  ChunkDevice& device_;
  ChunkDevice::Limits limits_;
  bool timed_ = false;
  std::span<Block> sums_;
  std::vector<PackedChunk> chunks_;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
  double kernel_seconds_ = 0;
};

}  // namespace aesbench::common
