#include "openssl/jobs.hpp"

#include <openssl/async.h>
#include <poll.h>

#include <exception>

#include "common/cpu_backend.hpp"
#include "common/key_copies.hpp"
#include "common/loaded_library.hpp"
#include "openssl/contexts.hpp"

namespace aesbench::openssl {
namespace {

// A provider sees only the jobs of the libcrypto that it was linked with, which need not be the
// one that openssl.library names. A module that names none gets this program's.
struct JobCalls {
  explicit JobCalls(const std::string& module) {
    if (!common::LoadedLibrary::at("openssl", module, common::LoadedLibrary::Isolation::none)
             .has("ASYNC_start_job")) {
      return;
    }
    start = common::load_function<decltype(start)>(module, "ASYNC_start_job");
    new_waiter = common::load_function<decltype(new_waiter)>(module, "ASYNC_WAIT_CTX_new");
    free_waiter = common::load_function<decltype(free_waiter)>(module, "ASYNC_WAIT_CTX_free");
    descriptors =
        common::load_function<decltype(descriptors)>(module, "ASYNC_WAIT_CTX_get_all_fds");
  }

  decltype(&ASYNC_start_job) start = ASYNC_start_job;
  decltype(&ASYNC_WAIT_CTX_new) new_waiter = ASYNC_WAIT_CTX_new;
  decltype(&ASYNC_WAIT_CTX_free) free_waiter = ASYNC_WAIT_CTX_free;
  decltype(&ASYNC_WAIT_CTX_get_all_fds) descriptors = ASYNC_WAIT_CTX_get_all_fds;
};

// A context holds one message's state, so a key needs one for each of its messages in flight.
// The first is opened at once, and the others when they are first needed, which is in the warm-up.
class ContextPool {
 public:
  ContextPool(const LoadedProvider& provider, Request request, std::span<const Bytes> keys)
      : provider_(provider), request_(std::move(request)), idle_(keys.size()), keys_(keys) {
    provider.library.clear_errors();  // so that a failure gives its own cause
    for (std::size_t key = 0; key < keys.size(); ++key) idle_[key].push_back(open(keys[key]));
  }

  // Returns false for a wrong tag.
  bool run(const KeyedMessage& keyed) {
    const auto& [message, key] = keyed;
    std::unique_ptr<Context> context = take(key);
    bool authentic = true;
    if (request_.cipher.streams()) {
      context->start(iv_block(message));
      context->process(message.in, message.out, message.bytes);
    } else {
      authentic = context->process_whole(message);
    }
    idle_[key].push_back(std::move(context));
    return authentic;
  }

 private:
  std::unique_ptr<Context> open(Bytes key) const {
    return open_context(provider_.library, provider_.algorithms.at(to_string(request_.cipher)),
                        request_, key);
  }

  std::unique_ptr<Context> take(std::size_t key) {
    if (idle_[key].empty()) return open(keys_[key]);
    std::unique_ptr<Context> context = std::move(idle_[key].back());
    idle_[key].pop_back();
    return context;
  }

  const LoadedProvider& provider_;
  Request request_;
  std::vector<std::vector<std::unique_ptr<Context>>> idle_;  // by key
  common::KeyCopies keys_;
};

// Runs one burst at a time, a message after the other.
class Job {
 public:
  Job(const JobCalls& calls, ContextPool& contexts, std::size_t prefetch_bytes)
      : calls_(calls),
        contexts_(&contexts),
        prefetch_bytes_(prefetch_bytes),
        waiter_(calls.new_waiter(), calls.free_waiter) {
    if (!waiter_) throw std::bad_alloc();
  }

  void begin(const Burst& burst) {
    burst_ = burst;
    failure_ = nullptr;
    pauses_ = 0;
    go_on();
  }

  // Until the provider pauses it again, or it ends.
  void go_on() {
    Job* self = this;
    int ignored = 0;
    const int state = calls_.start(&paused_, waiter_.get(), &ignored, run,
                                   static_cast<void*>(&self), sizeof(Job*));
    if (state == ASYNC_PAUSE) {
      ++pauses_;
    } else if (state != ASYNC_FINISH) {
      failure_ = std::make_exception_ptr(DeviceError("OpenSSL could not run an asynchronous job"));
    }
  }

  bool is_paused() const { return paused_ != nullptr; }

  // One of them becomes readable when the job can go on. A provider need not give any.
  const std::vector<int>& descriptors() {
    std::size_t count = 0;
    calls_.descriptors(waiter_.get(), nullptr, &count);
    descriptors_.resize(count);
    calls_.descriptors(waiter_.get(), descriptors_.data(), &count);
    return descriptors_;
  }

