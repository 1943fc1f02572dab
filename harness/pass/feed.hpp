// Hands a pass's bursts to a backend. The measuring loop, the extrapolator and `verify` all go
// through this.
#pragma once

#include <functional>
#include <memory>

#include "aesbench/target.hpp"
#include "measure/clock.hpp"
#include "pass/pass.hpp"

namespace aesbench {

// Each pass begins and ends with nothing in flight. Every method may throw.
class Feed {
 public:
  using TakeCost = std::function<void(const Cost&)>;

  // With `rekeys`, the context has one key, and each message expands its own.
  explicit Feed(std::unique_ptr<BurstContext> context, std::size_t depth = 1, bool rekeys = false)
      : context_(std::move(context)), depth_(depth), rekeys_(rekeys) {}

  // Readies the pass. One run of it then gives the expected output.
  void prepare(Pass& pass);

  // The timed loop.
  void run(Pass& pass, std::uint64_t passes);

  // Runs it once, and appends each burst's time from submission to completion.
  void time_bursts(Pass& pass, const Clock& clock, std::vector<double>& seconds);

  // Prepares it and runs it once, and checks each burst as soon as its wait returns. With
  // `take_cost`, it asks what each one cost. A model's `seconds` are then from the burst's
  // submission to its completion.
  void run_and_check(Pass& pass, const TakeCost& take_cost = {});

  // For a caller that forms its own bursts from the pass. The context's wait() follows.
  void submit(const Pass& pass, const Burst& burst);

  std::size_t depth() const { return depth_; }
  BurstContext& context() const { return *context_; }
  // A model's, where bursts overlap. Otherwise each burst's cost tells its time.
  ModelClock* overlapping_clock() const { return depth_ > 1 ? context_->model_clock() : nullptr; }
  Allocate allocator() const;

 private:
  template <typename Begin, typename End>
  void run_bursts(Pass& pass, std::uint64_t passes, Begin begin, End end);
  void submit_with_new_keys(const Pass& pass, const Burst& burst);
  bool chains(const Pass& pass) const;

  std::unique_ptr<BurstContext> context_;
  std::size_t depth_;
  bool rekeys_;
  bool continues_ = false;
  KeyedMessage under_new_key_;
};

}  // namespace aesbench
