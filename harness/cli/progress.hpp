#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string>

#include "system/files.hpp"

namespace aesbench {

// One line on stderr, if that is a terminal.
class Progress {
 public:
  explicit Progress(std::size_t total) : total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void show(std::size_t done, const std::string& label) const {
    if (!on_terminal_) return;
    constexpr std::size_t bar_width = 24;
    const auto line = fmt::format("[{:{}}] {}/{} {}", std::string(done * bar_width / total_, '#'),
                                  bar_width, done, total_, label);
    fmt::print(stderr, "{}{:.{}}", eraser(), line, stderr_columns() - 1);
  }

  bool on_terminal() const { return on_terminal_; }
  void clear() const { std::fputs(eraser(), stderr); }
  const char* eraser() const { return on_terminal_ ? "\r\x1b[K" : ""; }

 private:
  std::size_t total_;
  bool on_terminal_ = stderr_is_terminal();
};

}  // namespace aesbench
