#include "fpga/bursts/engine_time.hpp"

#include <algorithm>

#include "common/rounding.hpp"

namespace aesbench::fpga {
namespace {

struct Traffic {
  std::size_t descriptors = 0;
  std::size_t beats = 0;  // of the busier channel
};

template <typename Frames>
std::size_t total_pieces(const Frames& frames, std::size_t piece) {
  std::size_t pieces = 0;
  for (const auto& frame : frames) pieces += common::divide_up(frame.size(), piece);
  return pieces;
}

Traffic traffic_of_keys(const Ring& ring, const Platform& platform) {
  Traffic traffic;
  for (const std::size_t header : ring.key_headers) {
    const auto frames = std::span(ring.sent).subspan(header, 2);
    traffic.descriptors += total_pieces(frames, platform.dma_bytes);
    traffic.beats += total_pieces(frames, block_bytes);
  }
  return traffic;
}

double moving_cycles(std::size_t beats, const Platform& platform) {
  return static_cast<double>(beats) * 100 / platform.dma_percent;
}

// The engine fetches descriptors while it moves data, so the slower of the two counts.
double cycles_for(const Traffic& traffic, const Platform& platform) {
  return std::max(moving_cycles(traffic.beats, platform),
                  static_cast<double>(traffic.descriptors) * platform.dma_descriptor_cycles);
}

// Of the transfer's cycles from `since` on, those in which the core loaded keys.
double loading_cycles(const Ring& ring, const Transfer& transfer, std::uint64_t since) {
  const auto start_of = [&](std::size_t frame) {
    return std::max(since,
                    frame < ring.sent.size() ? transfer.frames_taken[frame] : transfer.cycles);
  };
  std::uint64_t cycles = 0;
  for (const std::size_t header : ring.key_headers) {
    cycles += start_of(header + 2) - start_of(header);
  }
  return static_cast<double>(cycles);
}

}  // namespace

// The engine works beside the core. So it adds its latency, and whatever it is behind by. It cannot
// get ahead with the messages while the core loads keys, so those are reckoned apart.
EngineTime engine_time(const Ring& ring, const Transfer& transfer, const Platform& platform) {
  const std::size_t descriptors =
      total_pieces(ring.sent, platform.dma_bytes) + total_pieces(ring.received, platform.dma_bytes);
  const Traffic keys = traffic_of_keys(ring, platform);
  const Traffic messages{.descriptors = descriptors - keys.descriptors,
                         .beats = std::max(total_pieces(ring.sent, block_bytes) - keys.beats,
                                           total_pieces(ring.received, block_bytes))};
  const double for_keys = cycles_for(keys, platform);
  const double for_messages = cycles_for(messages, platform);

  const double loading = loading_cycles(ring, transfer, 0);
  const double streaming = static_cast<double>(transfer.cycles - transfer.latency) -
                           loading_cycles(ring, transfer, transfer.latency);
  const double latency = platform.dma_first_descriptor_cycles + platform.dma_latency_cycles;
  // The RTL was given the first tile at a beat a cycle.
  const double late_start =
      moving_cycles(ring.first_tile_beats, platform) - static_cast<double>(ring.first_tile_beats);
  return {.descriptors = descriptors,
          .busy = latency + for_keys + for_messages,
          .added = latency + late_start + std::max(0.0, for_keys - loading) +
                   std::max(0.0, for_messages - streaming)};
}

}  // namespace aesbench::fpga
