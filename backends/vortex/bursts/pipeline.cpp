#include "vortex/bursts/pipeline.hpp"

namespace aesbench::vortex {

// A call that throws leaves nothing in flight.
template <typename Steps>
void Pipeline::or_drop_all(Steps steps) {
  try {
    steps();
  } catch (...) {
    in_flight_.clear();
    throw;
  }
}

void Pipeline::submit(const Burst& burst) {
  const bool device_is_free = in_flight_.empty();
  if (device_is_free) clock_.restart();
  or_drop_all([&] {
    in_flight_.push_back({Job(setup_, keys_, burst), burst.cost, clock_.now()});
    if (device_is_free) start_the_oldest();
    prepare_the_next_in_line();
  });
}

bool Pipeline::is_ready() {
  or_drop_all([&] {
    prepare_the_next_in_line();
    if (!kernel_has_ended() || in_flight_.front().job.needs_no_other_launch()) return;
    collect_the_oldest();
    start_the_oldest();
  });
  return kernel_has_ended();
}

void Pipeline::wait() {
  or_drop_all([&] {
    prepare_the_next_in_line();
    collect_the_oldest();
    while (!in_flight_.front().job.needs_no_other_launch()) {
      start_the_oldest();
      collect_the_oldest();
    }
    const InFlight done = std::move(in_flight_.front());
    in_flight_.pop_front();
    // The device goes on before the caller does.
    if (!in_flight_.empty()) start_the_oldest();

    if (done.cost == nullptr) return;
    *done.cost = setup_.platform.cost_of(done.bill);
    done.cost->seconds = clock_.now() - done.submitted_at;
    done.cost->setup_seconds = setup_seconds_;
  });
}

void Pipeline::prepare(InFlight& burst) {
  if (burst.job.is_prepared()) return;
  burst.job.prepare();
  const std::size_t tasks = burst.job.launch().tasks();
  burst.bill.tasks += tasks;
  clock_.spend(static_cast<double>(tasks) * setup_.platform.task_seconds);
}

// The host has two buffers, however many bursts are in flight.
void Pipeline::prepare_the_next_in_line() {
  if (in_flight_.size() > 1) prepare(in_flight_[1]);
}

void Pipeline::start_the_oldest() {
  InFlight& oldest = in_flight_.front();
  prepare(oldest);
  Launch& launch = oldest.job.launch();
  copy(oldest, launch.input_bytes());
  clock_.spend(setup_.platform.launch_seconds);
  ++oldest.bill.launches;

  const Cycle before = oldest.bill.statistics.cycles;
  launch.run(oldest.bill.statistics);
  const auto cycles = static_cast<double>(oldest.bill.statistics.cycles - before);
  kernel_ends_at_ = clock_.now() + cycles / setup_.platform.clock_hz;
  clock_.expect(kernel_ends_at_);
}

void Pipeline::collect_the_oldest() {
  clock_.wait_until(kernel_ends_at_);
  InFlight& oldest = in_flight_.front();
  copy(oldest, oldest.job.collect());
}

void Pipeline::copy(InFlight& burst, std::size_t bytes) {
  burst.bill.copied_bytes += bytes;
  clock_.spend(setup_.platform.transfer_seconds(bytes));
}

}  // namespace aesbench::vortex
