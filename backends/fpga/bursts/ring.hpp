// What one launch hands to the DMA engine: frames to send to the core, and room for its results.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench::fpga {

struct Ring {
  std::vector<Bytes> sent;
  std::vector<std::span<std::uint8_t>> received;
  std::vector<std::size_t> key_headers;  // their places in `sent`; each key is the next frame
  std::size_t first_tile_beats = 0;      // which must all arrive before the core can begin on them

  // The driver's own memory among those frames.
  std::deque<std::vector<std::uint8_t>> buffers;
  // The host's work once the results are in. Each gives the bytes that it copied.
  std::vector<std::function<std::size_t()>> afterwards;
};

}  // namespace aesbench::fpga
