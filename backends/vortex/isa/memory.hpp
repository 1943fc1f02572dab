// The device's address space for one launch.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "common/wipe.hpp"
#include "vortex/config.hpp"
#include "vortex/isa/program.hpp"
#include "vortex/kernels/abi.h"
#include "vortex/kernels/burst_abi.h"

namespace aesbench::vortex {

// Only for an address that a thread has used without a fault.
constexpr bool in_shared_memory(std::uint32_t address) {
  return address >= code_address + max_program_bytes;
}

// From address 0: a gap that catches null pointers, read-only tables, the input, the output.
struct Layout {
  std::uint32_t in = VORTEX_TABLES;
  std::uint32_t out = VORTEX_TABLES;
  std::uint32_t end = VORTEX_TABLES;  // whole words
};

class Memory {
 public:
  // `keys` outlive the launch. Threads may read them, from VORTEX_KEYS.
  Memory(const Config& config, const Program& program, Layout layout,
         std::span<std::uint8_t> keys = {})
      : program_(program),
        keys_(keys),
        layout_(layout),
        shared_bytes_(VORTEX_STACK_BYTES * config.warps * config.threads),
        buffers_(layout.end),
        image_(program.image),
        shared_(std::size_t{shared_bytes_} * config.cores) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() {
    common::wipe(arguments_.data(), arguments_.size());
    common::wipe(buffers_.data(), buffers_.size());
    common::wipe(image_.data(), image_.size());
    common::wipe(shared_.data(), shared_.size());
  }

  const Program& program() const { return program_; }
  const Layout& layout() const { return layout_; }

  // The host's view.
  std::uint8_t* buffer(std::uint32_t address) { return buffers_.data() + address; }
  std::uint8_t* arguments() { return arguments_.data(); }
  std::span<const std::uint8_t> shared(unsigned core) const {
    return std::span(shared_).subspan(std::size_t{core} * shared_bytes_, shared_bytes_);
  }

  // A thread's view, or null. Regions are whole words, so an aligned access never straddles an end.
  std::uint8_t* find(unsigned core, std::uint32_t address, bool writing) {
    if (const auto offset = address - (VORTEX_STACK_TOP - shared_bytes_); offset < shared_bytes_) {
      return &shared_[std::size_t{core} * shared_bytes_ + offset];
    }
    if (address < layout_.end) {
      return address >= (writing ? layout_.in : VORTEX_TABLES) ? &buffers_[address] : nullptr;
    }
    if (const auto offset = address - VORTEX_ARGUMENTS; offset < arguments_.size()) {
      return writing ? nullptr : &arguments_[offset];
    }
    if (const auto offset = address - VORTEX_KEYS; offset < keys_.size()) {
      return writing ? nullptr : &keys_[offset];
    }
    if (const auto offset = address - code_address; offset < image_.size()) {
      return !writing || writable(address) ? &image_[offset] : nullptr;
    }
    return nullptr;
  }

  // Whether a store still counts as progress. A loop that rewrites the output for ever does not.
  bool adds_output(std::uint32_t address, unsigned bytes) {
    if (address < layout_.out || address >= layout_.end) return false;
    stored_bytes_ += bytes;
    return stored_bytes_ <= most_rewrites * (layout_.end - layout_.out);
  }

 private:
  static constexpr std::uint64_t most_rewrites = 4;

  bool writable(std::uint32_t address) const {
    return std::any_of(program_.writable.begin(), program_.writable.end(),
                       [&](const Program::Range& range) { return range.holds(address); });
  }

  const Program& program_;
  std::span<std::uint8_t> keys_;
  Layout layout_;
  std::uint32_t shared_bytes_;
  std::uint64_t stored_bytes_ = 0;
  std::vector<std::uint8_t> buffers_;
  std::array<std::uint8_t, sizeof(VortexArguments)> arguments_{};
  std::vector<std::uint8_t> image_;
  std::vector<std::uint8_t> shared_;
};

}  // namespace aesbench::vortex
