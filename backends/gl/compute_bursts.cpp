// Takes the chunks of a burst through `compute`: one is read back while the next runs.
#include <fmt/format.h>

#include <bit>

#include "common/segmented_bursts.hpp"
#include "gl/kernels.hpp"
#include "gl/storage_buffer.hpp"

namespace aesbench::gl {
namespace {

using common::PackedChunk;

constexpr GLuint karatsuba_parts = 3;  // see gcm.glsl

class ComputeChunks final : public common::ChunkDevice {
 public:
  ComputeChunks(Renderer& renderer, const gl::Limits& limits, const Request& request,
                const Places& places, std::span<const Bytes> keys)
      : renderer_(renderer),
        objects_(renderer),
        limits_(choose_limits(limits, request.settings)),
        is_polled_(request.demand.depth > 1) {
    const std::uint64_t most_keys =
        limits.buffer_bytes / (common::key_record_blocks(request.cipher.mode) * block_bytes);
    if (keys.size() > most_keys)
      throw Unsupported(fmt::format(
          "all keys must fit in one buffer, which on this device holds {} such keys", most_keys));
    const common::KeyRecords records(request.cipher, request.direction, keys);

    const Renderer::Current current(renderer_);
    program_ = ComputeProgram(renderer_, objects_, Shader::segments, request, places);
    keys_ = {renderer_, objects_, GL_STATIC_DRAW};
    keys_.write(records.data(), records.bytes());
    objects_.wipe_key = [buffer = keys_, bytes = records.bytes()]() mutable {
      buffer.write(std::vector<std::uint8_t>(bytes).data(), bytes);
    };
    for (Slot& slot : slots_) {
      slot = {{renderer_, objects_, GL_STREAM_DRAW},
              {renderer_, objects_, GL_STREAM_READ},
              {renderer_, objects_, GL_STREAM_DRAW}};
    }
    renderer_.check("uploading the keys");
  }

  Limits limits(std::size_t, bool timed) const override {
    Limits limits = limits_;
    if (timed) limits.slots = 1;
    return limits;
  }

  void start(std::size_t index, const PackedChunk& chunk, unsigned lanes) override {
    const Renderer::Current current(renderer_, Renderer::Purpose::work);
    Slot& slot = slots_[index];
    upload(slot, chunk);
    dispatch(slot.in.name(), slot.out.name(), slot.work.name(), chunk, lanes);
    if (is_polled_) objects_.set_fence(index);
  }

  bool has_ended(std::size_t index) override {
    const Renderer::Current current(renderer_, Renderer::Purpose::work);
    return objects_.has_passed_fence(index);
  }

  double start_timed(std::size_t index, const PackedChunk& chunk, unsigned lanes) override {
    const Renderer::Current current(renderer_, Renderer::Purpose::work);
    Slot& slot = slots_[index];
    upload(slot, chunk);
    // The output buffer may hold the right answer from an earlier run.
    write_text(slot.out, chunk);
    const CopyOnCard in(slot.in), out(slot.out), work(slot.work);
    const double seconds =
        seconds_on_device([&] { dispatch(in.name(), out.name(), work.name(), chunk, lanes); });
    out.copy_back();
    work.copy_back();
    return seconds;
  }

  const Block* finish(std::size_t index, const PackedChunk& chunk) override {
    const Renderer::Current current(renderer_, Renderer::Purpose::work);
    const Slot& slot = slots_[index];
    slot.out.read(0, chunk.text_bytes(), [&](const std::uint8_t* text) { chunk.scatter(text); });
    sums_.resize(chunk.sums_bytes() / block_bytes);
    if (sums_.empty()) return nullptr;
    slot.work.read(
        chunk.sums_at() * block_bytes, chunk.sums_bytes(),
        [&](const std::uint8_t* sums) { std::memcpy(sums_.data(), sums, chunk.sums_bytes()); });
    return sums_.data();
  }

 private:
  struct Slot {
    StorageBuffer in;
    StorageBuffer out;
    StorageBuffer work;
  };

  Limits choose_limits(const gl::Limits& device, const Settings& settings) const {
    // A chunk may pass its limits by one segment, so they leave half of a buffer spare.
    const std::uint64_t room = device.buffer_bytes / 2;
    const std::uint64_t most_segments = device.groups * burst_group_size / common::max_lanes;
    Limits limits{
        .slots = std::size(slots_),
        .chunk_bytes =
            static_cast<std::size_t>(std::min<std::uint64_t>(settings.integer("chunk"), room)),
        .work_bytes = static_cast<std::size_t>(
            std::min<std::uint64_t>({room, most_segments * sizeof(common::Segment), SIZE_MAX})),
        .threads = renderer_.in_software() ? 1024U : 16384U,
        .segment_blocks = 1024,
        .lanes = common::lanes_asked_for(settings)};
    // A CPU gains nothing when neighbours touch neighbouring memory, and each lane loads the keys.
    if (limits.lanes == 0 && renderer_.in_software()) limits.lanes = 1;
    return limits;
  }

  static void write_text(StorageBuffer& buffer, const PackedChunk& chunk) {
    if (chunk.contiguous()) return buffer.write(chunk.in(), chunk.text_bytes());
    buffer.fill(chunk.text_bytes(), [&](std::uint8_t* text) { chunk.gather(text); });
  }

  static void upload(Slot& slot, const PackedChunk& chunk) {
    write_text(slot.in, chunk);
    slot.out.reserve(chunk.text_bytes());
    slot.work.fill(chunk.work_bytes(), [&](std::uint8_t* work) { chunk.write_work(work); });
  }

  void dispatch(GLuint in, GLuint out, GLuint work, const PackedChunk& chunk,
                unsigned lanes) const {
    const auto segments = static_cast<GLuint>(chunk.segments());
    program_.dispatch((segments * lanes + burst_group_size - 1) / burst_group_size,
                      std::array{in, out, keys_.name(), work},
                      {segments, static_cast<GLuint>(std::countr_zero(lanes)),
                       static_cast<GLuint>(chunk.sums_at()), karatsuba_parts});
  }

  Renderer& renderer_;
  Objects objects_;
  Slot slots_[2];
  Limits limits_;
  bool is_polled_;
  ComputeProgram program_;
  StorageBuffer keys_;
  std::vector<Block> sums_;
};

}  // namespace

std::unique_ptr<BurstContext> open_compute_bursts(Renderer& renderer, const Limits& limits,
                                                  const Request& request, const Places& places,
                                                  std::span<const Bytes> keys) {
  return common::open_segmented(
      std::make_unique<ComputeChunks>(renderer, limits, request, places, keys), request);
}

}  // namespace aesbench::gl
