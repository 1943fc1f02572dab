#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "common/chain.hpp"
#include "common/key_schedule.hpp"
#include "gl/kernels.hpp"
#include "gl/objects.hpp"

namespace aesbench::embedded {
std::string_view gl_aes();
}

namespace aesbench::gl {
namespace {

bool is_inverse(const Request& request) {
  return common::uses_inverse_cipher(request.cipher.mode, request.direction);
}

const common::WordTable& table_for(const Request& request) {
  return is_inverse(request) ? common::decrypt_table : common::encrypt_table;
}

class ComputeContext final : public Context {
 public:
  ComputeContext(Renderer& renderer, const Limits& limits, const Request& request,
                 const std::string& place, Bytes key)
      : renderer_(renderer), objects_(renderer), chain_(request.cipher.mode, request.direction) {
    chunk_bytes_ =
        std::min<std::uint64_t>(
            {static_cast<std::uint64_t>(request.settings.integer("chunk")), limits.buffer_bytes,
             chain_.serial() ? serial_chunk_bytes : limits.groups * group_size * block_bytes}) /
        block_bytes * block_bytes;
    common::RoundKeys keys = common::expand_key(key);
    if (is_inverse(request)) keys = common::inverse_keys(keys);

    const Renderer::Current current(renderer_);
    program_ = renderer_.program({compute_shader(request, place)});
    table_ = objects_.texture({GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 256, 1},
                              table_for(request).data());
    keys_ = objects_.buffer();
    f_.glBindBuffer(GL_UNIFORM_BUFFER, keys_);
    f_.glBufferData(GL_UNIFORM_BUFFER, sizeof keys.words, keys.words.data(), GL_STATIC_DRAW);
    objects_.wipe_key = [buffer = keys_] {
      const common::RoundKeys zeros;
      functions().glBindBuffer(GL_UNIFORM_BUFFER, buffer);
      functions().glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof zeros.words, zeros.words.data());
    };
    for (Slot& slot : slots_) slot = {objects_.buffer(), objects_.buffer()};
    renderer_.check("uploading the key");
  }

  void start(const Block& iv) override { chain_.start(iv); }

  // While the device works on one chunk, the last is read back and the next sent.
  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    const Renderer::Current current(renderer_);
    std::optional<common::Chunk> in_flight;
    chain_.for_each_chunk(in, out, bytes, chunk_bytes_, [&](const common::Chunk& chunk) {
      std::swap(slots_[0], slots_[1]);
      upload(slots_[0], chunk);
      dispatch(slots_[0], chunk);
      if (chain_.serial()) return download(slots_[0], chunk);
      if (const auto earlier = std::exchange(in_flight, chunk)) download(slots_[1], *earlier);
    });
    if (in_flight) download(slots_[0], *in_flight);
  }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    const Renderer::Current current(renderer_);
    Cost cost{.kernel_seconds = 0};
    chain_.for_each_chunk(in, out, bytes, chunk_bytes_, [&](const common::Chunk& chunk) {
      upload(slots_[0], chunk);
      // The output buffer may hold the right answer from an earlier run.
      f_.glBindBuffer(GL_SHADER_STORAGE_BUFFER, slots_[0].out);
      f_.glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, static_cast<GLsizeiptr>(chunk.bytes),
                         chunk.in);
      *cost.kernel_seconds += seconds_on_device([&] { dispatch(slots_[0], chunk); });
      download(slots_[0], chunk);
    });
    return cost;
  }

 private:
  struct Slot {
    GLuint in = 0;
    GLuint out = 0;
    GLsizeiptr capacity = 0;
  };

  void upload(Slot& slot, const common::Chunk& chunk) {
    if (const auto needed = static_cast<GLsizeiptr>(chunk.blocks() * block_bytes);
        needed > slot.capacity) {
      slot.capacity = 0;
      for (const GLuint buffer : {slot.in, slot.out}) {
        f_.glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
        f_.glBufferData(GL_SHADER_STORAGE_BUFFER, needed, nullptr,
                        buffer == slot.in ? GL_STREAM_DRAW : GL_STREAM_READ);
      }
      renderer_.check("allocating buffers");
      slot.capacity = needed;
    }
    f_.glBindBuffer(GL_SHADER_STORAGE_BUFFER, slot.in);
    f_.glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, static_cast<GLsizeiptr>(chunk.bytes), chunk.in);
  }

  void dispatch(const Slot& slot, const common::Chunk& chunk) {
    const auto blocks = static_cast<GLuint>(chunk.blocks());
    f_.glUseProgram(program_);
    objects_.bind_texture(0, table_);
    f_.glBindBufferBase(GL_UNIFORM_BUFFER, 0, keys_);
    f_.glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, slot.in);
    f_.glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, slot.out);
    f_.glUniform1ui(f_.glGetUniformLocation(program_, "block_count"), blocks);
    f_.glUniform4uiv(f_.glGetUniformLocation(program_, "iv"), 1,
                     std::bit_cast<std::array<GLuint, 4>>(chunk.iv).data());
    f_.glDispatchCompute(chain_.serial() ? 1 : (blocks + group_size - 1) / group_size, 1, 1);
    f_.glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    f_.glFlush();
    renderer_.check("dispatching");
  }

  void download(const Slot& slot, const common::Chunk& chunk) {
    f_.glBindBuffer(GL_SHADER_STORAGE_BUFFER, slot.out);
    const void* mapped = f_.glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0,
                                             static_cast<GLsizeiptr>(chunk.bytes), GL_MAP_READ_BIT);
    if (mapped != nullptr) std::memcpy(chunk.out, mapped, chunk.bytes);
    const bool intact = mapped != nullptr && f_.glUnmapBuffer(GL_SHADER_STORAGE_BUFFER) == GL_TRUE;
    renderer_.check("reading the output");
    if (!intact) throw DeviceError("the driver lost the output buffer");
  }

  const Functions& f_ = functions();
  Renderer& renderer_;
  Objects objects_;
  common::Chain chain_;
  std::size_t chunk_bytes_;
  GLuint program_, table_, keys_;
  Slot slots_[2];
};

}  // namespace

ShaderSource compute_shader(const Request& request, const std::string& place) {
  std::string choices = fmt::format("{} {}_table", to_string(request.cipher.mode), place);
  for (char& letter : choices) letter = static_cast<char>(std::toupper(letter));
  static const auto listed = [](const common::WordTable& table) {
    return fmt::format("{:#x}u", fmt::join(table, "u, "));
  };
  static const std::string entries[] = {listed(common::encrypt_table),
                                        listed(common::decrypt_table)};
  return {GL_COMPUTE_SHADER,
          fmt::format(
              "#version 310 es\n#define ROUNDS {}\n#define INVERSE {:d}\n#define GROUP_SIZE {}\n"
              "#define {}\n#define {}\n#define TABLE_ENTRIES {}\n{}",
              request.cipher.rounds(), is_inverse(request), group_size, choices.substr(0, 3),
              choices.substr(4), entries[is_inverse(request) ? 1 : 0], embedded::gl_aes())};
}

std::unique_ptr<Context> open_compute(Renderer& renderer, const Limits& limits,
                                      const Request& request, const std::string& place, Bytes key) {
  return std::make_unique<ComputeContext>(renderer, limits, request, place, key);
}

}  // namespace aesbench::gl
