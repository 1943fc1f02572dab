#pragma once

#include <chrono>

#include "aesbench/burst.hpp"
#include "gl/compute_program.hpp"

namespace aesbench::gl {

std::vector<ShaderSource> fragment_shaders();  // the vertex shader, then the four stages

int viewport_side(const Limits& limits, const Settings& settings);

// `limits` are the renderer's, or smaller ones.
std::unique_ptr<BurstContext> open_compute(Renderer& renderer, const Limits& limits,
                                           const Request& request, const Places& places,
                                           std::span<const Bytes> keys);
std::unique_ptr<BurstContext> open_compute_bursts(Renderer& renderer, const Limits& limits,
                                                  const Request& request, const Places& places,
                                                  std::span<const Bytes> keys);
std::unique_ptr<BurstContext> open_fragment(Renderer& renderer, const Limits& limits,
                                            const Request& request, std::span<const Bytes> keys);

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
