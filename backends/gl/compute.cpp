#include <algorithm>
#include <utility>

#include "common/key_schedule.hpp"
#include "common/message_by_message.hpp"
#include "common/segment.hpp"
#include "common/slot_ring.hpp"
#include "gl/kernels.hpp"
#include "gl/storage_buffer.hpp"

namespace aesbench::gl {
namespace {

class ComputeContext final : public common::MessageByMessage {
 public:
  ComputeContext(Renderer& renderer, const Limits& limits, const Request& request,
                 const Places& places, std::span<const Bytes> keys)
      : MessageByMessage(request.cipher.mode, request.direction),
        renderer_(renderer),
        objects_(renderer) {
    chunk_bytes_ =
        std::min<std::uint64_t>({static_cast<std::uint64_t>(request.settings.integer("chunk")),
                                 limits.buffer_bytes,
                                 is_serial() ? common::serial_launch_bytes
                                             : limits.groups * group_size * block_bytes}) /
        block_bytes * block_bytes;
    schedules_.reserve(keys.size());
    for (const Bytes key : keys) {
      schedules_.push_back(common::text_keys(request.cipher.mode, request.direction, key));
    }

    const Renderer::Current current(renderer_);
    program_ = ComputeProgram(renderer_, objects_, Shader::blocks, request, places);
    keys_ = objects_.buffer();
    f_.glBindBuffer(GL_UNIFORM_BUFFER, keys_);
    f_.glBufferData(GL_UNIFORM_BUFFER, sizeof schedules_[0].words, schedules_[0].words.data(),
                    GL_STATIC_DRAW);
    objects_.wipe_key = [buffer = keys_] { upload_key(buffer, {}); };
    for (Slot& slot : slots_)
      slot = {{renderer_, objects_, GL_STREAM_DRAW}, {renderer_, objects_, GL_STREAM_READ}};
    renderer_.check("uploading the key");
  }

 private:
  static void upload_key(GLuint buffer, const common::RoundKeys& keys) {
    functions().glBindBuffer(GL_UNIFORM_BUFFER, buffer);
    functions().glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof keys.words, keys.words.data());
  }

  void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) override {
    const Renderer::Current current(renderer_, Renderer::Purpose::work);
    if (schedules_.size() > 1) upload_key(keys_, schedules_[keyed.key]);
    costs != nullptr ? costs->add(time_kernel(keyed.message, chain))
                     : overlap(keyed.message, chain);
  }

  // While the device works on one chunk, the last is read back and the next sent.
  void overlap(const Message& message, Chain& chain) {
    common::SlotRing ring(std::size(slots_));
    const auto finish = [&](std::size_t slot) { download(slots_[slot]); };
    chain.for_each_chunk(message.in, message.out, message.bytes, chunk_bytes_,
                         [&](const Chunk& chunk) {
                           Slot& slot = slots_[ring.take(finish)];
                           upload(slot, chunk);
                           slot.out.reserve(chunk.bytes);
                           dispatch(chunk, slot.in.name(), slot.out.name());
                           if (is_serial()) ring.drain(finish);
                         });
    ring.drain(finish);
  }

  Cost time_kernel(const Message& message, Chain& chain) {
    Cost cost{.kernel_seconds = 0};
    chain.for_each_chunk(
        message.in, message.out, message.bytes, chunk_bytes_, [&](const Chunk& chunk) {
          upload(slots_[0], chunk);
          // The output buffer may hold the right answer from an earlier run.
          slots_[0].out.write(chunk.in, chunk.bytes);
          const CopyOnCard input(slots_[0].in), output(slots_[0].out);
          *cost.kernel_seconds +=
              seconds_on_device([&] { dispatch(chunk, input.name(), output.name()); });
          output.copy_back();
          download(slots_[0]);
        });
    return cost;
  }

  struct Slot {
    StorageBuffer in;
    StorageBuffer out;
    Chunk chunk = {};
  };

  static void upload(Slot& slot, const Chunk& chunk) {
    slot.chunk = chunk;
    slot.in.write(chunk.in, chunk.bytes);
  }

  void dispatch(const Chunk& chunk, GLuint in, GLuint out) {
    const auto blocks = static_cast<GLuint>(chunk.blocks());
    const auto iv = std::bit_cast<std::array<GLuint, 4>>(chunk.iv);
    f_.glBindBufferBase(GL_UNIFORM_BUFFER, 0, keys_);
    program_.dispatch(is_serial() ? 1 : (blocks + group_size - 1) / group_size, std::array{in, out},
                      {blocks, 0, 0, 0, iv[0], iv[1], iv[2], iv[3]});
  }

  static void download(const Slot& slot) {
    const Chunk& chunk = slot.chunk;
    slot.out.read(0, chunk.bytes,
                  [&](const std::uint8_t* text) { std::memcpy(chunk.out, text, chunk.bytes); });
  }

  const Functions& f_ = functions();
  Renderer& renderer_;
  Objects objects_;
  std::vector<common::RoundKeys> schedules_;
  std::size_t chunk_bytes_;
  ComputeProgram program_;
  GLuint keys_;
  Slot slots_[2];
};

}  // namespace

std::unique_ptr<BurstContext> open_compute(Renderer& renderer, const Limits& limits,
                                           const Request& request, const Places& places,
                                           std::span<const Bytes> keys) {
  return std::make_unique<ComputeContext>(renderer, limits, request, places, keys);
}

}  // namespace aesbench::gl
