// A Raspberry Pi's QPUs, enabled and locked against other processes. Contexts share one.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "qpu/board/detect.hpp"
#include "qpu/board/holdings.hpp"
#include "qpu/board/v3d.hpp"

namespace aesbench::qpu {

class Board {
 public:
  struct Run {
    double seconds = 0;
    std::optional<Counters> counters = {};
  };

  // The process's board, opened if need be. Throws Unavailable with the cause and the cure.
  static std::shared_ptr<Board> open(const std::shared_ptr<System>& system);
  Board(const Board&) = delete;
  ~Board();

  Allocation& allocate(std::size_t bytes);
  void release(Allocation& allocation) noexcept;
  Run execute(std::span<const Job> jobs, Launching launching);
  std::launch second_thread() const { return system_->second_thread(); }
  // Throws Unavailable if the board cannot launch that way.
  void require(Launching launching) const;
  // Empty if this firmware does not know the tag.
  std::optional<Reply> query(Tag tag, std::uint32_t id, std::uint32_t reply_words);
  // Throws if a signal or a fork has taken the board from this process.
  void check_held() const { holdings_->check_held(); }
  // The same, and also if the QPUs have hung.
  void check_alive() const;

 private:
  explicit Board(std::shared_ptr<System> system);
  void lock();
  void enable();
  std::unique_lock<std::mutex> take_turn();
  void run_by_mailbox(std::span<const Job> jobs);
  void run_by_registers(std::span<const Job> jobs);
  bool cycle_power();
  [[noreturn]] void give_up();

  std::shared_ptr<System> system_;
  Detected detected_;
  int lock_file_ = -1;
  std::unique_ptr<Holdings> holdings_;
  std::mutex mutex_;
  Allocation* control_ = nullptr;
  // Without it, rows lack the counters, and only the mailbox can launch.
  std::unique_ptr<V3d> v3d_;
};

// One context's use of the board.
std::unique_ptr<Gpu> board_gpu(std::shared_ptr<Board> board, Launching launching);

}  // namespace aesbench::qpu
