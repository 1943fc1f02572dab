// Bursts in flight, on a device that completes them on another thread.
#include <gmock/gmock.h>

#include <condition_variable>
#include <deque>
#include <thread>

#include "api/openssl_context.hpp"
#include "conformance/conformance.hpp"
#include "measure/sweep_fixture.hpp"
#include "pass/feed.hpp"
#include "system/noticeboard.hpp"

namespace aesbench {
namespace {

using testing::HasSubstr;

// Its thread does a burst only once it is waited for, which is as late as the contract allows.
class LateDevice final : public BurstContext {
 public:
  LateDevice(std::unique_ptr<BurstContext> real, std::string fault, FakeClock& clock,
             std::size_t& most_in_flight)
      : real_(std::move(real)),
        fault_(std::move(fault)),
        clock_(clock),
        most_in_flight_(most_in_flight) {}
  ~LateDevice() override { EXPECT_EQ(due_.size(), 0U) << "bursts were left in flight"; }

  // A burst is done 1 ms after it was submitted, however many others are in flight.
  void submit(const Burst& burst) override {
    due_.push_back(clock_.now + 1e-3);
    most_in_flight_ = std::max(most_in_flight_, due_.size());
    const std::lock_guard lock(mutex_);
    queue_.push_back(burst);
  }

  void wait() override {
    clock_.now = std::max(clock_.now, due_.front());
    due_.pop_front();
    // With this fault, all is in order by the end of a pass.
    const bool lags = fault_ == "returns early" && !due_.empty();
    std::unique_lock lock(mutex_);
    may_leave_ = due_.size() + (lags ? 1 : 0);
    changed_.notify_all();
    changed_.wait(lock, [&] { return queue_.size() <= may_leave_; });
    may_leave_ = SIZE_MAX;
  }

 private:
  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return queue_.size() > may_leave_; })) {
      const bool takes_newest = fault_ == "newest first";
      const Burst burst = takes_newest ? queue_.back() : queue_.front();
      takes_newest ? queue_.pop_back() : queue_.pop_front();
      real_->run(burst);
      if (fault_ == "wrong when full" && queue_.size() >= 3) burst.messages[0].message.out[0] ^= 1;
      if (fault_ == "rejects when full" && queue_.size() >= 3) burst.authentic[0] = 0;
      changed_.notify_all();
    }
  }

  std::unique_ptr<BurstContext> real_;
  std::string fault_;
  FakeClock& clock_;
  std::size_t& most_in_flight_;
  std::deque<double> due_;  // of each burst that has not been waited for
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Burst> queue_;
  std::size_t may_leave_ = SIZE_MAX;  // in the queue
  std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

class LateBackend final : public Backend {
 public:
  explicit LateBackend(FakeClock& clock)
      : Backend({.name = "late",
                 .summary = "",
                 .kernels = {{"k", "", {Mode::ctr, Mode::gcm}, {128}}},
                 .settings = {Setting::text("fault", "", "")},
                 .capabilities = {.overlaps = true}}),
        clock_(clock) {}

  Device probe(const std::string&, const Settings&) const override { return {"late"}; }
  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    std::vector<std::unique_ptr<Context>> contexts;
    contexts.reserve(keys.size());
    for (const Bytes key : keys)
      contexts.push_back(openssl_context(request.cipher, request.direction, key));
    return std::make_unique<LateDevice>(one_by_one(std::move(contexts), request.cipher),
                                        request.settings.text("fault"), clock_,
                                        most_in_flight[request.demand.depth]);
  }

  mutable std::map<std::size_t, std::size_t> most_in_flight;  // by the depth that it was told

 private:
  FakeClock& clock_;
};

struct Depth : Sweep {
  Depth() {
    auto backend = std::make_unique<LateBackend>(clock);
    late = backend.get();
    backends.push_back(std::move(backend));
    measure = {.repetitions = 2, .min_seconds = 1e-3};
  }

  const LateBackend* late;
};

