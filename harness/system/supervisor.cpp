#include "system/supervisor.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <new>

#include "aesbench/error.hpp"
#include "api/text.hpp"
#include "system/noticeboard.hpp"

namespace aesbench {
namespace {

constexpr timespec between_looks{.tv_sec = 0, .tv_nsec = 100'000'000};
constexpr std::string_view hung = "hung: it did not return within ";

[[noreturn]] void refuse_supervising() {
  throw Error(fmt::format("cannot start a process to do the work: {}", std::strerror(errno)));
}

sigset_t awaited_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&set, number);
  return set;
}

Mishap mishap_of(std::string cause) {
  const std::string_view suspect = noticeboard->suspect.text();
  return {std::string(suspect.empty() ? "the worker process" : suspect), std::move(cause)};
}

Mishap exit_as_worker_did(int status) {
  if (!noticeboard->crash.text().empty()) return mishap_of(std::string(noticeboard->crash.text()));
  if (WIFSIGNALED(status)) {
    return mishap_of(fmt::format("was ended by a signal ({})", strsignal(WTERMSIG(status))));
  }
  if (noticeboard->has_finished) _exit(WEXITSTATUS(status));
  return mishap_of(fmt::format("quit the program, with status {}", WEXITSTATUS(status)));
}

// False if it is still there. No signal ends a wait for an engine that has lost its request.
bool kill_and_wait(pid_t worker) {
  constexpr int looks = 30;
  kill(worker, SIGKILL);
  for (int look = 0; look < looks; ++look) {
    if (waitpid(worker, nullptr, WNOHANG) == worker) return true;
    nanosleep(&between_looks, nullptr);
  }
  return false;
}

// It counts its own looks rather than reading a clock, so that Ctrl-Z or a laptop's sleep stops it.
Mishap supervise(pid_t worker, std::optional<double> time_limit_seconds) {
  const sigset_t awaited = awaited_signals();
  double silent_seconds = 0;
  for (int status = 0;;) {
    if (waitpid(worker, &status, WNOHANG) == worker) return exit_as_worker_did(status);
    const int signal = sigtimedwait(&awaited, nullptr, &between_looks);
    if (signal > 0 && signal != SIGCHLD) kill(worker, signal);
    if (signal < 0) silent_seconds += between_looks.tv_nsec * 1e-9;

    const double work_seconds = noticeboard->work_seconds;
    if (noticeboard->showed_life.exchange(false) || work_seconds < 0) silent_seconds = 0;
    const double limit = time_limit_seconds.value_or(default_time_limit_seconds + work_seconds);
    if (silent_seconds <= limit) continue;
    Mishap mishap =
        mishap_of(fmt::format("{}{:g} s (if it is only slow, raise --time-limit)", hung, limit));
    mishap.worker_is_stuck = !kill_and_wait(worker);
    return mishap;
  }
}

}  // namespace

std::optional<Mishap> fork_worker(std::optional<double> time_limit_seconds) {
  void* shared =
      mmap(nullptr, sizeof(Noticeboard), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) refuse_supervising();
  noticeboard = new (shared) Noticeboard;

  // Whoever started us may have ignored it, and the worker's status would then be lost.
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t awaited = awaited_signals();
  sigset_t earlier_mask;
  pthread_sigmask(SIG_BLOCK, &awaited, &earlier_mask);
  const pid_t supervisor = getpid();
  const pid_t worker = fork();
  if (worker > 0) return supervise(worker, time_limit_seconds);

  pthread_sigmask(SIG_SETMASK, &earlier_mask, nullptr);
  if (worker < 0) refuse_supervising();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) std::raise(SIGKILL);
  return std::nullopt;
}

std::optional<double> time_limit_in(const std::string& cause) {
  if (!cause.starts_with(hung)) return std::nullopt;
  return parse_decimal(cause.substr(hung.size(), cause.find(' ', hung.size()) - hung.size()));
}

void finish_work() {
  if (noticeboard == nullptr) return;
  noticeboard->has_finished = true;
  // A library's destructors are still to run.
  noticeboard->suspect.post("unloading your code");
  noticeboard->work_seconds = 0;
}

}  // namespace aesbench