  // After it has ended.
  const std::exception_ptr& failure() const { return failure_; }
  void tell_cost() const {
    if (burst_.cost != nullptr) burst_.cost->counters.push_back({"pauses", pauses_});
  }

 private:
  // It runs on the job's own stack, which no exception may leave.
  static int run(void* argument) {
    Job& job = **static_cast<Job**>(argument);
    try {
      for (std::size_t i = 0; i < job.burst_.messages.size(); ++i) {
        prefetch_next(job.burst_, i, job.prefetch_bytes_);
        give_verdict(job.burst_, i, job.contexts_->run(job.burst_.messages[i]));
      }
    } catch (...) {
      job.failure_ = std::current_exception();
    }
    return 1;
  }

  const JobCalls& calls_;
  ContextPool* contexts_;
  std::size_t prefetch_bytes_;
  std::unique_ptr<ASYNC_WAIT_CTX, decltype(&ASYNC_WAIT_CTX_free)> waiter_;
  ASYNC_JOB* paused_ = nullptr;
  Burst burst_;
  std::exception_ptr failure_;
  double pauses_ = 0;
  std::vector<int> descriptors_;
};

class BurstsAsJobs final : public BurstContext {
 public:
  BurstsAsJobs(const LoadedProvider& provider, const Request& request, std::span<const Bytes> keys)
      : contexts_(provider, request, keys) {
    const auto& calls = common::load_once<JobCalls>(provider.module);
    jobs_.reserve(request.demand.depth);
    while (jobs_.size() < request.demand.depth) {
      jobs_.emplace_back(calls, contexts_, common::prefetch_bytes(request));
    }
  }
  BurstsAsJobs(const BurstsAsJobs&) = delete;
  BurstsAsJobs& operator=(const BurstsAsJobs&) = delete;
  ~BurstsAsJobs() override { finish_all(); }

  void submit(const Burst& burst) override { jobs_[submitted_++ % jobs_.size()].begin(burst); }

  void wait() override {
    const Job& oldest = jobs_[waited_for_++ % jobs_.size()];
    while (oldest.is_paused()) resume_the_ready();
    if (oldest.failure()) {
      finish_all();
      std::rethrow_exception(oldest.failure());
    }
    oldest.tell_cost();
  }

  bool is_ready() override {
    const Job& oldest = jobs_[waited_for_ % jobs_.size()];
    if (oldest.is_paused()) resume_the_ready(/*may_sleep=*/false);
    return !oldest.is_paused();
  }

 private:
  // A paused job cannot be dropped, since the device may still write to its buffers.
  void finish_all() {
    while (std::ranges::any_of(jobs_, &Job::is_paused)) resume_the_ready();
    waited_for_ = submitted_;
  }

  // It sleeps if each paused job has a descriptor. Otherwise it polls, which costs CPU time.
  void resume_the_ready(bool may_sleep = true) {
    watched_.clear();
    owners_.clear();
    ready_.clear();
    for (Job& job : jobs_) {
      if (!job.is_paused()) continue;
      const std::vector<int>& descriptors = job.descriptors();
      if (descriptors.empty()) ready_.push_back(&job);
      for (const int descriptor : descriptors) {
        watched_.push_back({descriptor, POLLIN, 0});
        owners_.push_back(&job);
      }
    }
    const int timeout = may_sleep && ready_.empty() ? -1 : 0;
    // After a signal, the caller comes back for another try.
    if (!watched_.empty() && poll(watched_.data(), watched_.size(), timeout) > 0) {
      for (std::size_t i = 0; i < watched_.size(); ++i) {
        const bool is_listed = !ready_.empty() && ready_.back() == owners_[i];
        if (watched_[i].revents != 0 && !is_listed) ready_.push_back(owners_[i]);
      }
    }
    for (Job* job : ready_) job->go_on();
  }

  ContextPool contexts_;
  std::vector<Job> jobs_;  // a ring
  std::size_t submitted_ = 0;
  std::size_t waited_for_ = 0;
  // Kept from one call to the next only for their memory.
  std::vector<pollfd> watched_;
  std::vector<Job*> owners_;
  std::vector<Job*> ready_;
};

}  // namespace

std::unique_ptr<BurstContext> bursts_as_jobs(const LoadedProvider& provider, const Request& request,
                                             std::span<const Bytes> keys) {
  return std::make_unique<BurstsAsJobs>(provider, request, keys);
}

}  // namespace aesbench::openssl
