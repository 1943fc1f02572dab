// A scatter-gather DMA engine and the host that fills its rings, on the modelled host's clock. The
// engine works through one ring after another, while the host fills the next.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "aesbench/model_clock.hpp"
#include "fpga/bursts/header.hpp"
#include "fpga/bursts/ring.hpp"
#include "fpga/bus.hpp"

namespace aesbench::fpga {

// What a burst cost. All but `seconds` are in cycles of the core's clock.
struct Bill {
  std::uint64_t core = 0;
  std::uint64_t stalls = 0;
  std::uint64_t descriptors = 0;
  std::uint64_t launches = 0;
  double launch = 0;  // the part of the host's set-up during which the core had nothing to do
  double engine = 0;
  double host = 0;
  double seconds = 0;  // from begin_burst() to the end of wait()
};

class Dma {
 public:
  // With `overlaps`, the host fills a burst's next ring while the engine has its last.
  Dma(std::unique_ptr<Rtl> rtl, const Platform& platform, bool overlaps);

  // Frames are added between these two. The second hands the last ring to the engine.
  void begin_burst();
  void end_burst() { launch(); }

  // For the oldest burst. Its results reach their memory in wait().
  bool is_ready() const;
  Bill wait();

  // Each adds one frame to the ring. The memory must last until wait().
  void send(Bytes frame);
  void receive(std::span<std::uint8_t> frame) { ring_.received.push_back(frame); }
  void send(const Header& header);
  // Two frames, for which the core stops.
  void send_key(const Header& header, Bytes key);

  // Copies the bytes into a frame of the driver's own, which the next such call may go on with.
  void pack(Bytes bytes);
  void end_packed_frame() { is_packing_ = false; }

  // Memory that lasts until the ring's `afterwards` work is done.
  std::span<std::uint8_t> buffer(std::size_t bytes);
  // The host runs `work` once the ring's results are in. It returns the bytes that it copied.
  void afterwards(std::function<std::size_t()> work);
  // The core cannot begin on a ring's first tile until all of its beats have arrived.
  void note_tile(std::size_t beats);

  // Between commands, so that a ring stays small. `bytes` are for a buffer() that is to come.
  void launch_if_full(std::size_t bytes = 0);

  void charge_host(double cycles) { charge_host(cycles, bursts_.back().bill); }
  void charge_copy(std::size_t bytes) { charge_host(copy_cycles(bytes)); }
  void charge_sorting(std::size_t messages);

  // Drops every burst in flight.
  void clear();
  Bus& bus() { return bus_; }
  ModelClock& clock() { return clock_; }

 private:
  struct BurstInFlight {
    double began = 0;
    double ends = 0;  // on the device
    Bill bill = {};
  };

  struct Launch {
    Ring ring;
    BurstInFlight* burst = nullptr;
    double ends = 0;
    // The RTL runs at once, so its results are held here until the host would have them.
    std::vector<std::uint8_t> results = {};
  };

  void launch();
  Transfer simulate(Launch& launch);
  void finish_oldest_launch();
  void charge_host(double cycles, Bill& bill);
  double copy_cycles(std::size_t bytes) const;

  Bus bus_;
  Platform platform_;
  bool overlaps_;
  ModelClock clock_;

  Ring ring_;  // the one being filled
  std::size_t buffered_bytes_ = 0;
  bool is_packing_ = false;

  // Oldest first.
  std::deque<BurstInFlight> bursts_;
  std::deque<Launch> launches_;
  std::size_t held_bytes_ = 0;  // in the launches' `results`
};

// The most that the host interleaves for one ring.
inline constexpr std::size_t staging_bytes = 128 << 10;

}  // namespace aesbench::fpga
