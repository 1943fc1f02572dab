#include "cuda/context.hpp"

#include <algorithm>
#include <cstring>

#include "common/burst_of_one.hpp"
#include "common/chain.hpp"
#include "common/key_by_key.hpp"
#include "common/key_schedule.hpp"
#include "common/slot_ring.hpp"
#include "cuda/kernel_timer.hpp"
#include "cuda/launch_plan.hpp"

namespace aesbench::cuda {
namespace {

// A stream with device memory of its own. Being in order, it can reuse that without waiting.
struct Lane {
  Buffer in;
  Buffer out;
  std::size_t capacity = 0;
  std::unique_ptr<Stream> stream;  // last, so that its work ends before the memory goes
};

class CudaContext final : public common::ManyKeyContext {
 public:
  CudaContext(std::shared_ptr<const Runtime> runtime, const Request& request,
              std::span<const Bytes> keys)
      : runtime_(std::move(runtime)),
        variant_(choose_variant(request, runtime_->properties())),
        chain_(request.cipher.mode, request.direction),
        options_(choose_pipelining(request.settings, variant_, runtime_->properties())),
        timer_(*runtime_),
        lanes_(chain_.serial() ? 1 : options_.streams) {
    keys_.reserve(keys.size());
    for (const Bytes key : keys)
      keys_.push_back(common::text_keys(request.cipher.mode, request.direction, key));
    job_.rounds = variant_.rounds;
  }
  ~CudaContext() override { common::wipe(&job_, sizeof job_); }

  void start(const Block& iv) override { chain_.start(iv); }

  Buffer allocate(std::size_t bytes) override {
    return options_.pinned ? runtime_->pinned_memory(bytes) : nullptr;
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    const std::size_t chunk_bytes = options_.chunk_bytes(bytes);
    common::SlotRing ring(lanes_.size());
    const auto queue_behind_it = [](std::size_t) {};
    const auto wait_for = [&](std::size_t lane) { lanes_[lane].stream->wait(); };
    try {
      chain_.for_each_chunk(in, out, bytes, chunk_bytes, [&](const common::Chunk& chunk) {
        Lane& lane = lanes_[ring.take(queue_behind_it)];
        send(lane, chunk);
        lane.stream->launch(launch_for(chunk), job_);
        lane.stream->download(chunk.out, lane.out.get(), chunk.bytes);
        if (chain_.serial()) ring.drain(wait_for);
      });
      ring.drain(wait_for);
    } catch (...) {
      // No queued copy may outlive the caller's buffers.
      for (Lane& lane : lanes_) lane.stream.reset();
      throw;
    }
  }

  // The message lies on the card whole, or in the largest slabs that fit, with no copy running.
  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    Lane lane;
    Cost cost{.kernel_seconds = 0};
    chain_.for_each_chunk(
        in, out, bytes, slab_bytes(variant_, *runtime_), [&](const common::Chunk& chunk) {
          send(lane, chunk);
          *cost.kernel_seconds +=
              timer_.seconds(*lane.stream, launch_for(chunk), job_, {lane.out.get(), chunk.bytes});
          lane.stream->download(chunk.out, lane.out.get(), chunk.bytes);
          lane.stream->wait();
        });
    timer_.describe(cost, bytes);
    return cost;
  }

 private:
  // Uploads a chunk, and points the job at it.
  void send(Lane& lane, const common::Chunk& chunk) {
    if (!lane.stream) lane.stream = runtime_->stream(options_.waiting);
    if (const std::size_t needed = chunk.blocks() * block_bytes; needed > lane.capacity) {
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
    std::memcpy(job_.keys, keys_[picked_key()].words.data(), sizeof job_.keys);
  }

  Launch launch_for(const common::Chunk& chunk) const {
    return plan_launch(variant_, runtime_->properties(), chunk.blocks());
  }

  std::shared_ptr<const Runtime> runtime_;
  Variant variant_;
  common::Chain chain_;
  Pipelining options_;
  KernelTimer timer_;
  std::vector<Lane> lanes_;
  std::vector<common::RoundKeys> keys_;
  Job job_{};
};

}  // namespace

std::unique_ptr<Context> open_context(std::shared_ptr<const Runtime> runtime,
                                      const Request& request, Bytes key) {
  if (!request.cipher.streams()) {
    return std::make_unique<common::BurstOfOne>(
        open_burst_context(std::move(runtime), request, {&key, 1}));
  }
  return std::make_unique<CudaContext>(std::move(runtime), request, std::span(&key, 1));
}

std::unique_ptr<BurstContext> open_key_by_key(std::shared_ptr<const Runtime> runtime,
                                              const Request& request, std::span<const Bytes> keys) {
  return std::make_unique<common::KeyByKey>(
      std::make_unique<CudaContext>(std::move(runtime), request, keys), request.cipher);
}

}  // namespace aesbench::cuda
