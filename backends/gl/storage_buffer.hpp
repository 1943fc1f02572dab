#pragma once

#include "gl/objects.hpp"

namespace aesbench::gl {

// A compute shader's buffer, which grows as it must. The renderer must be current.
class StorageBuffer {
 public:
  StorageBuffer() = default;
  StorageBuffer(Renderer& renderer, Objects& objects, GLenum usage)
      : renderer_(&renderer), name_(objects.buffer()), usage_(usage) {}

  GLuint name() const { return name_; }
  std::size_t capacity() const { return capacity_; }

  // In whole blocks, and never empty, since a shader may not be given an empty buffer.
  void reserve(std::size_t bytes) {
    functions().glBindBuffer(target, name_);
    bytes = std::max(bytes + (block_bytes - bytes % block_bytes) % block_bytes, block_bytes);
    if (bytes <= capacity_) return;
    capacity_ = 0;
    functions().glBufferData(target, static_cast<GLsizeiptr>(bytes), nullptr, usage_);
    renderer_->check("allocating buffers");
    capacity_ = bytes;
  }

  void write(const void* from, std::size_t bytes) {
    reserve(bytes);
    if (bytes > 0) functions().glBufferSubData(target, 0, static_cast<GLsizeiptr>(bytes), from);
  }

  // These call use(memory), with the bytes mapped.
  template <typename Use>
  void fill(std::size_t bytes, Use use) {
    reserve(bytes);
    map(0, bytes, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT, use);
  }

  // It waits for the dispatch, and reports any error so far: asking sooner would stall the driver.
  template <typename Use>
  void read(std::size_t first, std::size_t bytes, Use use) const {
    functions().glBindBuffer(target, name_);
    map(first, bytes, GL_MAP_READ_BIT, use);
    renderer_->check("running the shader");
  }

 private:
  static constexpr GLenum target = GL_SHADER_STORAGE_BUFFER;

  template <typename Use>
  void map(std::size_t first, std::size_t bytes, GLbitfield access, Use use) const {
    if (bytes == 0) return;
    void* mapped = functions().glMapBufferRange(target, static_cast<GLintptr>(first),
                                                static_cast<GLsizeiptr>(bytes), access);
    if (mapped != nullptr) use(static_cast<std::uint8_t*>(mapped));
    if (mapped != nullptr && functions().glUnmapBuffer(target) == GL_TRUE) return;
    renderer_->check("mapping a buffer");
    throw DeviceError("the OpenGL driver lost a buffer");
  }

  Renderer* renderer_ = nullptr;
  GLuint name_ = 0;
  GLenum usage_ = 0;
  std::size_t capacity_ = 0;
};

// A copy of a buffer for a timed dispatch. Drivers for discrete cards keep a buffer in host memory
// if the host streams through it, and a kernel there would time the bus. This one is never mapped.
class CopyOnCard {
 public:
  explicit CopyOnCard(const StorageBuffer& original)
      : original_(original.name()), bytes_(static_cast<GLsizeiptr>(original.capacity())) {
    f_.glGenBuffers(1, &name_);
    f_.glBindBuffer(GL_COPY_WRITE_BUFFER, name_);
    f_.glBufferData(GL_COPY_WRITE_BUFFER, bytes_, nullptr, GL_STATIC_COPY);
    copy(original_, name_);
  }
  CopyOnCard(const CopyOnCard&) = delete;
  CopyOnCard& operator=(const CopyOnCard&) = delete;
  ~CopyOnCard() { f_.glDeleteBuffers(1, &name_); }

  GLuint name() const { return name_; }
  void copy_back() const { copy(name_, original_); }

 private:
  void copy(GLuint from, GLuint to) const {
    f_.glBindBuffer(GL_COPY_READ_BUFFER, from);
    f_.glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    f_.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes_);
  }

  const Functions& f_ = functions();
  GLuint original_;
  GLsizeiptr bytes_;
  GLuint name_ = 0;
};

}  // namespace aesbench::gl
