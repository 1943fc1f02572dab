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
  scratch_.clear();
  afterwards_.clear();
}

void Dma::charge_copy(std::size_t bytes) {
  bill_.host += static_cast<double>(bytes) / platform_.host_bytes_per_second * platform_.clock_hz;
}

void Dma::charge_sorting(std::size_t messages) {
  bill_.host += static_cast<double>(messages) * platform_.host_descriptor_cycles;
}

// The engine moves data, and fetches descriptors, beside the core. So it adds its latency, and
// whatever the slower of those two is behind by.
void Dma::charge(const Transfer& transfer) {
  const std::size_t descriptors =
      total_pieces(sent_, platform_.dma_bytes) + total_pieces(received_, platform_.dma_bytes);
  const std::size_t beats =
      std::max(total_pieces(sent_, block_bytes), total_pieces(received_, block_bytes));
  const double moving = static_cast<double>(beats) * 100 / platform_.dma_percent;
  const double fetching = static_cast<double>(descriptors) * platform_.dma_descriptor_cycles;
  const auto streaming = static_cast<double>(transfer.cycles - transfer.latency);

  bill_.core += transfer.cycles;
  bill_.stalls += transfer.stalls;
  bill_.descriptors += descriptors;
  bill_.launch += platform_.dma_setup_cycles;
  bill_.engine += platform_.dma_first_descriptor_cycles + platform_.dma_latency_cycles +
                  std::max({0.0, moving - streaming, fetching - streaming});
  bill_.host += static_cast<double>(descriptors) * platform_.host_descriptor_cycles;
}

}  // namespace aesbench::fpga
