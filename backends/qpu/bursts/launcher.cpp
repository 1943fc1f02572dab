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

Launcher::Launcher(Gpu& gpu, Variant variant, unsigned qpus, bool overlaps)
    : gpu_(gpu),
      programs_(burst_programs(variant)),
      qpus_(qpus),
      overlaps_(overlaps),
      code_(gpu.allocate(bytes_of(programs_.code).size())),
      pipeline_(gpu) {
  gpu_.write(code_, bytes_of(programs_.code));
}

Running Launcher::start(std::size_t chunks, std::size_t slot_bytes, const Stage& stage,
                        Finish finish) {
  // With room for the uniforms of small launches, and for their alignment and prefetching.
  slot_bytes = round_up(slot_bytes, page_bytes) + 2 * page_bytes;
  const auto stage_in_slot = [&](std::size_t chunk, BusAddress start) {
    StagingSlot slot(gpu_, code_, programs_, start, slot_bytes);
    return stage(chunk, slot);
  };
  const bool goes_on = overlaps_ && finish == Finish::with_burst;
  return pipeline_.start(chunks, slot_bytes, stage_in_slot,
                         goes_on ? Thread::second : Thread::callers);
}

}  // namespace aesbench::qpu
