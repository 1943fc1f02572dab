#include "qpu/board/board.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace aesbench::qpu {
namespace {

constexpr std::uint32_t physical_bits = 0x3fffffff;
constexpr std::uint32_t top_bit = 0x80000000;
constexpr const char* config_file = "/boot/firmware/config.txt (or /boot/config.txt)";

Unavailable blocked(const char* device, int error) {
  const bool forbidden = error == EACCES || error == EPERM;
  return Unavailable(fmt::format(
      "cannot use {}: {}. {}", device, std::strerror(error),
      forbidden ? "Run as root (sudo), on a kernel without lockdown or strict /dev/mem checks"
                : "The QPUs need Raspberry Pi's own kernel, which has /dev/vcio and /dev/mem"));
}

// In MiB. 64 hold the firmware and our staging buffers, but not a large table of keys.
std::uint32_t gpu_mem_for(std::uint32_t bytes) {
  constexpr std::uint32_t usual_mib = 64, step_mib = 16;
  return usual_mib + (bytes >> 20) / step_mib * step_mib;
}

}  // namespace

std::shared_ptr<Board> Board::open(const std::shared_ptr<System>& system) {
  static std::mutex mutex;
  static Board* board = nullptr;
  static int users = 0;
  std::unique_lock guard(mutex);
  if (board == nullptr) {
    std::unique_ptr<Board> fresh(new Board(system));
    fresh->lock();
    fresh->enable();
    fresh->control_ = &fresh->allocate(page_bytes);
    fresh->v3d_ = V3d::map(*system, fresh->detected_.peripherals);
    board = fresh.release();
  }
  ++users;
  guard.unlock();
  // Closing under the mutex keeps it from overlapping the next opening.
  return {board, [](Board*) {
            const std::lock_guard closing(mutex);
            if (--users == 0) delete std::exchange(board, nullptr);
          }};
}

Board::Board(std::shared_ptr<System> system)
    : system_(std::move(system)), detected_(detect(*system_)) {
  if (detected_.linux_owns_v3d) {
    throw Unavailable(
        fmt::format("the device tree gives the QPUs to Linux's vc4 driver. Remove "
                    "dtoverlay=vc4-kms-v3d (or vc4-fkms-v3d) from {} "
                    "and reboot",
                    config_file));
  }
  if (const int error = system_->open_mailbox()) throw blocked("/dev/vcio", error);
  if (const int error = system_->open_memory()) throw blocked("/dev/mem", error);
}

Board::~Board() {
  v3d_.reset();
  holdings_.reset();
  if (lock_file_ >= 0) close(lock_file_);
}

