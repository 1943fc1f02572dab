#include "cuda/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "common/chain.hpp"
#include "common/key_schedule.hpp"

namespace aesbench::cuda {
namespace {

std::size_t whole_blocks(std::size_t bytes) {
  return (bytes + block_bytes - 1) / block_bytes * block_bytes;
}

// A stream with device memory of its own. Being in order, it can reuse that without waiting.
struct Lane {
  Buffer in;
  Buffer out;
  std::size_t capacity = 0;
  std::unique_ptr<Stream> stream;  // last, so that its work ends before the memory goes
};

// Payload bytes a second, with an upload and a download running at once.
double two_way_copy_rate(const Runtime& runtime) {
  constexpr std::size_t bytes = 32 << 20;
  constexpr int copies = 8;
  const Buffer host = runtime.pinned_memory(2 * bytes);
  const Buffer device = runtime.device_memory(2 * bytes);
  const auto up = runtime.stream(Waiting::spin);
  const auto down = runtime.stream(Waiting::spin);
  const auto copy = [&](int times) {
    for (int i = 0; i < times; ++i) {
      up->upload(device.get(), host.get(), bytes);
      down->download(host.get() + bytes, device.get() + bytes, bytes);
    }
    up->wait();
    down->wait();
  };
  copy(1);
  const auto began = std::chrono::steady_clock::now();
  copy(copies);
  return copies * double{bytes} /
         std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

class CudaContext final : public Context {
 public:
  CudaContext(std::shared_ptr<const Runtime> runtime, const Request& request, Bytes key)
      : runtime_(std::move(runtime)),
        variant_(choose_variant(request, runtime_->properties())),
        chain_(request.cipher.mode, request.direction),
        pinned_(request.settings.text("memory") == "pinned"),
        waiting_(request.settings.text("wait") == "spin" ? Waiting::spin : Waiting::block),
        max_chunk_bytes_(whole_blocks(request.settings.integer("chunk"))),
        lanes_(chain_.serial() ? 1 : request.settings.integer("streams")) {
    common::RoundKeys keys = common::expand_key(key);
    if (common::uses_inverse_cipher(request.cipher.mode, request.direction))
      keys = common::inverse_keys(keys);
    std::memcpy(job_.keys, keys.words.data(), sizeof job_.keys);
    job_.rounds = keys.rounds;
  }
  ~CudaContext() override { common::wipe(&job_, sizeof job_); }

  void start(const Block& iv) override { chain_.start(iv); }

  Buffer allocate(std::size_t bytes) override {
    return pinned_ ? runtime_->pinned_memory(bytes) : nullptr;
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    // Enough chunks to overlap the copies, but none so small that its launch outweighs it.
    const std::size_t chunk_bytes =
        std::min(max_chunk_bytes_, std::max<std::size_t>(whole_blocks(bytes / 16), 512 << 10));
    std::size_t used = 0;
    try {
      chain_.for_each_chunk(in, out, bytes, chunk_bytes, [&](const common::Chunk& chunk) {
        Lane& lane = lanes_[used++ % lanes_.size()];
        send(lane, chunk);
        lane.stream->launch(launch_for(chunk), job_);
        lane.stream->download(chunk.out, lane.out.get(), chunk.bytes);
        if (chain_.serial()) lane.stream->wait();
      });
      for (std::size_t i = 0; i < std::min(used, lanes_.size()); ++i) lanes_[i].stream->wait();
    } catch (...) {
      // No queued copy may outlive the caller's buffers.
      for (Lane& lane : lanes_) lane.stream.reset();
      throw;
    }
  }

  // The message lies on the card whole, or in the largest slabs that fit, with no copy running.
  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    const Properties& card = runtime_->properties();
    const Buffer cache_filler = runtime_->device_memory(card.l2_bytes);
    const std::size_t slab_bytes =
        whole_blocks(std::min<std::size_t>(runtime_->free_bytes() / 3, 1 << 30));
    Lane lane;
    Cost cost{.kernel_seconds = 0};
    std::optional<Telemetry> telemetry;
    chain_.for_each_chunk(in, out, bytes, slab_bytes, [&](const common::Chunk& chunk) {
      send(lane, chunk);
      lane.stream->launch(launch_for(chunk), job_);
      // The warm-up's output goes, so that what is checked comes from the timed launch.
      lane.stream->clear(lane.out.get(), chunk.bytes);
      lane.stream->clear(cache_filler.get(), card.l2_bytes);
      *cost.kernel_seconds += lane.stream->timed_launch(launch_for(chunk), job_);
      telemetry = runtime_->telemetry();
      lane.stream->download(chunk.out, lane.out.get(), chunk.bytes);
      lane.stream->wait();
    });
    if (telemetry) describe_conditions(cost, *telemetry, bytes);
    return cost;
  }

 private:
  // Uploads a chunk, and points the job at it.
  void send(Lane& lane, const common::Chunk& chunk) {
    if (!lane.stream) lane.stream = runtime_->stream(waiting_);
    if (const std::size_t needed = whole_blocks(chunk.bytes); needed > lane.capacity) {
      lane.stream->wait();
      lane.capacity = 0;
      lane.in = runtime_->device_memory(needed);
      lane.out = runtime_->device_memory(needed);
      lane.capacity = needed;
    }
    lane.stream->upload(lane.in.get(), chunk.in, chunk.bytes);
    job_.in = reinterpret_cast<const Columns*>(lane.in.get());
    job_.out = reinterpret_cast<Columns*>(lane.out.get());
    job_.blocks = static_cast<std::uint32_t>(chunk.blocks());
    std::memcpy(&job_.iv, chunk.iv.data(), block_bytes);
  }

  Launch launch_for(const common::Chunk& chunk) const {
    return plan_launch(variant_, runtime_->properties(), chunk.blocks());
  }

  void describe_conditions(Cost& cost, const Telemetry& telemetry, std::size_t bytes) {
    if (runtime_->two_way_copy_rate == 0)
      runtime_->two_way_copy_rate = two_way_copy_rate(*runtime_);
    const double multiprocessors = runtime_->properties().multiprocessors;
    const bool throttled = telemetry.clock_hz < 0.75 * telemetry.nominal_clock_hz;
    constexpr auto level = Counter::Kind::level;
    cost.clock_hz = telemetry.clock_hz;
    cost.counters = {
        {"multiprocessors", multiprocessors, level},
        {"bytes_per_sm_clock",
         static_cast<double>(bytes) / (*cost.kernel_seconds * telemetry.clock_hz * multiprocessors),
         level},
        {"two_way_copy_bytes_per_second", runtime_->two_way_copy_rate, level},
        {"throttled", throttled ? 1.0 : 0.0, level}};
    if (throttled)
      cost.note = fmt::format("throttled: the SM clock was {:.0f} MHz", telemetry.clock_hz / 1e6);
  }

  std::shared_ptr<const Runtime> runtime_;
  Variant variant_;
  common::Chain chain_;
  bool pinned_;
  Waiting waiting_;
  std::size_t max_chunk_bytes_;
  std::vector<Lane> lanes_;
  Job job_{};
};

}  // namespace

std::unique_ptr<Context> open_context(std::shared_ptr<const Runtime> runtime,
                                      const Request& request, Bytes key) {
  return std::make_unique<CudaContext>(std::move(runtime), request, key);
}

}  // namespace aesbench::cuda
