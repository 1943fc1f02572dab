// Takes the chunks of a burst to the card and back, each on a stream of its own.
#include <bit>

#include "common/segmented_bursts.hpp"
#include "cuda/context.hpp"
#include "cuda/kernel_timer.hpp"
#include "cuda/launch_plan.hpp"

namespace aesbench::cuda {
namespace {

using common::PackedChunk;

// A chunk in device memory: input, work list, output. The work list ends with the sums, so a
// gathered chunk takes one copy each way.
struct Layout {
  explicit Layout(const PackedChunk& chunk) {
    constexpr std::size_t alignment = 256;
    // Below this, gathering is cheaper than a second copy.
    constexpr std::size_t direct_bytes = 32 << 10;
    const std::size_t text = common::blocks_in(chunk.text_bytes()) * block_bytes;
    out = (text + chunk.work_bytes() + alignment - 1) / alignment * alignment;
    work = out - chunk.work_bytes();
    sums = out - chunk.sums_bytes();
    end = out + text;
    gathered = !chunk.contiguous() || text < direct_bytes;
  }

  std::size_t work, sums, out, end;
  bool gathered;
};

struct GrowingBuffer {
  template <typename Allocate>
  std::uint8_t* at_least(std::size_t bytes, Allocate allocate) {
    if (bytes <= capacity) return memory.get();
    *this = {};
    // A little more, since ragged chunks differ and each allocation stops the card.
    const std::size_t roomy = bytes + bytes / 16;
    memory = allocate(roomy);
    capacity = roomy;
    return memory.get();
  }

  Buffer memory;
  std::size_t capacity = 0;
};

struct Slot {
  GrowingBuffer device;
  GrowingBuffer staging;           // pinned
  std::unique_ptr<Stream> stream;  // last, so that its work ends before the memory goes
};

class CardChunks final : public common::ChunkDevice {
 public:
  CardChunks(std::shared_ptr<const Runtime> runtime, const Request& request,
             std::span<const Bytes> keys)
      : runtime_(std::move(runtime)),
        variant_(burst_variant(request, runtime_->properties())),
        options_(choose_pipelining(request.settings, variant_, runtime_->properties())),
        lanes_(common::lanes_asked_for(request.settings)),
        timer_(*runtime_),
        slots_(options_.streams) {
    const common::KeyRecords records(request.cipher, request.direction, keys);
    keys_bytes_ = records.bytes();
    keys_ = runtime_->device_memory(keys_bytes_);
    stream_of(slots_[0]).upload(keys_.get(), records.data(), keys_bytes_);
    stream_of(slots_[0]).wait();
  }

  ~CardChunks() override {
    try {
      stream_of(slots_[0]).clear(keys_.get(), keys_bytes_);
      stream_of(slots_[0]).wait();
    } catch (const Error&) {
      // A card that has failed can no longer be written.
    }
  }

  Limits limits(std::size_t burst_bytes, bool timed) const override {
    runtime_->refuse_a_forked_child();
    return {
        .slots = timed ? 1 : slots_.size(),
        .chunk_bytes = timed ? slab_bytes(variant_, *runtime_) : options_.chunk_bytes(burst_bytes),
        .threads = std::size_t{burst_threads(variant_.operation, variant_.multiplier)} *
                   runtime_->properties().multiprocessors,
        .segment_blocks = 16 << 10,
        .lanes = lanes_};
  }

  void start(std::size_t index, const PackedChunk& chunk, unsigned lanes) override {
    Slot& slot = slots_[index];
    const BurstJob job = upload(slot, chunk, lanes);
    slot.stream->launch(launch_for(chunk, lanes), job);
    download(slot, chunk);
  }

  double start_timed(std::size_t index, const PackedChunk& chunk, unsigned lanes) override {
    Slot& slot = slots_[index];
    const Layout at(chunk);
    const BurstJob job = upload(slot, chunk, lanes);
    const double seconds = timer_.seconds(*slot.stream, launch_for(chunk, lanes), job,
                                          {slot.device.memory.get() + at.sums, at.end - at.sums});
    download(slot, chunk);
    return seconds;
  }

