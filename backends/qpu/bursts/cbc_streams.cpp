// CBC encryption, with a message in each of a job's 32 slots.
#include <algorithm>

#include "qpu/bursts/modes.hpp"
#include "qpu/kernels/burst_programs.hpp"

namespace aesbench::qpu {
namespace {

// One stretch of each of some messages, the longest first.
class Stretches {
 public:
  Stretches(Launcher& launcher, const KeyTable& keys, Messages messages, std::size_t done)
      : launcher_(launcher), keys_(keys), messages_(messages), done_(done) {}

  Running start(Finish finish) const {
    const std::size_t in_a_chunk = launcher_.qpus() * streams_in_a_job;
    const std::size_t jobs = divide_up(std::min(messages_.size(), in_a_chunk), streams_in_a_job);
    const std::size_t job_bytes = 2 * streams_in_a_job * pitch_of(messages_) +
                                  Unit::in_a_pass * (keys_.schedule_bytes() + Unit::bytes);
    const auto stage_chunk = [&](std::size_t chunk, StagingSlot& slot) {
      return stage(part_of(messages_, chunk * in_a_chunk, in_a_chunk), slot);
    };
    return launcher_.start(divide_up(messages_.size(), in_a_chunk), jobs * job_bytes, stage_chunk,
                           finish);
  }

 private:
  static Messages part_of(Messages all, std::size_t first, std::size_t most) {
    return all.subspan(first, std::min(most, all.size() - first));
  }

  std::size_t bytes_of_stretch(const KeyedMessage* keyed) const {
    return std::min(keyed->message.bytes - done_, stretch_bytes);
  }

  // With the IV.
  std::size_t pitch_of(Messages streams) const {
    return block_bytes + bytes_of_stretch(streams.front());
  }

  // Stream i is bit i of every byte, so it takes that bit from its own schedule.
  BusAddress key_of_unit(Messages streams, StagingSlot& slot) const {
    const std::uint32_t first = streams.front()->key;
    if (std::ranges::all_of(streams, [&](auto* keyed) { return keyed->key == first; })) {
      return keys_.schedule(first);
    }
    KeyWords blend(keys_.schedule_bytes() / 4);
    for (std::size_t i = 0; i < streams.size(); ++i) {
      const std::span own = keys_.host_schedule(streams[i]->key);
      for (std::size_t at = 0; at < blend.size(); ++at) blend[at] |= own[at] & 0x01010101U << i;
    }
    launcher_.gpu().note_host_work(
        {.computed_bytes = (streams.size() - 1) * keys_.schedule_bytes()});
    return slot.upload(bytes_of(blend));
  }

  Words stage_job(Messages streams, StagingSlot& slot, std::vector<Output>& results) const {
    const std::size_t pitch = pitch_of(streams);
    const BusAddress ivs = slot.take(streams_in_a_job * pitch);
    const BusAddress output = slot.take(streams_in_a_job * pitch);
    for (std::size_t i = 0; i < streams.size(); ++i) {
      const Message& message = streams[i]->message;
      const std::size_t bytes = bytes_of_stretch(streams[i]);
      const auto offset = static_cast<BusAddress>(i * pitch);
      const Bytes iv =
          done_ == 0 ? message.iv : Bytes(message.out + done_ - block_bytes, block_bytes);
      launcher_.gpu().write(ivs + offset, iv);
      launcher_.gpu().write(ivs + offset + block_bytes, {message.in + done_, bytes});
      results.push_back({output + offset, {message.out + done_, bytes}});
    }
    std::array<Unit, Unit::in_a_pass> units;
    for (std::size_t quad = 0; quad < units.size(); ++quad) {
      const std::size_t first = quad * Unit::blocks;
      units[quad].key = first < streams.size()
                            ? key_of_unit(part_of(streams, first, Unit::blocks), slot)
                            : units[0].key;
    }
    return UnitUniforms{.passes = static_cast<std::uint32_t>(pitch / block_bytes - 1),
                        .input = ivs + BusAddress{block_bytes},
                        .output = output,
                        .units = slot.upload(bytes_of(units)),
                        .pitch = static_cast<std::uint32_t>(pitch)}
        .words();
  }

  StagedChunk stage(Messages streams, StagingSlot& slot) const {
    std::vector<Output> results;
    std::vector<Words> uniforms;
    for (std::size_t first = 0; first < streams.size(); first += streams_in_a_job) {
      uniforms.push_back(stage_job(part_of(streams, first, streams_in_a_job), slot, results));
    }
    return {{slot.launch_of(BurstPrograms::units, std::move(uniforms))},
            copying_out(launcher_.gpu(), std::move(results))};
  }

  Launcher& launcher_;
  const KeyTable& keys_;
  Messages messages_;
  std::size_t done_;
};

}  // namespace

// A job goes as far as its longest stream, so those of like length go together.
Running start_cbc_encryption(Launcher& launcher, const KeyTable& keys, Messages messages) {
  std::vector<const KeyedMessage*> going(messages.begin(), messages.end());
  std::ranges::stable_sort(going, std::greater{}, [](auto* keyed) { return keyed->message.bytes; });
  for (std::size_t done = 0;;) {
    const Stretches stretches(launcher, keys, going, done);
    done += stretch_bytes;
    if (going.front()->message.bytes <= done) return stretches.start(Finish::with_burst);
    stretches.start(Finish::at_once).finish();
    while (going.back()->message.bytes <= done) going.pop_back();
  }
}

}  // namespace aesbench::qpu
