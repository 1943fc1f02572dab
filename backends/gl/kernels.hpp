#pragma once

#include <chrono>

#include "gl/renderer.hpp"

namespace aesbench::gl {

inline constexpr unsigned group_size = 128;  // all that ES 3.1 promises
// Far below llvmpipe's silent limit of 65535 loop steps, and a GPU's watchdog.
inline constexpr std::size_t serial_chunk_bytes = 4096 * block_bytes;

// `place` is constant, texture or shared.
ShaderSource compute_shader(const Request& request, const std::string& place);
std::vector<ShaderSource> fragment_shaders();  // the vertex shader, then the four stages

int viewport_side(const Limits& limits, const Settings& settings);

// `limits` are the renderer's, or smaller ones.
std::unique_ptr<Context> open_compute(Renderer& renderer, const Limits& limits,
                                      const Request& request, const std::string& place, Bytes key);
std::unique_ptr<Context> open_fragment(Renderer& renderer, const Limits& limits,
                                       const Request& request, Bytes key);

// By the wall clock: timer queries read 0 on llvmpipe, and the Pi may have none.
template <typename Work>
double seconds_on_device(Work work) {
  functions().glFinish();
  const auto began = std::chrono::steady_clock::now();
  work();
  functions().glFinish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

}  // namespace aesbench::gl
