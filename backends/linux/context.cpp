#include "linux/context.hpp"

#include <deque>

#include "linux/channels.hpp"
#include "linux/interrupts.hpp"
#include "linux/worker.hpp"

namespace aesbench::linux {
namespace {

// A request blocks its thread until the driver is done. So each burst in flight has a thread, but
// at depth 1 the caller does the work.
class KernelContext final : public BurstContext {
 public:
  KernelContext(const Route& route, const Request& request, std::span<const Bytes> keys)
      : is_engine_(route.driver.is_engine),
        cipher_(request.cipher),
        channels_(route, request, keys),
        workers_(request.demand.depth > 1 ? request.demand.depth : 0) {}

  KernelContext(const KernelContext&) = delete;
  KernelContext& operator=(const KernelContext&) = delete;
  ~KernelContext() override { abandon_the_rest(); }

  void submit(const Burst& burst) override {
    try {
      channels_.prepare(burst);
    } catch (...) {
      abandon_the_rest();
      throw;
    }
    messages_ += burst.messages.size();
    if (workers_.empty()) return channels_.run(0, burst);
    // Each pass then gives the same bursts to the same lanes, which its warm-up has made ready.
    if (in_flight_.empty()) next_lane_ = 0;
    const std::size_t lane = next_lane_;
    next_lane_ = (lane + 1) % workers_.size();
    in_flight_.push_back(workers_[lane].start([this, lane, burst] { channels_.run(lane, burst); }));
  }

  void wait() override {
    if (workers_.empty()) return;
    std::future<void> oldest = std::move(in_flight_.front());
    in_flight_.pop_front();
    try {
      oldest.get();
    } catch (...) {
      abandon_the_rest();
      throw;
    }
  }

  bool is_ready() override {
    return workers_.empty() ||
           in_flight_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  Cost observe(const std::function<void()>& pass) override {
    if (!is_engine_) return BurstContext::observe(pass);
    if (!engines_lines_) engines_lines_ = find_engines_lines();
    const InterruptLines before = interrupts_now();
    messages_ = 0;
    pass();
    if (before.empty())
      return {.note =
                  "/proc/interrupts is hidden, so aesbench cannot tell whether the engine did the "
                  "work"};
    double count = 0;
    for (const auto& [number, line] : rise(before, interrupts_now())) {
      if (engines_lines_->contains(number)) count += static_cast<double>(line.count);
    }
    Cost cost{.counters = {{"interrupts", count}}};
    // With several requests in flight, one interrupt may answer many.
    const bool too_few = workers_.empty() && count < 0.9 * static_cast<double>(messages_);
    if (count == 0) {
      cost.note =
          "the engine raised no interrupt, so either its driver polls, or it did this work on the "
          "CPU";
    } else if (too_few) {
      cost.note =
          "the engine raised fewer interrupts than it got messages, so the CPU probably did some";
    }
    return cost;
  }

 private:
  void abandon_the_rest() {
    for (; !in_flight_.empty(); in_flight_.pop_front()) in_flight_.front().wait();
  }

  // The trial's messages are too long for any driver to keep from its engine. It takes many keys,
  // since a driver may give each to another of the engine's queues.
  std::set<int> find_engines_lines() {
    const std::size_t requests = std::clamp<std::size_t>(channels_.key_count(), 32, 256);
    const std::vector<std::uint8_t> zeros(16 << 10);
    std::vector<std::uint8_t> output(zeros.size());
    Block tag{};
    const Message message{
        Bytes(zeros).first(cipher_.iv_bytes()),       {}, zeros.data(), output.data(), zeros.size(),
        std::span(tag).first(cipher_.info().tag.most)};
    std::vector<KeyedMessage> messages(requests, {message});
    for (std::size_t i = 0; i < requests; ++i) messages[i].key = i % channels_.key_count();
    std::vector<std::uint8_t> verdicts(requests);
    return find_answering_lines([&] { channels_.run(0, {messages, verdicts}); }, requests);
  }

  bool is_engine_;
  Cipher cipher_;
  Channels channels_;
  std::vector<Worker> workers_;
  std::size_t next_lane_ = 0;
  std::size_t messages_ = 0;  // since observe() began
  std::deque<std::future<void>> in_flight_;
  std::optional<std::set<int>> engines_lines_;
};

}  // namespace

std::unique_ptr<BurstContext> open_context(const Route& route, const Request& request,
                                           std::span<const Bytes> keys) {
  return std::make_unique<KernelContext>(route, request, keys);
}

}  // namespace aesbench::linux
