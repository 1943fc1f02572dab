// The VPM scratch memory and its two DMA engines: what they move, and when that is a hazard.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "qpu/emulator/alu.hpp"
#include "qpu/emulator/memory.hpp"

namespace aesbench::qpu {

class Vpm {
 public:
  static constexpr unsigned rows = 64;
  // For each row, a bit for each word.
  using Area = std::array<std::uint16_t, rows>;

  // What one QPU has set up.
  struct Port {
    std::optional<std::uint32_t> read, write, load, load_pitch, store, store_gap;
    unsigned reads_left = 0;
    // Transfers that it has not yet waited for.
    std::optional<Area> loading, storing;
  };

  struct Transfer {
    unsigned memory_rows;
    unsigned words;
  };

  explicit Vpm(Memory& memory) : memory_(memory) {}
  Vpm(const Vpm&) = delete;
  ~Vpm() { common::wipe(words_.data(), sizeof words_); }

  void start_launch(std::uint32_t launch);

  // Returns whether it was the setup of QPU reads, rather than of a DMA load.
  static bool set_up_input(Port& port, std::uint32_t word);
  static void set_up_output(Port& port, std::uint32_t word);

  Vector read(Port& port);
  void write(Port& port, const Vector& vector);

  // Data moves at once. The area then stays out of bounds until the QPU has waited.
  Transfer load(Port& port, BusAddress address);
  Transfer store(Port& port, BusAddress address);
  void finish(Port& port, bool store);

 private:
  template <typename Visit>
  void for_each_lane(std::uint32_t& setup, Visit visit);
  std::uint32_t& word(unsigned y, unsigned x, bool writing);

  Memory& memory_;
  std::uint32_t launch_ = 0;
  std::array<Lanes, rows> words_{};
  Area loading_{}, storing_{};
};

}  // namespace aesbench::qpu
