// What code must pass before it gets a board. A stray store there can overwrite Linux, and a hang
// lasts until the power goes. So it runs on the emulator first, which checks every address, and
// then briefly on the board, to the same result.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "qpu/board/board.hpp"
#include "qpu/context.hpp"

namespace aesbench::qpu {

// Each test runs once in a process for each case that could behave differently. A failure throws
// DeviceError.
class SelfTests {
 public:
  // Gives the workload, with the limit on its launches that a user's program needs.
  Workload passed(const std::shared_ptr<Board>& board, Launching launching, Workload workload);
  void pass_bursts(const std::shared_ptr<Board>& board, Launching launching, Variant variant,
                   unsigned qpus);

 private:
  using Case = std::tuple<Launching, Mode, int, Direction, unsigned>;
  static Case case_of(Launching launching, Variant variant, unsigned qpus);
  void pass_known_answer(const std::shared_ptr<Board>& board, Launching launching);

  std::mutex mutex_;
  std::set<Launching> answered_;
  std::set<Case> bursts_;
  // The most passes in a launch, for each program. The size of a pass tells the designs apart.
  std::map<std::tuple<Case, std::size_t, Code>, std::size_t> programs_;
};

}  // namespace aesbench::qpu
