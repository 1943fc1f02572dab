#include "qpu/emulator/parameters.hpp"

#include <algorithm>

namespace aesbench::qpu {
namespace {

struct Knob {
  const char* name;
  double Parameters::*member;
  bool whole;
  double minimum;
  double maximum;
  const char* help;
};

using P = Parameters;

constexpr Knob knobs[] = {
    {"mhz", &P::mhz, false, 1, 1e4, "the QPUs' clock"},
    {"tmu_clocks_per_word", &P::tmu_clocks_per_word, false, 0, 100,
     "the time that a texture unit (TMU) takes to look up one word"},
    {"tmu_latency_clocks", &P::tmu_latency_clocks, true, 0, 1e4,
     "the latency of a look-up that hits the cache"},
    {"l2_clocks", &P::l2_clocks, true, 0, 1e4, "the time that a miss in a level-1 cache adds"},
    {"memory_clocks", &P::memory_clocks, true, 0, 1e4,
     "the further time that a miss in the level-2 cache adds"},
    {"icache_bytes", &P::icache_bytes, true, 256, 1 << 20,
     "the instruction cache that four QPUs share"},
    {"tmu_cache_bytes", &P::tmu_cache_bytes, true, 64, 1 << 20, "the cache of each TMU"},
    {"uniform_cache_bytes", &P::uniform_cache_bytes, true, 256, 1 << 20,
     "the cache of uniforms that four QPUs share"},
    {"l2_bytes", &P::l2_bytes, true, 256, 1 << 22, "the GPU's level-2 cache"},
    {"dma_load_ns", &P::dma_load_ns, false, 0, 1e5, "the time to start a DMA load"},
    {"dma_load_vector_ns", &P::dma_load_vector_ns, false, 0, 1e5,
     "the time for each 64 bytes of a DMA load"},
    {"dma_store_ns", &P::dma_store_ns, false, 0, 1e5, "the time to start a DMA store"},
    {"dma_store_vector_ns", &P::dma_store_vector_ns, false, 0, 1e5,
     "the time for each 64 bytes of a DMA store"},
    {"dma_row_ns", &P::dma_row_ns, false, 0, 1e5,
     "the least time that a DMA takes for each row of memory"},
    {"launch_us", &P::launch_us, false, 0, 1e6, "the time for a launch through the mailbox"},
    {"register_launch_us", &P::register_launch_us, false, 0, 1e6,
     "the time for a launch through the registers"},
    {"host_us", &P::host_us, false, 0, 1e6, "the host's time for each call"},
    {"message_us", &P::message_us, false, 0, 1e6, "the host's time for each message of a burst"},
    {"compute_mbps", &P::compute_mbps, false, 0.001, 1e6,
     "the MB/s at which the host prepares descriptors, keys and sums"},
    {"handoff_us", &P::handoff_us, false, 0, 1e6, "the time to hand a launch to the second thread"},
    {"copy_in_mbps", &P::copy_in_mbps, false, 0.001, 1e6,
     "the MB/s of a copy into the GPU's memory"},
    {"copy_in_words_mbps", &P::copy_in_words_mbps, false, 0.001, 1e6,
     "the MB/s of the unaligned ends of a copy into the GPU's memory"},
    {"copy_out_mbps", &P::copy_out_mbps, false, 0.001, 1e6,
     "the MB/s of a copy out of the GPU's memory"},
    {"copy_mbps", &P::copy_mbps, false, 0, 1e6,
     "if not 0, one rate for copying a byte in and out, which replaces the other copy rates"},
    {"lookups_outstanding", &P::lookups_outstanding, true, 4, 8,
     "the most look-ups that a QPU may have outstanding"},
    {"runaway_clocks", &P::runaway_clocks, true, 1, 1e10, "the most clocks that a launch may take"},
};

struct ModelledBoard {
  const char* setting;
  const char* name;
  Parameters parameters;
};

// The default first.
constexpr ModelledBoard boards[] = {
    {"pi2", "Raspberry Pi 2", {}},
    {"pi0",
     "Raspberry Pi Zero",
     {.mhz = 300, .copy_in_mbps = 430, .copy_in_words_mbps = 430, .copy_out_mbps = 171.4}},
    {"pi3", "Raspberry Pi 3", {.mhz = 300}},
};

const ModelledBoard& board_of(const Settings& settings) {
  return *std::ranges::find(boards, settings.text("board"), &ModelledBoard::setting);
}

}  // namespace

std::string modelled_board(const Settings& settings) { return board_of(settings).name; }

std::vector<Setting> Parameters::declare() {
  std::vector<std::string> names;
  for (const ModelledBoard& board : boards) names.emplace_back(board.setting);
  std::vector<Setting> settings = {
      Setting::choice("board", names, "model: the Pi whose clock and copy rates are the defaults")};
  for (const Knob& knob : knobs) {
    const double value = Parameters{}.*knob.member;
    const std::string help = std::string("model: ") + knob.help;
    const auto whole = [](double number) { return static_cast<std::int64_t>(number); };
    settings.push_back(knob.whole
                           ? Setting::integer(knob.name, whole(value), whole(knob.minimum),
                                              whole(knob.maximum), help)
                           : Setting::number(knob.name, value, knob.minimum, knob.maximum, help));
  }
  return settings;
}

Parameters Parameters::from(const Settings& settings) {
  Parameters parameters = board_of(settings).parameters;
  for (const Knob& knob : knobs) {
    if (!settings.given().contains(knob.name)) continue;
    parameters.*knob.member =
        knob.whole ? static_cast<double>(settings.integer(knob.name)) : settings.number(knob.name);
  }
  return parameters;
}

}  // namespace aesbench::qpu
