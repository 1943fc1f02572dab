#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace aesbench::linux {

// A thread that does one job at a time, and sleeps in between.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    give({});
    thread_.join();
  }

  // The last job must have ended.
  std::future<void> start(std::function<void()> job) {
    std::packaged_task<void()> task(std::move(job));
    std::future<void> done = task.get_future();
    give(std::move(task));
    return done;
  }

 private:
  using Task = std::packaged_task<void()>;

  void give(Task task) {
    const std::scoped_lock lock(mutex_);
    next_ = std::move(task);
    has_next_.notify_one();
  }

  Task take() {
    std::unique_lock lock(mutex_);
    has_next_.wait(lock, [&] { return next_.has_value(); });
    return *std::exchange(next_, std::nullopt);
  }

  void serve() {
    for (Task task = take(); task.valid(); task = take()) task();
  }

  std::mutex mutex_;
  std::condition_variable has_next_;
  std::optional<Task> next_;  // an empty task ends the thread
  std::thread thread_{&Worker::serve, this};
};

}  // namespace aesbench::linux
