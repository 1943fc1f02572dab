#pragma once

#include <map>
#include <vector>

#include "gl/renderer.hpp"

namespace aesbench::gl {

// The GL objects of one context. Making them needs the renderer to be current; destruction sees to
// that itself, and first zeroes whatever held a key.
class Objects {
 public:
  struct Image {
    GLenum internal_format, format, type;
    GLsizei width, height;
  };

  explicit Objects(Renderer& renderer) : renderer_(renderer) {}
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;

  ~Objects() {
    try {
      const Renderer::Current current(renderer_);
      if (wipe_key) wipe_key();
      f_.glDeleteTextures(static_cast<GLsizei>(textures_.size()), textures_.data());
      f_.glDeleteBuffers(static_cast<GLsizei>(buffers_.size()), buffers_.data());
      for (const auto& [number, fence] : fences_) f_.glDeleteSync(fence);
      f_.glGetError();
    } catch (const Error&) {
      // A lost context has taken its objects with it, and a forked child's are its parent's.
    }
  }

  GLuint buffer() { return make(buffers_, f_.glGenBuffers); }

  // Left bound, and read without filtering.
  GLuint texture(const Image& image, const void* texels) {
    const GLuint name = make(textures_, f_.glGenTextures);
    f_.glBindTexture(GL_TEXTURE_2D, name);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
      f_.glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      f_.glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
    replace_image(name, image, texels);
    return name;
  }

  void replace_image(GLuint texture, const Image& image, const void* texels) const {
    f_.glBindTexture(GL_TEXTURE_2D, texture);
    f_.glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(image.internal_format), image.width,
                    image.height, 0, image.format, image.type, texels);
  }

  void bind_texture(unsigned unit, GLuint texture) const {
    f_.glActiveTexture(GL_TEXTURE0 + unit);
    f_.glBindTexture(GL_TEXTURE_2D, texture);
  }

  // Puts the fence of that number behind all commands so far.
  void set_fence(std::size_t number) {
    GLsync& fence = fences_[number];
    if (fence != nullptr) f_.glDeleteSync(fence);
    fence = f_.glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    f_.glFlush();
  }

  // It never blocks. A fence that was never set, or has failed, holds nothing up.
  bool has_passed_fence(std::size_t number) const {
    return !fences_.contains(number) ||
           f_.glClientWaitSync(fences_.at(number), 0, 0) != GL_TIMEOUT_EXPIRED;
  }

  std::function<void()> wipe_key;

 private:
  static GLuint make(std::vector<GLuint>& names, decltype(&glGenBuffers) generate) {
    generate(1, &names.emplace_back());
    return names.back();
  }

  Renderer& renderer_;
  const Functions& f_ = functions();
  std::vector<GLuint> buffers_, textures_;
  std::map<std::size_t, GLsync> fences_;
};

}  // namespace aesbench::gl
