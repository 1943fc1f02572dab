// A scatter-gather DMA engine and the host that fills its rings, with what their work costs.
#pragma once

#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "aesbench/backend.hpp"
#include "fpga/bursts/header.hpp"
#include "fpga/bus.hpp"

namespace aesbench::fpga {

// In cycles of the core's clock.
struct Bill {
  std::uint64_t core = 0;
  std::uint64_t stalls = 0;
  double launch = 0;
  double engine = 0;  // what the engine adds to the core's
  double host = 0;
  std::uint64_t descriptors = 0;
};

class Dma {
 public:
  Dma(std::unique_ptr<Rtl> rtl, const Platform& platform);

  // Each adds one frame to a ring. The memory must last until run().
  void send(Bytes frame) { sent_.push_back(frame); }
  void receive(std::span<std::uint8_t> frame) { received_.push_back(frame); }
  void send(const Header& header);
  // Two frames, for which the core stops.
  void send_key(const Header& header, Bytes key);

  // A block that lasts until run() returns, and work that the host does just before that.
  Block& scratch() { return scratch_.emplace_back(); }
  void afterwards(std::function<void()> work) { afterwards_.push_back(std::move(work)); }

  // Hands both rings to the engine, and waits for it.
  void run();
  // Between commands, so that the rings stay small.
  void run_if_full();

  void charge_copy(std::size_t bytes);
  void charge_sorting(std::size_t messages);
  Bill take_bill() { return std::exchange(bill_, {}); }

  // Drops what the rings hold.
  void clear();
  Bus& bus() { return bus_; }

 private:
  struct Traffic {
    std::size_t descriptors = 0;
    std::size_t beats = 0;  // of the busier channel
  };

  void charge(const Transfer& transfer);
  Traffic traffic_of_keys() const;
  // How much longer than the core the engine takes.
  double cycles_behind(const Traffic& traffic, double core_cycles) const;
  // Of the transfer's cycles from `since` on, those in which the core loaded keys.
  double loading_cycles(const Transfer& transfer, std::uint64_t since) const;

  Bus bus_;
  Platform platform_;
  std::vector<Bytes> sent_;
  std::vector<std::span<std::uint8_t>> received_;
  std::vector<std::size_t> key_headers_;  // their places in `sent_`
  std::deque<Block> scratch_;
  std::vector<std::function<void()>> afterwards_;
  Bill bill_;
};

}  // namespace aesbench::fpga
