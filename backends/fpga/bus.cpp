#include "fpga/bus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "aesbench/error.hpp"
#include "fpga/trace_file.hpp"

namespace aesbench::fpga {
namespace {

// Longer than any of our cores works on after its last beat.
constexpr std::uint64_t quiet_cycles = 256;

// At the least, with a slave that answers at once.
constexpr unsigned read_handshake_cycles = 2;
constexpr unsigned write_handshake_cycles = 3;

// So that the handshake falls in the middle of the access.
unsigned cycles_before_handshake(unsigned access_cycles, unsigned handshake_cycles) {
  return access_cycles > handshake_cycles ? (access_cycles - handshake_cycles) / 2 : 0;
}

// Walks through frames, a beat at a time.
template <typename Frame>
class Beats {
 public:
  explicit Beats(std::span<const Frame> frames) : frames_(frames) {}

  bool done() const { return frames_.empty(); }
  std::size_t count() const { return count_; }

  Frame bytes() const {
    return frames_[0].subspan(at_, std::min(block_bytes, frames_[0].size() - at_));
  }
  std::uint16_t keep() const { return static_cast<std::uint16_t>((1U << bytes().size()) - 1); }
  bool first() const { return at_ == 0; }
  bool last() const { return at_ + block_bytes >= frames_[0].size(); }

  Beat beat() const {
    Beat beat{true, last(), keep()};
    std::ranges::copy(bytes(), beat.data.begin());
    return beat;
  }

  void advance() {
    ++count_;
    at_ = last() ? 0 : at_ + block_bytes;
    if (at_ == 0) frames_ = frames_.subspan(1);
  }

