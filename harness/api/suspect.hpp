#pragma once

#include <atomic>
#include <string>
#include <utility>

namespace aesbench {

// While one lives, the command blames a crash on what it names.
class Suspect {
 public:
  explicit Suspect(std::string name)
      : name_(std::move(name)), outer_(current_.exchange(name_.c_str())) {}
  Suspect(const Suspect&) = delete;
  Suspect& operator=(const Suspect&) = delete;
  ~Suspect() { current_ = outer_; }

  // Null if there is none. It is safe in a signal handler.
  static const char* current() { return current_; }

 private:
  static inline std::atomic<const char*> current_ = nullptr;

  std::string name_;
  const char* outer_;
};

}  // namespace aesbench