// A hung GPU is noted in the lock file, which lasts until the next boot.
void Board::lock() {
  const std::filesystem::path path = system_->root() / "run/aesbench-qpu.lock";
  lock_file_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (lock_file_ < 0) throw blocked(path.c_str(), errno);
  const auto deadline = std::chrono::steady_clock::now() + system_->lock_patience();
  while (flock(lock_file_, LOCK_EX | LOCK_NB) != 0) {
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Unavailable(
          fmt::format("another process is using the QPUs: it holds {}", path.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (lseek(lock_file_, 0, SEEK_END) > 0) {
    throw Unavailable("an earlier launch hung the QPUs. Switch the board off and on");
  }
}

void Board::enable() {
  holdings_ = std::make_unique<Holdings>(*system_);
  const Holdings::Busy busy(*holdings_);
  const Reply reply = ask(*system_, Tag::enable_qpus, {1});
  if (reply.error == ENOTTY) {
    throw Unavailable(
        "the kernel does not know the mailbox call. A 32-bit program on a 64-bit kernel "
        "needs a kernel from 2019 or later");
  }
  // The top bit alone means that they were on already, given that Linux does not own them.
  if (reply.error != 0 || (reply.first != 0 && reply.first != top_bit)) {
    throw Unavailable(fmt::format(
        "the firmware would not enable the QPUs ({}). In {}, set gpu_mem=64 or more and remove any "
        "vc4-kms-v3d or vc4-fkms-v3d overlay, then reboot",
        reply.error != 0 ? std::strerror(reply.error) : fmt::format("answer {:#x}", reply.first),
        config_file));
  }
  holdings_->qpus_enabled = reply.first == 0;
}

// Checked first, since in a forked child the mutex may be held by a thread of the parent.
std::unique_lock<std::mutex> Board::take_turn() {
  holdings_->check_held();
  return std::unique_lock(mutex_);
}

Allocation& Board::allocate(std::size_t bytes) {
  const std::unique_lock guard = take_turn();
  const Holdings::Busy busy(*holdings_);
  check_alive();
  const auto entry = std::ranges::find(holdings_->allocations, 0U, &Allocation::handle);
  if (entry == holdings_->allocations.end()) throw DeviceError("too many QPU contexts are open");
  const auto size = static_cast<std::uint32_t>(round_up(bytes, page_bytes));
  entry->bytes = size;
  entry->handle =
      ask(*system_, Tag::allocate, {size, page_bytes, detected_.allocation_flags}).first;
  if (entry->handle != 0) entry->bus = ask(*system_, Tag::lock, {entry->handle}).first;
  const int error =
      entry->bus == 0 ? 0 : system_->map(entry->bus & physical_bits, size, entry->words);
  if (entry->words != nullptr) return *entry;
  holdings_->give_back(*entry);
  if (error != 0) throw blocked("/dev/mem", error);
  throw Unavailable(fmt::format(
      "the firmware cannot spare {} KiB of GPU memory. Set gpu_mem={} or more in {} and reboot",
      size / 1024, gpu_mem_for(size), config_file));
}

void Board::release(Allocation& allocation) noexcept {
  try {
    const std::unique_lock guard = take_turn();
    const Holdings::Busy busy(*holdings_);
    holdings_->give_back(allocation);
  } catch (const DeviceError&) {
    return;  // a signal has already given it back, or it is the parent process's
  }
}

void Board::check_alive() const {
  holdings_->check_held();
  if (holdings_->hung)
    throw DeviceError("an earlier launch hung the QPUs. Switch the board off and on");
}

void Board::require(Launching launching) const {
  if (launching == Launching::mailbox || v3d_) return;
  throw Unavailable(
      "the GPU's registers cannot be reached through /dev/mem; use qpu.launch=mailbox");
}

Board::Run Board::execute(std::span<const Job> jobs, Launching launching) {
  const std::unique_lock guard = take_turn();
  const Holdings::Busy busy(*holdings_);
  check_alive();
  require(launching);
  if (v3d_) v3d_->clear_counters();
  const auto start = std::chrono::steady_clock::now();
  if (launching == Launching::mailbox) {
    run_by_mailbox(jobs);
  } else {
    run_by_registers(jobs);
  }
  Run run{std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  if (v3d_) run.counters = v3d_->counters();
  return run;
}

void Board::run_by_mailbox(std::span<const Job> jobs) {
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    control_->words[2 * i] = jobs[i].uniforms;
    control_->words[2 * i + 1] = jobs[i].code;
  }
  constexpr std::uint32_t flush_caches = 0;
  const auto timeout_ms = static_cast<std::uint32_t>(system_->launch_patience().count());
  const Reply reply =
      ask(*system_, Tag::execute,
          {static_cast<std::uint32_t>(jobs.size()), control_->bus, flush_caches, timeout_ms});
  // The firmware itself may be stuck now, so it is asked for nothing more.
  if (reply.error == ETIMEDOUT || reply.first != 0) give_up();
  if (reply.error != 0) {
    throw DeviceError(
        fmt::format("the firmware refused the launch: {}", std::strerror(reply.error)));
  }
}

void Board::run_by_registers(std::span<const Job> jobs) {
  if (v3d_->run(jobs)) return;
  if (!cycle_power()) give_up();
  v3d_->choose_counters();
  throw DeviceError("the QPUs timed out, and have been reset");
}

// Nothing else stops a running QPU. The power stays on while another program wants it.
bool Board::cycle_power() {
  const auto switch_to = [&](std::uint32_t on) {
    const Reply reply = ask(*system_, Tag::enable_qpus, {on});
    return reply.error == 0 && reply.first == 0;
  };
  if (!holdings_->qpus_enabled || !switch_to(0)) return false;
  const bool stopped = !v3d_->powered();
  return switch_to(1) && stopped && v3d_->powered();
}

void Board::give_up() {
  holdings_->hung = true;
  const bool noted = ::write(lock_file_, "hung\n", 5) > 0;
  throw DeviceError(
      fmt::format("the QPUs timed out and may still be running, so their memory "
                  "stays allocated. Switch the board off and on{}",
                  noted ? "" : " before anything else uses them"));
}

std::optional<Reply> Board::query(Tag tag, std::uint32_t id, std::uint32_t reply_words) {
  const std::unique_lock guard = take_turn();
  const Holdings::Busy busy(*holdings_);
  check_alive();
  const Reply reply = ask(*system_, tag, {id}, reply_words);
  return reply.error == 0 ? std::optional(reply) : std::nullopt;
}

}  // namespace aesbench::qpu
