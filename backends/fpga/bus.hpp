// The AXI masters of the host and its DMA engine. They count every edge of the clock.
#pragma once

#include <memory>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "aesbench/cipher.hpp"
#include "fpga/platform.hpp"
#include "fpga/ports.hpp"

namespace aesbench::fpga {

struct Transfer {
  std::uint64_t cycles = 0;   // from the first beat offered to the last one received
  std::uint64_t latency = 0;  // from the first beat taken to the first one received
  std::uint64_t stalls = 0;   // cycles in which the core held a beat back
  std::vector<std::uint64_t> frames_taken = {};  // when each began, from the first beat taken
};

// Each call throws DeviceError if the design hangs or breaks the protocol.
class Bus {
 public:
  // Resets the design.
  Bus(std::unique_ptr<Rtl> rtl, const Platform& platform);

  std::uint64_t cycles() const { return cycles_; }

  // An access lasts as long as the platform says, with its handshake in the middle.
  std::uint32_t read(std::uint32_t address);
  void write(std::uint32_t address, std::uint32_t value);
  // False if the core answers with an error, for which write() throws.
  bool try_write(std::uint32_t address, std::uint32_t value);
  void write_words(std::uint32_t address, Bytes bytes);

  // Polls until the register has a bit of `mask` set.
  void await(std::uint32_t address, std::uint32_t mask, std::string_view what);

  // Sends some AXI4-Stream frames while it receives others. Throws Unsupported if the core refuses
  // one. With none to receive, it ends when the core is ready for more.
  Transfer exchange(std::span<const Bytes> sent, std::span<const std::span<std::uint8_t>> received);

  void check_watchdog(std::uint64_t waiting_since, std::string_view what);
  void save_trace();

  void reset();
  // Resets the design, then lets accesses run at full speed and with a generous watchdog.
  void reset_for_wipe();

 private:
  Outputs clock(const Inputs& inputs);
  void idle_until(std::uint64_t cycle);
  void wait_until_ready();
  void expect_silence();
  bool pauses_now();
  Beat gap();
  [[noreturn]] void fail(const std::string& why);

  std::unique_ptr<Rtl> rtl_;
  Platform platform_;
  std::uint64_t cycles_ = 0;
  std::minstd_rand random_;
};

}  // namespace aesbench::fpga
