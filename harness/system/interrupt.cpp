#include "system/interrupt.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <initializer_list>
#include <mutex>
#include <string_view>
#include <vector>

#include "api/suspect.hpp"
#include "system/files.hpp"
#include "system/noticeboard.hpp"

namespace aesbench {
namespace {

constexpr std::array handled = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

struct Crash {
  int signal;
  const char* words;
};

constexpr std::array crashes = {Crash{SIGSEGV, "crashed (segmentation fault)"},
                                Crash{SIGBUS, "crashed (bus error)"},
                                Crash{SIGILL, "crashed (illegal instruction)"},
                                Crash{SIGFPE, "crashed (arithmetic fault)"},
                                Crash{SIGTRAP, "crashed (trap)"},
                                Crash{SIGABRT, "crashed (aborted)"}};

LastWords& words() {
  static auto* const words = new LastWords;  // never freed: a signal may come during exit
  return *words;
}

std::vector<std::string>& files_to_remove() {
  static auto* const files = new std::vector<std::string>;  // never freed either
  return *files;
}

std::mutex files_mutex;
pthread_t main_thread;

sigset_t handled_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : handled) sigaddset(&set, number);
  return set;
}

void say(int descriptor, std::string_view text) {
  [[maybe_unused]] const ssize_t ignored = write(descriptor, text.data(), text.size());
}

void remove_files() {
  for (const std::string& file : files_to_remove()) unlink(file.c_str());
}

[[noreturn]] void end_program(std::string_view who, std::string_view what, int status) {
  const LastWords& last = words();
  remove_files();
  say(stdout_descriptor(), last.to_stdout);
  const std::initializer_list<std::string_view> message = {
      last.progress_eraser, "aesbench: ", who, who.empty() ? "" : " ", what,
      last.what_is_saved,   "\n"};
  // A reader such as `head` has had enough. That is worth a word only if a file was cut short.
  if (status == 128 + SIGPIPE && last.what_is_saved.empty()) {
    say(STDERR_FILENO, last.progress_eraser);
  } else {
    for (const std::string_view part : message) say(STDERR_FILENO, part);
  }
  if (status == crashed_status) say(STDERR_FILENO, run_was_ended);
  if (noticeboard != nullptr) noticeboard->has_finished = true;
  _exit(status);
}

[[noreturn]] void blame_suspect(std::string_view what) {
  if (noticeboard == nullptr) end_program(Suspect::current(), what, crashed_status);
  // The supervisor can do more than a signal handler may.
  remove_files();
  noticeboard->crash.post(what);
  _exit(crashed_status);
}

void on_signal(int number) {
  // Only the main thread knows whether it is in the middle of a write.
  if (pthread_equal(pthread_self(), main_thread) == 0) {
    pthread_kill(main_thread, number);
    return;
  }
  const int status = number == SIGINT ? interrupted_status : 128 + number;
  end_program("", "interrupted", status);
}

// Memory may be spoilt, so no later figure could be trusted: the run ends here.
void on_crash(int number) {
  for (const Crash& crash : crashes) {
    if (crash.signal != number || Suspect::current() == nullptr) continue;
    blame_suspect(crash.words);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void on_exit_call() {
  if (Suspect::current() != nullptr) blame_suspect("called exit()");
}

void install_crash_handlers() {
  static CrashStack of_main_thread;
  struct sigaction action {};
  action.sa_handler = on_crash;
  action.sa_mask = handled_set();
  action.sa_flags = SA_ONSTACK;
  for (const Crash& crash : crashes) sigaction(crash.signal, &action, nullptr);
  std::atexit(on_exit_call);
}

}  // namespace

void install_interrupt_handlers() {
  words();
  files_to_remove();
  main_thread = pthread_self();
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_mask = handled_set();
  action.sa_flags = SA_RESTART;
  for (const int number : handled) {
    struct sigaction earlier {};
    sigaction(number, nullptr, &earlier);
    const bool under_nohup = number == SIGHUP && earlier.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(number, &action, nullptr);
  }
  install_crash_handlers();
  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

CrashStack::CrashStack() {
  const stack_t stack{.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
  sigaltstack(&stack, &earlier_);
}

CrashStack::~CrashStack() { sigaltstack(&earlier_, nullptr); }

Uninterrupted::Uninterrupted() {
  const sigset_t set = handled_set();
  pthread_sigmask(SIG_BLOCK, &set, &earlier_mask_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr); }

void Uninterrupted::set_last_words(LastWords last_words) const {
  words() = std::move(last_words);
  if (noticeboard == nullptr) return;
  noticeboard->to_stdout.post(words().to_stdout);
  noticeboard->progress_eraser.post(words().progress_eraser);
  noticeboard->what_is_saved.post(words().what_is_saved);
}

void Uninterrupted::remove_if_interrupted(const std::string& file) const {
  const std::lock_guard guard(files_mutex);
  files_to_remove().push_back(file);
}

void Uninterrupted::forget(const std::string& file) const {
  const std::lock_guard guard(files_mutex);
  std::erase(files_to_remove(), file);
}

}  // namespace aesbench
