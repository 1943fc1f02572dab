#include "qpu/board/holdings.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

namespace aesbench::qpu {
namespace {

constexpr std::array fatal_signals = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT,
                                      SIGBUS,  SIGFPE,  SIGSEGV, SIGPIPE, SIGTERM,
                                      SIGXCPU, SIGXFSZ, SIGALRM, SIGUSR1, SIGUSR2};

std::atomic<Holdings*> current = nullptr;
pid_t owner = 0;
std::array<struct sigaction, NSIG> earlier_actions;

// A forked child has the table, but the memory is its parent's.
void surrender_current() {
  Holdings* holdings = current;
  if (holdings != nullptr && getpid() == owner) holdings->surrender();
}

// A destructor rather than atexit(), so that it also runs when a module is unloaded.
const struct AtExit {
  ~AtExit() { surrender_current(); }
} at_exit;

void on_signal(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  surrender_current();
  const struct sigaction& earlier = earlier_actions[number];
  if (earlier.sa_handler == SIG_DFL) {
    sigaction(number, &earlier, nullptr);
    raise(number);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, info, context);
  } else {
    earlier.sa_handler(number);
  }
  errno = saved_errno;
}

// A program that handles one of these means to carry on.
bool is_routine(int number) {
  return number == SIGALRM || number == SIGUSR1 || number == SIGUSR2 || number == SIGPIPE;
}

template <typename Done>
bool wait_until(Done done) {
  // Linux ends any mailbox call after 1 s.
  constexpr int patience_ms = 3000;
  for (int waited = 0; waited < patience_ms && !done(); ++waited) poll(nullptr, 0, 1);
  return done();
}

}  // namespace

Holdings::Busy::Busy(Holdings& holdings) : holdings_(holdings) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier_mask_);
  ++holdings_.busy_;
  if (!holdings_.surrendered_) return;
  --holdings_.busy_;
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
  throw DeviceError("a signal made the driver give the QPUs back; close every context and reopen");
}

Holdings::Busy::~Busy() {
  --holdings_.busy_;
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

Holdings::Holdings(System& system) : system_(system) {
  owner = getpid();
  current = this;
  for (const int number : fatal_signals) {
    struct sigaction& earlier = earlier_actions[number];
    sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler == SIG_IGN || (earlier.sa_handler != SIG_DFL && is_routine(number)))
      continue;
    struct sigaction ours = {};
    ours.sa_sigaction = on_signal;
    ours.sa_flags = SA_SIGINFO | (earlier.sa_flags & (SA_RESTART | SA_ONSTACK));
    sigfillset(&ours.sa_mask);
    sigaction(number, &ours, nullptr);
  }
}

Holdings::~Holdings() {
  sigset_t all, earlier_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier_mask);
  surrender_current();
  for (const int number : fatal_signals) {
    struct sigaction installed = {};
    sigaction(number, nullptr, &installed);
    if (installed.sa_sigaction == on_signal) sigaction(number, &earlier_actions[number], nullptr);
  }
  current = nullptr;
  pthread_sigmask(SIG_SETMASK, &earlier_mask, nullptr);
  for (const Allocation& allocation : allocations) {
    if (allocation.words != nullptr) system_.unmap(allocation.words, allocation.bytes);
  }
}

void Holdings::give_back(Allocation& allocation, bool keep_mapping) {
  if (allocation.words != nullptr) {
    for (std::size_t i = 0; i < allocation.bytes / 4; ++i) allocation.words[i] = 0;
    (system_.*(keep_mapping ? &System::abandon : &System::unmap))(allocation.words,
                                                                  allocation.bytes);
  }
  if (allocation.bus != 0 && !hung) ask(system_, Tag::unlock, {allocation.handle});
  if (allocation.handle != 0 && !hung) ask(system_, Tag::free, {allocation.handle});
  if (!keep_mapping) allocation = {};
}

void Holdings::surrender() {
  if (surrendered_.exchange(true)) {
    wait_until([&] { return settled_.load(); });
    return;
  }
  if (!wait_until([&] { return busy_ == 0; })) hung = true;
  for (Allocation& allocation : allocations) give_back(allocation, true);
  if (qpus_enabled && !hung) ask(system_, Tag::enable_qpus, {0});
  settled_ = true;
}

}  // namespace aesbench::qpu
