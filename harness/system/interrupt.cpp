#include "system/interrupt.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>

#include "system/files.hpp"

namespace aesbench {
namespace {

constexpr std::array handled = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

LastWords& words() {
  static auto* const words = new LastWords;  // never freed: a signal may come during exit
  return *words;
}

pthread_t main_thread;

sigset_t handled_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : handled) sigaddset(&set, number);
  return set;
}

void say(int descriptor, const std::string& text) {
  [[maybe_unused]] const ssize_t ignored = write(descriptor, text.data(), text.size());
}

void on_signal(int number) {
  // Only the main thread knows whether it is in the middle of a write.
  if (pthread_equal(pthread_self(), main_thread) == 0) {
    pthread_kill(main_thread, number);
    return;
  }
  for (const std::string& file : words().files_to_remove) unlink(file.c_str());
  say(stdout_descriptor(), words().unfinished_line);
  say(stdout_descriptor(), words().to_stdout);
  say(STDERR_FILENO, words().to_stderr);
  _exit(number == SIGINT ? interrupted_status : 128 + number);
}

}  // namespace

void install_interrupt_handlers() {
  words();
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
  // A file size limit then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

Uninterrupted::Uninterrupted() {
  const sigset_t set = handled_set();
  pthread_sigmask(SIG_BLOCK, &set, &earlier_mask_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr); }

LastWords& Uninterrupted::last_words() const { return words(); }

}  // namespace aesbench
