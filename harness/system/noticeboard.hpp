// The memory that a worker shares with its supervisor. See supervisor.hpp.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

namespace aesbench {

// The supervisor reads one only when the worker has ended.
class Notice {
 public:
  void post(std::string_view text) { length_ = text.copy(letters_.data(), letters_.size()); }
  std::string_view text() const { return {letters_.data(), length_}; }

 private:
  std::size_t length_ = 0;
  std::array<char, 1 << 20> letters_;  // only the pages that are written take memory
};

struct Noticeboard {
  static constexpr float no_limit = -1;

  std::atomic<bool> showed_life = false;
  std::atomic<float> work_seconds = no_limit;  // as in Suspect
  std::atomic<bool> has_finished = false;      // so its exit status is our own
  Notice suspect;
  Notice crash;

  // As in LastWords.
  Notice to_stdout;
  Notice progress_eraser;
  Notice what_is_saved;

  // For a sweep: the latest case, its row without an outcome, and how far the output has come.
  Notice latest_case;
  Notice row_of_case;
  std::size_t rows_printed = 0;
  bool file_has_new_rows = false;
};

// Null unless this process is a worker or its supervisor.
inline Noticeboard* noticeboard = nullptr;

}  // namespace aesbench
