#pragma once

#include <optional>
#include <string>

namespace aesbench {

// While one lives, the command blames a crash, an exit or a hang on what it names.
class Suspect {
 public:
  // With `work_seconds` it is under the time limit. That is how long its work may honestly take,
  // between two signs of life, on top of the limit's default.
  explicit Suspect(std::string name, std::optional<double> work_seconds = std::nullopt);
  Suspect(const Suspect&) = delete;
  Suspect& operator=(const Suspect&) = delete;
  ~Suspect();

  // Null if there is none. It is safe in a signal handler.
  static const char* current();

 private:
  static void tell_supervisor(const Suspect* suspect);

  std::string name_;
  std::optional<double> work_seconds_;
  const Suspect* outer_;
};

}  // namespace aesbench
