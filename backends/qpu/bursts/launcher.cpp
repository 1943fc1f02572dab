#include "qpu/bursts/launcher.hpp"

#include <stdexcept>

namespace aesbench::qpu {

BusAddress StagingSlot::take(std::size_t bytes) {
  bytes = round_up(bytes, alignment);
  if (bytes > left_) throw std::logic_error("a QPU chunk has outgrown its slot");
  left_ -= bytes;
  return std::exchange(next_, next_ + bytes);
}

BusAddress StagingSlot::upload(Bytes bytes, std::size_t margin) {
  const BusAddress address = take(bytes.size() + margin);
  gpu_.note_host_work({.computed_bytes = bytes.size()});
  gpu_.write(address, bytes);
  return address;
}

Launch StagingSlot::launch_of(BurstPrograms::Entry entry, std::vector<Words> uniforms) {
  std::erase_if(uniforms, [](const Words& words) { return words.empty(); });
  const auto jobs = static_cast<std::uint32_t>(uniforms.size());
  Launch launch;
  for (std::uint32_t job = 0; job < jobs; ++job) {
    uniforms[job].insert(uniforms[job].end(), {job, jobs});
    launch.push_back({upload(bytes_of(uniforms[job])),
                      code_ + static_cast<BusAddress>(programs_.offsets[entry])});
  }
  return launch;
}

Launcher::Launcher(Gpu& gpu, Variant variant, unsigned qpus)
    : gpu_(gpu),
      programs_(burst_programs(variant)),
      qpus_(qpus),
      code_(gpu.allocate(code_bytes())) {
  gpu_.write(code_, bytes_of(programs_.code));
}

void Launcher::reserve(std::size_t bytes) {
  if (bytes <= staging_bytes_) return;
  if (std::exchange(staging_bytes_, 0) != 0) gpu_.release(staging_);
  staging_ = gpu_.allocate(bytes);
  staging_bytes_ = bytes;
}

void Launcher::run(std::size_t chunks, std::size_t slot_bytes, const Stage& stage) {
  if (chunks == 0) return;
  // With room for the uniforms of small launches, and for their alignment and prefetching.
  constexpr std::size_t page_bytes = 4096;
  slot_bytes = round_up(slot_bytes, page_bytes) + 2 * page_bytes;
  reserve(slot_bytes * std::min<std::size_t>(chunks, 2));
  const auto stage_in_turn = [&](std::size_t chunk) {
    StagingSlot slot(gpu_, code_, programs_, staging_ + chunk % 2 * slot_bytes, slot_bytes);
    return stage(chunk, slot);
  };

  StagedChunk finished, running = stage_in_turn(0), next;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    for (const Launch& launch : running.launches) {
      const bool empties = chunk > 0 && &launch == &running.launches.front();
      const bool fills = chunk + 1 < chunks && &launch == &running.launches.back();
      const std::function<void()> meanwhile = [&] {
        if (empties) finished.copy_out();
        if (fills) next = stage_in_turn(chunk + 1);
      };
      gpu_.launch(launch, empties || fills ? meanwhile : nullptr);
    }
    finished = std::exchange(running, std::exchange(next, {}));
  }
  finished.copy_out();
}

}  // namespace aesbench::qpu
