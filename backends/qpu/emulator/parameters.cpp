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
    {"mhz", &P::mhz, false, 1, 1e4, "V3D clock"},
    {"tmu_clocks_per_word", &P::tmu_clocks_per_word, false, 0, 100, "a TMU's time for one lane"},
    {"tmu_latency_clocks", &P::tmu_latency_clocks, true, 0, 1e4, "TMU request to result, on a hit"},
    {"l2_clocks", &P::l2_clocks, true, 0, 1e4, "what a level-1 miss adds"},
    {"memory_clocks", &P::memory_clocks, true, 0, 1e4, "what a level-2 miss adds to that"},
    {"icache_bytes", &P::icache_bytes, true, 256, 1 << 20, "instruction cache of a slice"},
    {"tmu_cache_bytes", &P::tmu_cache_bytes, true, 64, 1 << 20, "cache of a TMU"},
    {"uniform_cache_bytes", &P::uniform_cache_bytes, true, 256, 1 << 20,
     "uniforms cache of a slice"},
    {"l2_bytes", &P::l2_bytes, true, 256, 1 << 22, "V3D's level-2 cache"},
    {"dma_load_ns", &P::dma_load_ns, false, 0, 1e5, "start of a DMA load"},
    {"dma_load_vector_ns", &P::dma_load_vector_ns, false, 0, 1e5, "64 bytes of a DMA load"},
    {"dma_store_ns", &P::dma_store_ns, false, 0, 1e5, "start of a DMA store"},
    {"dma_store_vector_ns", &P::dma_store_vector_ns, false, 0, 1e5, "64 bytes of a DMA store"},
    {"dma_row_ns", &P::dma_row_ns, false, 0, 1e5, "least time for one memory row of a DMA"},
    {"launch_us", &P::launch_us, false, 0, 1e6, "one mailbox launch"},
    {"register_launch_us", &P::register_launch_us, false, 0, 1e6,
     "one launch through the registers"},
    {"host_us", &P::host_us, false, 0, 1e6, "host overhead for one call"},
    {"message_us", &P::message_us, false, 0, 1e6, "host work for each message of a burst"},
    {"compute_mbps", &P::compute_mbps, false, 0.001, 1e6,
     "MB/s at which the host works out what describes a burst"},
    {"handoff_us", &P::handoff_us, false, 0, 1e6, "passing a launch to a second thread"},
    {"copy_in_mbps", &P::copy_in_mbps, false, 0.001, 1e6, "MB/s into the GPU's memory"},
    {"copy_in_words_mbps", &P::copy_in_words_mbps, false, 0.001, 1e6,
     "the same, for the unaligned ends of a copy"},
    {"copy_out_mbps", &P::copy_out_mbps, false, 0.001, 1e6, "MB/s out of the GPU's memory"},
    {"copy_mbps", &P::copy_mbps, false, 0, 1e6,
     "MB/s of payload copied in and out, in place of those three; 0 keeps them"},
    {"lookups_outstanding", &P::lookups_outstanding, true, 4, 8,
     "a QPU that keeps more TMU reads outstanding is stopped"},
    {"runaway_clocks", &P::runaway_clocks, true, 1, 1e10, "a longer launch is stopped"},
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