TEST_F(Depth, KeepsThatManyBurstsInFlightAndTimesEachFromItsSubmission) {
  const auto rows = run({.backends = {"late"},
                         .workloads = {"64"},
                         .bursts = {"2"},
                         .messages = {"64"},
                         .depths = {"1,4,8"}});
  ASSERT_EQ(rows.size(), 3U);
  for (const ResultRow& row : rows) {
    ASSERT_EQ(row["status"], "ok") << row["note"];
    const double depth = row.number("depth").value_or(0);
    EXPECT_EQ(late->most_in_flight.at(static_cast<std::size_t>(depth)), depth);
    EXPECT_NEAR(row.number("seconds").value_or(0), 32 / depth * 1e-3, 1e-9);
    EXPECT_NEAR(row.number("latency_p50_seconds").value_or(0), 1e-3, 1e-9);
  }
}

TEST_F(Depth, GivesEveryDepthAndTheCpuOnePassOfEightFullQueues) {
  const Plan planned(
      backends, {.backends = {"late,cpu"}, .sizes = {"64K"}, .bursts = {"1,3"}, .depths = {"2,16"}},
      1 << 30);
  std::vector<std::string> cases;
  cases.reserve(planned.cases.size());
  for (const Case& what : planned.cases) {
    cases.push_back(what.target().backend_name() + " " + std::to_string(what.series->depth) + " " +
                    std::to_string(what.load->messages));
  }
  EXPECT_THAT(cases, testing::ElementsAre("late 2 128", "late 16 128", "cpu 1 128", "late 2 384",
                                          "late 16 384", "cpu 1 384"));
}

TEST(Feed, GivesSignsOfLifeDuringALongPass) {
  struct Watched : BurstContext {
    void submit(const Burst&) override { signs += board.showed_life.exchange(false) ? 1 : 0; }
    Noticeboard board;
    int signs = 0;
  };
  Pass pass({.cipher = {}, .messages = std::vector<MessageShape>(170, {16})}, portable_reference);
  for (const std::size_t depth : {1, 4}) {
    Feed feed(std::make_unique<Watched>(), depth);
    auto& watched = dynamic_cast<Watched&>(feed.context());
    noticeboard = &watched.board;
    feed.run(pass, 1);
    noticeboard = nullptr;
    EXPECT_EQ(watched.signs, 10) << depth;
  }
}

TEST_F(Depth, LeavesAPlainSizeAloneIfNothingOverlaps) {
  const Plan planned(backends, {.backends = {"cpu"}, .sizes = {"64M"}, .depths = {"16"}}, 1 << 30);
  EXPECT_TRUE(planned.loads.at(0).is_plain());
  EXPECT_TRUE(planned.depth_has_no_effect);
}

TEST_F(Depth, SaysIfAPassCannotFillTheQueue) {
  const auto rows =
      run({.backends = {"late"}, .workloads = {"64"}, .messages = {"96"}, .depths = {"3,4"}});
  EXPECT_THAT(rows.at(0)["note"], testing::Not(HasSubstr("in flight")));
  EXPECT_THAT(rows.at(1)["note"], HasSubstr("only 3 bursts to keep in flight"));
}

TEST_F(Depth, FindsFaultsThatShowOnlyWithBurstsInFlight) {
  for (const std::string fault :
       {"none", "returns early", "newest first", "wrong when full", "rejects when full"}) {
    const auto rows = run({.backends = {"late"},
                           .workloads = {"64"},
                           .bursts = {"2"},
                           .messages = {"32"},
                           .directions = {"decrypt"},
                           .settings = {"late.fault=" + fault},
                           .depths = {"1,4"}});
    EXPECT_EQ(rows.at(0)["status"], "ok") << fault;
    EXPECT_EQ(rows.at(1)["status"], fault == "none" ? "ok" : "failed") << fault;

    Tally tally;
    check_bursts(find_target(backends, "late", {"late.fault=" + fault}), {Mode::gcm, 128},
                 Direction::decrypt, 1, tally);
    EXPECT_EQ(tally.failures.empty(), fault == "none") << fault;
  }
}

}  // namespace
}  // namespace aesbench
