#include "qpu/board/holdings.hpp"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

namespace aesbench::qpu {
namespace {

// Those that end a process by default. A program that handles a routine one means to carry on.
struct FatalSignal {
  int number;
  bool routine = false;
};
constexpr FatalSignal fatal_signals[] = {
    {SIGHUP},        {SIGINT},        {SIGQUIT},         {SIGILL},        {SIGABRT},
    {SIGBUS},        {SIGFPE},        {SIGSEGV},         {SIGTERM},       {SIGXCPU},
    {SIGXFSZ},       {SIGPIPE, true}, {SIGALRM, true},   {SIGUSR1, true}, {SIGUSR2, true},
    {SIGTRAP, true}, {SIGSYS, true},  {SIGVTALRM, true}, {SIGPROF, true}, {SIGIO, true},
    {SIGPWR, true}};

std::atomic<Holdings*> current = nullptr;
pid_t owner = 0;
std::array<struct sigaction, NSIG> earlier_actions;

// A signal may reach a forked child before it has disowned the table.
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

void install_handler(FatalSignal signal) {
  struct sigaction found = {};
  sigaction(signal.number, nullptr, &found);
  // The program may have saved ours and put it back. Passing the signal to that would never end.
  if (found.sa_sigaction == on_signal) return;
  if (found.sa_handler == SIG_IGN || (found.sa_handler != SIG_DFL && signal.routine)) return;
  earlier_actions[signal.number] = found;
  struct sigaction ours = {};
  ours.sa_sigaction = on_signal;
  ours.sa_flags = SA_SIGINFO | (found.sa_flags & (SA_RESTART | SA_ONSTACK));
  sigfillset(&ours.sa_mask);
  sigaction(signal.number, &ours, nullptr);
}

void remove_handler(int number) {
  struct sigaction found = {};
  sigaction(number, nullptr, &found);
  if (found.sa_sigaction == on_signal) sigaction(number, &earlier_actions[number], nullptr);
}

void disown_current() {
  if (Holdings* holdings = current) holdings->disown();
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
  holdings_.check_held();
}

Holdings::Busy::~Busy() {
  --holdings_.busy_;
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

Holdings::Holdings(System& system) : system_(system) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, disown_current);
  owner = getpid();
  current = this;
  for (const FatalSignal signal : fatal_signals) install_handler(signal);
}

Holdings::~Holdings() {
  sigset_t all, earlier_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier_mask);
  surrender_current();
  for (const FatalSignal signal : fatal_signals) remove_handler(signal.number);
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

void Holdings::check_held() const {
  if (!surrendered_) return;
  throw DeviceError(
      "a signal or a fork took the QPUs from this process; close every context and reopen");
}

void Holdings::disown() {
  surrendered_ = true;
  for (const Allocation& allocation : allocations) {
    if (allocation.words != nullptr) system_.abandon(allocation.words, allocation.bytes);
  }
  settled_ = true;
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