  bool has_ended(std::size_t index) override { return slots_[index].stream->is_idle(); }

  const Block* finish(std::size_t index, const PackedChunk& chunk) override {
    const Slot& slot = slots_[index];
    slot.stream->wait();
    const std::uint8_t* sums = slot.staging.memory.get();
    if (Layout(chunk).gathered) chunk.scatter(sums + chunk.sums_bytes());
    return reinterpret_cast<const Block*>(sums);
  }

  void abandon() noexcept override {
    for (Slot& slot : slots_) slot.stream.reset();
  }

  void end_timing(Cost& cost, std::size_t bytes) override {
    // Other cases need the room of a slab.
    if (slots_[0].device.capacity > 4 * options_.max_chunk_bytes) {
      slots_[0].device = {};
      slots_[0].staging = {};
    }
    timer_.describe(cost, bytes);
  }

  Buffer allocate(std::size_t bytes) override {
    return options_.pinned ? runtime_->pinned_memory(bytes) : nullptr;
  }

 private:
  static Variant burst_variant(const Request& request, const Properties& properties) {
    Variant variant = choose_variant(request, properties);
    variant.design = Design::burst;
    return variant;
  }

  Stream& stream_of(Slot& slot) {
    if (!slot.stream) slot.stream = runtime_->stream(options_.waiting);
    return *slot.stream;
  }

  Launch launch_for(const PackedChunk& chunk, unsigned lanes) const {
    return plan_burst_launch(variant_, runtime_->properties(), chunk.segments() * lanes);
  }

  BurstJob upload(Slot& slot, const PackedChunk& chunk, unsigned lanes) {
    const Layout at(chunk);
    Stream& stream = stream_of(slot);
    std::uint8_t* device = slot.device.at_least(
        at.end, [&](std::size_t bytes) { return runtime_->device_memory(bytes); });
    std::uint8_t* staging =
        slot.staging.at_least(at.gathered ? at.out : chunk.work_bytes(),
                              [&](std::size_t bytes) { return runtime_->pinned_memory(bytes); });
    if (at.gathered) {
      chunk.gather(staging);
      chunk.write_work(staging + at.work);
      stream.upload(device, staging, at.out);
    } else {
      stream.upload(device, chunk.in(), chunk.text_bytes());
      chunk.write_work(staging);
      stream.upload(device + at.work, staging, chunk.work_bytes());
    }
    return {.in = reinterpret_cast<const Columns*>(device),
            .out = reinterpret_cast<Columns*>(device + at.out),
            .keys = reinterpret_cast<const Columns*>(keys_.get()),
            .work = reinterpret_cast<Columns*>(device + at.work),
            .segments = static_cast<std::uint32_t>(chunk.segments()),
            .sums_at = static_cast<std::uint32_t>(chunk.sums_at()),
            .lane_bits = static_cast<std::uint32_t>(std::countr_zero(lanes)),
            .rounds = variant_.rounds};
  }

  // Into the staging buffer go the sums, and after them any text that was gathered.
  static void download(Slot& slot, const PackedChunk& chunk) {
    const Layout at(chunk);
    const std::uint8_t* device = slot.device.memory.get();
    const std::size_t staged_bytes = (at.gathered ? at.end : at.out) - at.sums;
    if (staged_bytes > 0)
      slot.stream->download(slot.staging.memory.get(), device + at.sums, staged_bytes);
    if (!at.gathered) slot.stream->download(chunk.out(), device + at.out, chunk.text_bytes());
  }

  std::shared_ptr<const Runtime> runtime_;
  Variant variant_;
  Pipelining options_;
  unsigned lanes_;
  KernelTimer timer_;
  Buffer keys_;
  std::size_t keys_bytes_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<BurstContext> open_burst_context(std::shared_ptr<const Runtime> runtime,
                                                 const Request& request,
                                                 std::span<const Bytes> keys) {
  return common::open_segmented(std::make_unique<CardChunks>(std::move(runtime), request, keys),
                                request);
}

}  // namespace aesbench::cuda
