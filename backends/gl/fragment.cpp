// Pilkington and Irwin's method: each stage of each round is one drawing from a texture to another.
#include <algorithm>

#include "common/key_schedule.hpp"
#include "common/message_by_message.hpp"
#include "embedded/aesbench_gl.hpp"
#include "gl/kernels.hpp"
#include "gl/objects.hpp"

namespace aesbench::gl {
namespace {

enum Stage { sub_bytes, shift_rows, mix_columns, add_round_key };

constexpr Objects::Image bytes_image(GLsizei width, GLsizei height) {
  return {GL_LUMINANCE, GL_LUMINANCE, GL_UNSIGNED_BYTE, width, height};
}
constexpr Objects::Image rgba_image(GLsizei width, GLsizei height) {
  return {GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, width, height};
}

// The part of the viewport that so many states fill.
struct Tiling {
  Tiling(std::size_t states, int side)
      : across(std::min<std::size_t>(states, side / 4)),
        width(static_cast<GLsizei>(4 * across)),
        height(static_cast<GLsizei>(4 * ((states + across - 1) / across))) {}

  std::size_t texel(std::size_t byte) const {
    const std::size_t state = byte / block_bytes;
    return (state / across * 4 + byte % 4) * width + state % across * 4 + byte / 4 % 4;
  }

  std::size_t across;
  GLsizei width, height;
};

class FragmentContext final : public common::MessageByMessage {
 public:
  FragmentContext(Renderer& renderer, int side, std::span<const Bytes> keys)
      : MessageByMessage(Mode::ecb, Direction::encrypt),
        renderer_(renderer),
        objects_(renderer),
        side_(side) {
    keys_.reserve(keys.size());
    for (const Bytes key : keys) keys_.push_back(common::expand_key(key));
    const Renderer::Current current(renderer_);
    const auto shaders = fragment_shaders();
    for (int stage = 0; stage < 4; ++stage)
      programs_[stage] = renderer_.program({shaders[0], shaders[stage + 1]});
    make_tables();
    make_key_texture();
    for (Target& target : targets_) target.texture = objects_.texture(rgba_image(4, 4), nullptr);
    const float corners[] = {-1, -1, 3, -1, -1, 3};
    corners_ = objects_.buffer();
    f_.glBindBuffer(GL_ARRAY_BUFFER, corners_);
    f_.glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    renderer_.check("uploading the tables");
  }

 private:
  void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) override {
    const Message& message = keyed.message;
    const Renderer::Current current(renderer_, Renderer::Purpose::work);
    if (keys_.size() > 1) upload_key(round_keys_, keys_[keyed.key]);
    const std::size_t viewport_bytes = static_cast<std::size_t>(side_) * side_;
    grow_targets(Tiling(std::min(message.bytes, viewport_bytes) / block_bytes, side_));
    const Framebuffers framebuffers(targets_);
    Cost cost{.kernel_seconds = 0};
    const auto run = [&](const Chunk& chunk) {
      const Tiling tiling(chunk.blocks(), side_);
      // ES 2.0 renders to, and reads back, only RGBA.
      texels_.resize(std::size_t{4} * tiling.width * tiling.height);
      for (std::size_t i = 0; i < chunk.bytes; ++i) texels_[4 * tiling.texel(i)] = chunk.in[i];
      objects_.bind_texture(0, targets_[0].texture);
      f_.glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, tiling.width, tiling.height, GL_RGBA,
                         GL_UNSIGNED_BYTE, texels_.data());
      *cost.kernel_seconds += seconds_on_device([&] { draw_rounds(tiling); });
      f_.glReadPixels(0, 0, tiling.width, tiling.height, GL_RGBA, GL_UNSIGNED_BYTE, texels_.data());
      renderer_.check("drawing");
      for (std::size_t i = 0; i < chunk.bytes; ++i) chunk.out[i] = texels_[4 * tiling.texel(i)];
    };
    chain.for_each_chunk(message.in, message.out, message.bytes, viewport_bytes, run);
    if (costs != nullptr) costs->add(cost);
  }

  struct Target {
    GLuint texture = 0;
    GLuint framebuffer = 0;
  };

  // They last for one call: the next may come on another thread, and contexts do not share them.
  struct Framebuffers {
    explicit Framebuffers(Target (&targets)[2]) {
      f.glGenFramebuffers(2, names);
      for (int i = 0; i < 2; ++i) {
        f.glBindFramebuffer(GL_FRAMEBUFFER, targets[i].framebuffer = names[i]);
        f.glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                                 targets[i].texture, 0);
      }
    }
    Framebuffers(const Framebuffers&) = delete;
    ~Framebuffers() { f.glDeleteFramebuffers(2, names); }

