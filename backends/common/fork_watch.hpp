// A GPU's driver does not survive fork(): its threads and mappings stay with the parent, and a call
// in the child may wait for ever.
#pragma once

#include <fmt/format.h>
#include <pthread.h>

#include "aesbench/error.hpp"

namespace aesbench::common {

class ForkWatch {
 public:
  // Whether this process was forked from the one that made the watch.
  bool in_a_child() const { return forks() != forks_at_start_; }

  // Throws Unavailable if so.
  void refuse_a_child(const char* backend) const {
    if (!in_a_child()) return;
    throw Unavailable(fmt::format(
        "this process was forked after its parent had used `{}`, whose driver does not survive "
        "a fork. Use the backend only after forking. With our OpenSSL provider, set min_bytes so "
        "that the parent's short calls stay on the CPU",
        backend));
  }

 private:
  // Counted, since getpid() would put a system call inside the timer.
  static unsigned forks() {
    static unsigned count = 0;
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { ++count; });
    return count;
  }

  unsigned forks_at_start_ = forks();
};

}  // namespace aesbench::common
