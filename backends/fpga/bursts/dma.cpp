#include "fpga/bursts/dma.hpp"

#include <algorithm>

namespace aesbench::fpga {
namespace {

constexpr std::size_t ring_frames = 16'384;

std::size_t pieces_of(std::size_t bytes, std::size_t piece) { return (bytes + piece - 1) / piece; }

template <typename Frames>
std::size_t total_pieces(const Frames& frames, std::size_t piece) {
  std::size_t pieces = 0;
  for (const auto& frame : frames) pieces += pieces_of(frame.size(), piece);
  return pieces;
}

}  // namespace

Dma::Dma(std::unique_ptr<Rtl> rtl, const Platform& platform)
    : bus_(std::move(rtl), platform), platform_(platform) {}

void Dma::send(const Header& header) { send(scratch() = header.beat()); }

void Dma::send_key(const Header& header, Bytes key) {
  key_headers_.push_back(sent_.size());
  send(header);
  send(key);
}

void Dma::run() {
  if (sent_.empty()) return;
  charge(bus_.exchange(sent_, received_));
  for (const auto& work : afterwards_) work();
  clear();
}

void Dma::run_if_full() {
  if (sent_.size() >= ring_frames) run();
}

void Dma::clear() {
  sent_.clear();
  received_.clear();
  key_headers_.clear();
  scratch_.clear();
  afterwards_.clear();
}

void Dma::charge_copy(std::size_t bytes) {
  bill_.host += static_cast<double>(bytes) / platform_.host_bytes_per_second * platform_.clock_hz;
}

void Dma::charge_sorting(std::size_t messages) {
  bill_.host += static_cast<double>(messages) * platform_.host_descriptor_cycles;
}

double Dma::loading_cycles(const Transfer& transfer, std::uint64_t since) const {
  const auto start_of = [&](std::size_t frame) {
    return std::max(since, frame < sent_.size() ? transfer.frames_taken[frame] : transfer.cycles);
  };
  std::uint64_t cycles = 0;
  for (const std::size_t header : key_headers_) cycles += start_of(header + 2) - start_of(header);
  return static_cast<double>(cycles);
}

Dma::Traffic Dma::traffic_of_keys() const {
  Traffic traffic;
  for (const std::size_t header : key_headers_) {
    const auto frames = std::span(sent_).subspan(header, 2);
    traffic.descriptors += total_pieces(frames, platform_.dma_bytes);
    traffic.beats += total_pieces(frames, block_bytes);
  }
  return traffic;
}

double Dma::cycles_behind(const Traffic& traffic, double core_cycles) const {
  const double moving = static_cast<double>(traffic.beats) * 100 / platform_.dma_percent;
  const double fetching =
      static_cast<double>(traffic.descriptors) * platform_.dma_descriptor_cycles;
  return std::max({0.0, moving - core_cycles, fetching - core_cycles});
}

// The engine moves data, and fetches descriptors, beside the core. So it adds its latency, and
// whatever the slower of those two is behind by. It cannot get ahead with the messages while the
// core loads keys, so those are reckoned apart.
void Dma::charge(const Transfer& transfer) {
  const std::size_t descriptors =
      total_pieces(sent_, platform_.dma_bytes) + total_pieces(received_, platform_.dma_bytes);
  const Traffic keys = traffic_of_keys();
  const Traffic messages{.descriptors = descriptors - keys.descriptors,
                         .beats = std::max(total_pieces(sent_, block_bytes) - keys.beats,
                                           total_pieces(received_, block_bytes))};
  const double streaming = static_cast<double>(transfer.cycles - transfer.latency) -
                           loading_cycles(transfer, transfer.latency);

  bill_.core += transfer.cycles;
  bill_.stalls += transfer.stalls;
  bill_.descriptors += descriptors;
  bill_.launch += platform_.dma_setup_cycles;
  bill_.engine += platform_.dma_first_descriptor_cycles + platform_.dma_latency_cycles +
                  cycles_behind(messages, streaming) +
                  cycles_behind(keys, loading_cycles(transfer, 0));
  bill_.host += static_cast<double>(descriptors) * platform_.host_descriptor_cycles;
}

}  // namespace aesbench::fpga
