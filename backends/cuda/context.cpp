#include "cuda/context.hpp"

#include <algorithm>
#include <cstring>

#include "common/key_schedule.hpp"
#include "common/message_by_message.hpp"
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

class CudaContext final : public common::MessageByMessage {
 public:
  CudaContext(std::shared_ptr<const Runtime> runtime, const Request& request,
              std::span<const Bytes> keys)
      : MessageByMessage(request.cipher.mode, request.direction),
        runtime_(std::move(runtime)),
        variant_(choose_variant(request, runtime_->properties())),
        options_(choose_pipelining(request.settings, variant_, runtime_->properties())),
        timer_(*runtime_),
        lanes_(is_serial() ? 1 : options_.streams) {
    keys_.reserve(keys.size());
    for (const Bytes key : keys)
      keys_.push_back(common::text_keys(request.cipher.mode, request.direction, key));
    job_.rounds = variant_.rounds;
  }
  ~CudaContext() override { common::wipe(&job_, sizeof job_); }

  Buffer allocate(std::size_t bytes) override {
    return options_.pinned ? runtime_->pinned_memory(bytes) : nullptr;
  }

 private:
  void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) override {
    std::memcpy(job_.keys, keys_[keyed.key].words.data(), sizeof job_.keys);
    costs != nullptr ? costs->add(time_kernel(keyed.message, chain))
                     : overlap(keyed.message, chain);
  }

  void overlap(const Message& message, Chain& chain) {
    const std::size_t chunk_bytes = options_.chunk_bytes(message.bytes);
    common::SlotRing ring(lanes_.size());
    const auto queue_behind_it = [](std::size_t) {};
    const auto wait_for = [&](std::size_t lane) { lanes_[lane].stream->wait(); };
    try {
      chain.for_each_chunk(message.in, message.out, message.bytes, chunk_bytes,
                           [&](const Chunk& chunk) {
                             Lane& lane = lanes_[ring.take(queue_behind_it)];
                             send(lane, chunk);
                             lane.stream->launch(launch_for(chunk), job_);
                             lane.stream->download(chunk.out, lane.out.get(), chunk.bytes);
                             if (is_serial()) ring.drain(wait_for);
                           });
      ring.drain(wait_for);
    } catch (...) {
      // No queued copy may outlive the caller's buffers.
      for (Lane& lane : lanes_) lane.stream.reset();
      throw;
    }
  }

  // The message lies on the card whole, or in the largest slabs that fit, with no copy running.
  Cost time_kernel(const Message& message, Chain& chain) {
    Lane lane;
    Cost cost{.kernel_seconds = 0};
    chain.for_each_chunk(message.in, message.out, message.bytes, slab_bytes(variant_, *runtime_),
                         [&](const Chunk& chunk) {
                           send(lane, chunk);
                           *cost.kernel_seconds +=
                               timer_.seconds(*lane.stream, launch_for(chunk), job_,
                                              {lane.out.get(), chunk.bytes});
                           lane.stream->download(chunk.out, lane.out.get(), chunk.bytes);
                           lane.stream->wait();
                         });
    timer_.describe(cost, message.bytes);
    return cost;
  }

  // Uploads a chunk, and points the job at it.
  void send(Lane& lane, const Chunk& chunk) {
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
  }

  Launch launch_for(const Chunk& chunk) const {
    return plan_launch(variant_, runtime_->properties(), chunk.blocks());
  }

  std::shared_ptr<const Runtime> runtime_;
  Variant variant_;
  Pipelining options_;
  KernelTimer timer_;
  std::vector<Lane> lanes_;
  std::vector<common::RoundKeys> keys_;
  Job job_{};
};

}  // namespace

std::unique_ptr<BurstContext> open_message_context(std::shared_ptr<const Runtime> runtime,
                                                   const Request& request,
                                                   std::span<const Bytes> keys) {
  return std::make_unique<CudaContext>(std::move(runtime), request, keys);
}

}  // namespace aesbench::cuda
