#include "cuda/kernel_timer.hpp"

#include <fmt/format.h>

#include <chrono>

namespace aesbench::cuda {
namespace {

// Payload bytes a second, with an upload and a download running at once.
double two_way_copy_rate(const Runtime& runtime) {
  constexpr std::size_t bytes = 32 << 20;
  constexpr int copies = 8;
  const Buffer host = runtime.pinned_memory(2 * bytes);
  const Buffer device = runtime.device_memory(2 * bytes);
  const auto up = runtime.stream(Waiting::spin);
  const auto down = runtime.stream(Waiting::spin);
  const auto copy = [&](int times) {
    for (int i = 0; i < times; ++i) {
      up->upload(device.get(), host.get(), bytes);
      down->download(host.get() + bytes, device.get() + bytes, bytes);
    }
    up->wait();
    down->wait();
  };
  copy(1);
  const auto began = std::chrono::steady_clock::now();
  copy(copies);
  return copies * double{bytes} /
         std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

}  // namespace

double KernelTimer::seconds(Stream& stream, const Launch& launch, const Argument& job,
                            std::span<std::uint8_t> output) {
  const std::size_t l2_bytes = runtime_.properties().l2_bytes;
  if (!cache_filler_) cache_filler_ = runtime_.cache_filler();
  stream.launch(launch, job);
  // The warm-up's output goes, so that what is checked comes from the timed launch.
  stream.clear(output.data(), output.size());
  stream.clear(cache_filler_.get(), l2_bytes);
  const double seconds = stream.timed_launch(launch, job);
  telemetry_ = runtime_.telemetry();
  return seconds;
}

void KernelTimer::describe(Cost& cost, std::size_t bytes) const {
  if (!telemetry_) return;
  if (runtime_.two_way_copy_rate == 0) runtime_.two_way_copy_rate = two_way_copy_rate(runtime_);
  const double clock_hz = telemetry_->clock_hz;
  const double multiprocessors = runtime_.properties().multiprocessors;
  const double sm_clocks = *cost.kernel_seconds * clock_hz * multiprocessors;
  const bool throttled = clock_hz < 0.75 * telemetry_->nominal_clock_hz;
  constexpr auto level = Counter::Kind::level;
  cost.clock_hz = clock_hz;
  cost.counters = {{"multiprocessors", multiprocessors, level},
                   {"bytes_per_sm_clock", static_cast<double>(bytes) / sm_clocks, level},
                   {"two_way_copy_bytes_per_second", runtime_.two_way_copy_rate, level}};
  cost.throttled = throttled ? 1 : 0;
  if (throttled) cost.note = fmt::format("throttled: the SM clock was {:.0f} MHz", clock_hz / 1e6);
}

}  // namespace aesbench::cuda
