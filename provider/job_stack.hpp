// An asynchronous job of OpenSSL has a stack of only 32 KiB, with no guard below it. Software GCM
// alone can take 29 KiB, and a GPU's driver or a plug-in may take any amount.
#pragma once

#include <openssl/async.h>

#include <functional>

namespace aesbench::provider {

void run_on_large_stack(const std::function<void()>& work);

// Runs `work` on this thread, but never on a job's own stack.
template <typename Work>
void run_off_job_stack(const Work& work) {
  if (ASYNC_get_current_job() == nullptr) return work();
  run_on_large_stack(std::cref(work));
}

}  // namespace aesbench::provider