    const Functions& f = functions();
    GLuint names[2] = {};
  };

  void make_tables() {
    std::vector<std::uint8_t> texels(256 * 256);
    for (unsigned i = 0; i < texels.size(); ++i) texels[i] = i ^ i >> 8;
    xor_table_ = objects_.texture(bytes_image(256, 256), texels.data());
    for (unsigned i = 0; i < 256; ++i) {
      texels[4 * i] = common::sbox[i];
      texels[4 * i + 1] = common::gf_multiply(i, 2);
      texels[4 * i + 2] = common::gf_multiply(i, 3);
    }
    byte_tables_ = objects_.texture(rgba_image(256, 1), texels.data());
  }

  void make_key_texture() {
    round_keys_ = objects_.texture(bytes_image(4, 64), nullptr);
    upload_key(round_keys_, keys_[0]);
    objects_.wipe_key = [texture = round_keys_] { upload_key(texture, {}); };
  }

  static void upload_key(GLuint texture, const common::RoundKeys& keys) {
    std::array<std::uint8_t, 4 * 64> texels{};
    const Tiling column(keys.words.size() / 4, 4);
    for (std::size_t i = 0; i < sizeof keys.words; ++i)
      texels[column.texel(i)] = keys.words[i / 4] >> 8 * (i % 4);
    functions().glBindTexture(GL_TEXTURE_2D, texture);
    functions().glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 64, GL_LUMINANCE, GL_UNSIGNED_BYTE,
                                texels.data());
    common::wipe(texels.data(), texels.size());
  }

  // They are as large as the longest message so far needs.
  void grow_targets(const Tiling& tiling) {
    if (tiling.width <= target_width_ && tiling.height <= target_height_) return;
    target_width_ = target_height_ = 0;
    for (const Target& target : targets_)
      objects_.replace_image(target.texture, rgba_image(tiling.width, tiling.height), nullptr);
    const Framebuffers framebuffers(targets_);
    renderer_.check("allocating the viewport");
    if (f_.glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
      throw DeviceError(
          "the driver cannot render to an RGBA texture of this size; lower gl.viewport");
    }
    target_width_ = tiling.width;
    target_height_ = tiling.height;
  }

  void draw_rounds(const Tiling& tiling) {
    f_.glViewport(0, 0, tiling.width, tiling.height);
    f_.glBindBuffer(GL_ARRAY_BUFFER, corners_);
    f_.glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    f_.glEnableVertexAttribArray(0);
    draw(add_round_key, 0, tiling);
    const int rounds = keys_[0].rounds;
    for (int round = 1; round <= rounds; ++round) {
      for (const Stage stage : {sub_bytes, shift_rows, mix_columns, add_round_key}) {
        if (stage != mix_columns || round < rounds) draw(stage, round, tiling);
      }
    }
  }

  // From the first target into the second; then they change places.
  void draw(Stage stage, int round, const Tiling& tiling) {
    const GLuint program = programs_[stage];
    f_.glUseProgram(program);
    const std::pair<const char*, GLuint> samplers[] = {{"states", targets_[0].texture},
                                                       {"byte_tables", byte_tables_},
                                                       {"xor_table", xor_table_},
                                                       {"round_keys", round_keys_}};
    for (int unit = 0; unit < 4; ++unit) {
      objects_.bind_texture(unit, samplers[unit].second);
      f_.glUniform1i(f_.glGetUniformLocation(program, samplers[unit].first), unit);
    }
    f_.glUniform2f(f_.glGetUniformLocation(program, "viewport"), static_cast<float>(tiling.width),
                   static_cast<float>(tiling.height));
    f_.glUniform2f(f_.glGetUniformLocation(program, "states_size"),
                   static_cast<float>(target_width_), static_cast<float>(target_height_));
    f_.glUniform1f(f_.glGetUniformLocation(program, "round_number"), static_cast<float>(round));
    f_.glBindFramebuffer(GL_FRAMEBUFFER, targets_[1].framebuffer);
    f_.glDrawArrays(GL_TRIANGLES, 0, 3);
    std::swap(targets_[0], targets_[1]);
  }

  const Functions& f_ = functions();
  Renderer& renderer_;
  Objects objects_;
  int side_;
  std::vector<common::RoundKeys> keys_;
  GLuint programs_[4]{};
  GLuint byte_tables_ = 0, xor_table_ = 0, round_keys_ = 0, corners_ = 0;
  Target targets_[2];
  GLsizei target_width_ = 0, target_height_ = 0;
  std::vector<std::uint8_t> texels_;
};

}  // namespace

std::vector<ShaderSource> fragment_shaders() {
  using namespace embedded;
  std::vector<ShaderSource> shaders = {{GL_VERTEX_SHADER, std::string(gl_cover())}};
  for (const std::string_view stage :
       {gl_sub_bytes(), gl_shift_rows(), gl_mix_columns(), gl_add_round_key()}) {
    shaders.push_back({GL_FRAGMENT_SHADER, std::string(gl_texels()).append("\n").append(stage)});
  }
  return shaders;
}

int viewport_side(const Limits& limits, const Settings& settings) {
  return std::min(static_cast<int>(settings.integer("viewport")), limits.texture_side) / 4 * 4;
}

std::unique_ptr<BurstContext> open_fragment(Renderer& renderer, const Limits& limits,
                                            const Request& request, std::span<const Bytes> keys) {
  return std::make_unique<FragmentContext>(renderer, viewport_side(limits, request.settings), keys);
}

}  // namespace aesbench::gl
