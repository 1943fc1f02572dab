#include "fpga/bus.hpp"

#include <fmt/core.h>

#include "aesbench/error.hpp"

namespace aesbench::fpga {
namespace {

std::size_t bytes_in_beat(const common::Chunk& chunk, std::size_t index) {
  return std::min(block_bytes, chunk.bytes - index * block_bytes);
}

std::uint16_t keep_mask(std::size_t bytes) { return static_cast<std::uint16_t>((1U << bytes) - 1); }

Beat beat_of(const common::Chunk& chunk, std::size_t index) {
  if (index == chunk.blocks()) return {};
  const std::size_t bytes = bytes_in_beat(chunk, index);
  Beat beat{true, index + 1 == chunk.blocks(), keep_mask(bytes)};
  std::memcpy(beat.data.data(), chunk.in + index * block_bytes, bytes);
  return beat;
}

}  // namespace

Bus::Bus(std::unique_ptr<Rtl> rtl, const Platform& platform)
    : rtl_(std::move(rtl)), platform_(platform) {
  clock({.reset = true});
  clock({});
}

void Bus::reset_for_wipe() {
  platform_ = {.read_cycles = 0, .write_cycles = 0};
  clock({.reset = true});
  clock({});
}

Outputs Bus::clock(const Inputs& inputs) {
  ++cycles_;
  return rtl_->clock(inputs);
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
  idle_until(cycles_ + (std::max(platform_.read_cycles, 2U) - 2) / 2);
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
  const std::uint64_t end = cycles_ + platform_.write_cycles;
  idle_until(cycles_ + (std::max(platform_.write_cycles, 3U) - 3) / 2);
  Inputs inputs{.awvalid = true, .wvalid = true, .address = address, .wdata = value};
  for (const std::uint64_t began = cycles_;; check_watchdog(began, "write response")) {
    const Outputs outputs = clock(inputs);
    if (outputs.bvalid) {
      if (inputs.awvalid || inputs.wvalid) fail("the core answered a write before it took it");
      if (outputs.bresp != 0) fail(fmt::format("the core refused a write to {:#x}", address));
      return idle_until(end);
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

Transfer Bus::stream(const common::Chunk& chunk) {
  Transfer transfer;
  const std::uint64_t began = cycles_;
  std::uint64_t first_taken = 0;
  std::uint64_t last_received = cycles_;
  Inputs inputs{.beat = beat_of(chunk, 0)};
  for (std::size_t sent = 0, received = 0; received < chunk.blocks();) {
    const Outputs outputs = clock(inputs);
    if (inputs.beat.valid && outputs.tready) {
      if (sent == 0) first_taken = cycles_;
      inputs.beat = beat_of(chunk, ++sent);
    } else if (inputs.beat.valid) {
      ++transfer.stalls;
    }
    if (!outputs.beat.valid) {
      check_watchdog(last_received, "output beat");
      continue;
    }
    const std::size_t bytes = bytes_in_beat(chunk, received);
    if (received == sent || outputs.beat.keep != keep_mask(bytes) ||
        outputs.beat.last != (received + 1 == chunk.blocks())) {
      fail(fmt::format("output beat {} came too early, or with a wrong TKEEP or TLAST", received));
    }
    if (received == 0) transfer.latency = cycles_ - first_taken;
    std::memcpy(chunk.out + received++ * block_bytes, outputs.beat.data.data(), bytes);
    last_received = cycles_;
  }
  transfer.cycles = cycles_ - began;
  return transfer;
}

}  // namespace aesbench::fpga