 private:
  std::span<const Frame> frames_;
  std::size_t at_ = 0;
  std::size_t count_ = 0;
};

using Source = Beats<Bytes>;
using Sink = Beats<std::span<std::uint8_t>>;

// Why the core should not have sent this beat, or null.
const char* unexpected(const Beat& beat, const Source& source, const Sink& sink) {
  if (sink.done() || sink.count() == source.count()) return "came too early, or was one too many";
  if (beat.keep != sink.keep() || beat.last != sink.last())
    return "came with a wrong TKEEP or TLAST";
  return nullptr;
}

// AXI4-Stream: once a beat is offered, it stays as it is until it is taken.
const char* broken_promise(const Beat& offered, const Beat& now) {
  if (!offered.valid) return nullptr;
  if (!now.valid) return "m_axis_tvalid fell before m_axis_tready rose";
  if (now.data != offered.data || now.keep != offered.keep || now.last != offered.last) {
    return "m_axis_tdata, tkeep or tlast changed while m_axis_tready was low";
  }
  return nullptr;
}

}  // namespace

Bus::Bus(std::unique_ptr<Rtl> rtl, const Platform& platform)
    : rtl_(std::move(rtl)), platform_(platform) {
  reset();
}

void Bus::reset() {
  clock({.reset = true});
  clock({});
}

void Bus::reset_for_wipe() {
  platform_ = {.read_cycles = 0, .write_cycles = 0};
  reset();
}

void Bus::save_trace() {
  if (platform_.trace.empty()) return;
  const std::string_view text = rtl_->new_waveform();
  if (!text.empty()) replace_trace_file(platform_.trace, text);
}

Outputs Bus::clock(const Inputs& inputs) {
  ++cycles_;
  try {
    return rtl_->clock(inputs);
  } catch (const std::runtime_error& error) {
    fail(fmt::format("the design stopped the simulation: {}", error.what()));
  }
}

void Bus::idle_until(std::uint64_t cycle) {
  while (cycles_ < cycle) clock({});
}

void Bus::fail(const std::string& why) {
  save_trace();
  throw DeviceError(fmt::format("{}, at cycle {}", why, cycles_));
}

void Bus::check_watchdog(std::uint64_t waiting_since, std::string_view what) {
  if (cycles_ - waiting_since <= platform_.watchdog_cycles) return;
  fail(fmt::format("the core hung: no {} within fpga.watchdog={} cycles", what,
                   platform_.watchdog_cycles));
}

std::uint32_t Bus::read(std::uint32_t address) {
  const std::uint64_t end = cycles_ + platform_.read_cycles;
  idle_until(cycles_ + cycles_before_handshake(platform_.read_cycles, read_handshake_cycles));
  Inputs inputs{.arvalid = true, .address = address};
  for (const std::uint64_t began = cycles_;; check_watchdog(began, "read response")) {
    const Outputs outputs = clock(inputs);
    if (outputs.rvalid) {
      if (inputs.arvalid) fail("the core answered a read before it took the address");
      idle_until(end);
      return outputs.rdata;
    }
    if (outputs.arready) inputs.arvalid = false;
  }
}

void Bus::write(std::uint32_t address, std::uint32_t value) {
  if (!try_write(address, value)) fail(fmt::format("the core refused a write to {:#x}", address));
}

bool Bus::try_write(std::uint32_t address, std::uint32_t value) {
  const std::uint64_t end = cycles_ + platform_.write_cycles;
  idle_until(cycles_ + cycles_before_handshake(platform_.write_cycles, write_handshake_cycles));
  Inputs inputs{.awvalid = true, .wvalid = true, .address = address, .wdata = value};
  for (const std::uint64_t began = cycles_;; check_watchdog(began, "write response")) {
    const Outputs outputs = clock(inputs);
    if (outputs.bvalid) {
      if (inputs.awvalid || inputs.wvalid) fail("the core answered a write before it took it");
      idle_until(end);
      return outputs.bresp == 0;
    }
    if (outputs.awready) inputs.awvalid = false;
    if (outputs.wready) inputs.wvalid = false;
  }
}

void Bus::write_words(std::uint32_t address, Bytes bytes) {
  for (std::uint32_t offset = 0; offset < bytes.size(); offset += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    write(address + offset, word);
  }
}

void Bus::await(std::uint32_t address, std::uint32_t mask, std::string_view what) {
  for (const std::uint64_t began = cycles_; (read(address) & mask) == 0;) {
    check_watchdog(began, what);
  }
}

bool Bus::pauses_now() { return platform_.pauses && random_() % 3 == 0; }

// Without TVALID the other lines mean nothing, so a source that pauses fills them with noise.
Beat Bus::gap() {
  if (!platform_.pauses) return {};
  Beat noise{.last = random_() % 2 == 0, .keep = static_cast<std::uint16_t>(random_())};
  for (std::uint8_t& byte : noise.data) byte = static_cast<std::uint8_t>(random_());
  return noise;
}

Transfer Bus::exchange(std::span<const Bytes> sent,
                       std::span<const std::span<std::uint8_t>> received) {
  Source source(sent);
  Sink sink(received);
  Transfer transfer;
  const std::uint64_t began = cycles_;
  std::uint64_t first_taken = 0;
  std::uint64_t last_moved = cycles_;
  Inputs inputs;
  Beat held;  // offered by the core in the last cycle, and not taken
  while (!source.done() || !sink.done()) {
    if (!inputs.beat.valid) inputs.beat = source.done() || pauses_now() ? gap() : source.beat();
    // A sink may wait for TVALID before it raises TREADY, so the one that pauses does.
    inputs.tready = !platform_.pauses || (held.valid && !pauses_now());
    const Outputs outputs = clock(inputs);
    if (outputs.refused) throw Unsupported("the core refuses this cipher, direction or message");
    if (const char* why = broken_promise(held, outputs.beat)) {
      fail(fmt::format("broken handshake: {}", why));
    }
    held = inputs.tready ? Beat{} : outputs.beat;

    if (inputs.beat.valid && outputs.tready) {
      if (source.count() == 0) first_taken = cycles_;
      if (source.first()) transfer.frames_taken.push_back(cycles_ - first_taken);
      source.advance();
      inputs.beat = {};
      last_moved = cycles_;
    } else if (inputs.beat.valid) {
      ++transfer.stalls;
    }

    if (outputs.beat.valid && inputs.tready) {
      if (const char* why = unexpected(outputs.beat, source, sink)) {
        fail(fmt::format("output beat {} {}", sink.count(), why));
      }
      if (sink.count() == 0) transfer.latency = cycles_ - first_taken;
      std::copy_n(outputs.beat.data.begin(), sink.bytes().size(), sink.bytes().begin());
      sink.advance();
      last_moved = cycles_;
    }
    check_watchdog(last_moved, source.done() ? "output beat (m_axis_tvalid)"
                                             : "output beat and no s_axis_tready");
  }
  if (received.empty()) wait_until_ready();
  transfer.cycles = cycles_ - began;
  if (platform_.pauses) expect_silence();
  return transfer;
}

// A core may hold TREADY low until it sees TVALID, so it is no fault if it stays low.
void Bus::wait_until_ready() {
  const std::uint64_t end = cycles_ + quiet_cycles;
  while (cycles_ < end) {
    const Outputs outputs = clock({});
    if (outputs.tready || outputs.refused) return;
  }
}

void Bus::expect_silence() {
  for (std::uint64_t cycle = 0; cycle < quiet_cycles; ++cycle) {
    if (clock({}).beat.valid) fail("broken handshake: m_axis_tvalid is high after the last beat");
  }
}

}  // namespace aesbench::fpga
