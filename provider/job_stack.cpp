#include "job_stack.hpp"

#include <ucontext.h>

#include <exception>
#include <memory>
#include <utility>

namespace aesbench::provider {
namespace {

struct LargeStack {
  static constexpr std::size_t bytes = 1 << 20;

  std::unique_ptr<char[]> memory = std::make_unique_for_overwrite<char[]>(bytes);
  const std::function<void()>* work = nullptr;  // while it is in use
  std::exception_ptr failure;
};

LargeStack& this_threads_stack() {
  thread_local LargeStack stack;
  return stack;
}

// No exception may leave the stack's first function.
void run_work() {
  LargeStack& stack = this_threads_stack();
  try {
    (*stack.work)();
  } catch (...) {
    stack.failure = std::current_exception();
  }
}

}  // namespace

void run_on_large_stack(const std::function<void()>& work) {
  LargeStack& stack = this_threads_stack();
  if (stack.work != nullptr) return work();  // a plug-in has called back, so we are there already

  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack.memory.get();
  callee.uc_stack.ss_size = LargeStack::bytes;
  callee.uc_link = &caller;
  makecontext(&callee, run_work, 0);

  // If this job paused, the thread's next one would find the stack taken.
  ASYNC_block_pause();
  stack.work = &work;
  swapcontext(&caller, &callee);
  stack.work = nullptr;
  ASYNC_unblock_pause();
  if (stack.failure) std::rethrow_exception(std::exchange(stack.failure, nullptr));
}

}  // namespace aesbench::provider
