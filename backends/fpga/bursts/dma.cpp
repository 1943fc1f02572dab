#include "fpga/bursts/dma.hpp"

#include <algorithm>
#include <utility>

#include "fpga/bursts/engine_time.hpp"

namespace aesbench::fpga {
namespace {

constexpr std::size_t ring_frames = 16'384;
// Past this, the host waits for a launch at once, so that its results need not be held.
constexpr std::size_t most_held_bytes = 64 << 20;

std::size_t bytes_of_results(const Ring& ring) {
  std::size_t bytes = 0;
  for (const auto frame : ring.received) bytes += frame.size();
  return bytes;
}

}  // namespace

Dma::Dma(std::unique_ptr<Rtl> rtl, const Platform& platform, bool overlaps)
    : bus_(std::move(rtl), platform), platform_(platform), overlaps_(overlaps) {}

void Dma::begin_burst() {
  if (bursts_.empty()) clock_.restart();
  bursts_.push_back({.began = clock_.now()});
}

bool Dma::is_ready() const { return bursts_.front().ends <= clock_.now(); }

Bill Dma::wait() {
  BurstInFlight& oldest = bursts_.front();
  while (!launches_.empty() && launches_.front().burst == &oldest) finish_oldest_launch();
  Bill bill = oldest.bill;
  bill.seconds = clock_.now() - oldest.began;
  bursts_.pop_front();
  return bill;
}

void Dma::send(Bytes frame) {
  end_packed_frame();
  ring_.sent.push_back(frame);
}

void Dma::send(const Header& header) {
  const Block beat = header.beat();
  send(ring_.buffers.emplace_back(beat.begin(), beat.end()));
}

void Dma::send_key(const Header& header, Bytes key) {
  ring_.key_headers.push_back(ring_.sent.size());
  send(header);
  send(key);
}

void Dma::pack(Bytes bytes) {
  if (!is_packing_) {
    ring_.sent.emplace_back();
    ring_.buffers.emplace_back();
  }
  std::vector<std::uint8_t>& frame = ring_.buffers.back();
  frame.insert(frame.end(), bytes.begin(), bytes.end());
  ring_.sent.back() = frame;
  is_packing_ = frame.size() % block_bytes == 0;  // only a frame's last beat may be partial
  charge_copy(bytes.size());
}

// At the front, since pack() goes on with the one at the back.
std::span<std::uint8_t> Dma::buffer(std::size_t bytes) {
  buffered_bytes_ += bytes;
  return ring_.buffers.emplace_front(bytes);
}

void Dma::afterwards(std::function<std::size_t()> work) {
  ring_.afterwards.push_back(std::move(work));
}

void Dma::note_tile(std::size_t beats) {
  if (ring_.first_tile_beats == 0) ring_.first_tile_beats = beats;
}

void Dma::launch_if_full(std::size_t bytes) {
  const bool lacks_staging = bytes > 0 && buffered_bytes_ + bytes > staging_bytes;
  // Packets without text share frames, so those alone would not bound the ring.
  const std::size_t entries = std::max(ring_.sent.size(), ring_.afterwards.size());
  if (entries < ring_frames && !lacks_staging) return;
  launch();
  while (launches_.size() > (overlaps_ ? 1 : 0)) finish_oldest_launch();
}

void Dma::launch() {
  if (ring_.sent.empty()) return;
  end_packed_frame();
  buffered_bytes_ = 0;
  BurstInFlight& burst = bursts_.back();
  const double engine_is_free = launches_.empty() ? 0 : launches_.back().ends;
  Launch& launch = launches_.emplace_back(Launch{std::exchange(ring_, {}), &burst});
  const bool can_hold = held_bytes_ + bytes_of_results(launch.ring) <= most_held_bytes;
  if (can_hold) launch.results.resize(bytes_of_results(launch.ring));
  held_bytes_ += launch.results.size();

  const Transfer transfer = simulate(launch);
  const EngineTime engine = engine_time(launch.ring, transfer, platform_);
  Bill& bill = burst.bill;
  bill.core += transfer.cycles;
  bill.stalls += transfer.stalls;
  bill.descriptors += engine.descriptors;
  bill.engine += engine.busy;
  ++bill.launches;
  charge_host(static_cast<double>(engine.descriptors) * platform_.host_descriptor_cycles);
  const double setup = platform_.dma_setup_cycles;
  const double still_busy = (engine_is_free - clock_.now()) * platform_.clock_hz;
  bill.launch += setup - std::clamp(still_busy, 0.0, setup);
  charge_host(setup);

  const double begins = std::max(clock_.now(), engine_is_free);
  launch.ends = begins + platform_.seconds(static_cast<double>(transfer.cycles) + engine.added);
  burst.ends = launch.ends;
  clock_.expect(launch.ends);
  while (!can_hold && !launches_.empty()) finish_oldest_launch();
}

Transfer Dma::simulate(Launch& launch) {
  std::vector<std::span<std::uint8_t>> frames = launch.ring.received;
  if (!launch.results.empty()) {
    std::uint8_t* place = launch.results.data();
    for (auto& frame : frames) {
      frame = {place, frame.size()};
      place += frame.size();
    }
  }
  return bus_.exchange(launch.ring.sent, frames);
}

void Dma::finish_oldest_launch() {
  const Launch& launch = launches_.front();
  clock_.wait_until(launch.ends);
  if (!launch.results.empty()) {
    const std::uint8_t* place = launch.results.data();
    for (const auto frame : launch.ring.received) {
      std::copy_n(place, frame.size(), frame.begin());
      place += frame.size();
    }
  }
  for (const auto& work : launch.ring.afterwards) {
    charge_host(copy_cycles(work()), launch.burst->bill);
  }
  held_bytes_ -= launch.results.size();
  launches_.pop_front();
}

void Dma::clear() {
  ring_ = {};
  end_packed_frame();
  launches_.clear();
  bursts_.clear();
  buffered_bytes_ = held_bytes_ = 0;
}

void Dma::charge_host(double cycles, Bill& bill) {
  bill.host += cycles;
  clock_.spend(platform_.seconds(cycles));
}

double Dma::copy_cycles(std::size_t bytes) const {
  return static_cast<double>(bytes) / platform_.host_bytes_per_second * platform_.clock_hz;
}

void Dma::charge_sorting(std::size_t messages) {
  charge_host(static_cast<double>(messages) * platform_.host_descriptor_cycles);
}

}  // namespace aesbench::fpga
