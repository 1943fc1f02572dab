// A signal or a crash ends the program at once, even in the middle of a long simulation. What must
// happen first is prepared here, so that the handler only writes and unlinks.
#pragma once

#include <array>
#include <csignal>
#include <string>

namespace aesbench {

inline constexpr int interrupted_status = 130;
inline constexpr int crashed_status = 1;  // as for a failed row

// The last line after a crash or a hang. `gate` knows by it that rows are missing.
inline constexpr const char* run_was_ended = "aesbench: that ended the run\n";

void install_interrupt_handlers();

// While one lives, a crash of its thread is reported even if the thread's stack has run out.
class CrashStack {
 public:
  CrashStack();
  CrashStack(const CrashStack&) = delete;
  CrashStack& operator=(const CrashStack&) = delete;
  ~CrashStack();

 private:
  std::array<char, 64 << 10> memory_;  // left untouched, so that it costs no time
  stack_t earlier_{};
};

struct LastWords {
  std::string to_stdout;  // completes the table or the JSON
  std::string progress_eraser;
  std::string what_is_saved;  // ends the message
};

// While one lives, signals wait, so a write is never cut in half.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

  void set_last_words(LastWords last_words) const;

  // Any thread may call these.
  void remove_if_interrupted(const std::string& file) const;
  void forget(const std::string& file) const;

 private:
  sigset_t earlier_mask_{};
};

}  // namespace aesbench
