#include "qpu/board/system.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace aesbench::qpu {
namespace {

// The usual fences order memory only among the ARM's own cores.
void finish_accesses() {
#if defined(__ARM_ARCH) && __ARM_ARCH >= 7
  asm volatile("dsb sy" : : : "memory");
#else
  __sync_synchronize();
#endif
}

class Linux final : public System {
 public:
  ~Linux() override {
    for (const int descriptor : {mailbox_, memory_}) {
      if (descriptor >= 0) close(descriptor);
    }
  }

  std::filesystem::path root() const override { return "/"; }
  int open_mailbox() override { return open_once(mailbox_, "/dev/vcio", O_RDWR); }
  int open_memory() override { return open_once(memory_, "/dev/mem", O_RDWR | O_SYNC); }

  // The request's number depends on the size of a pointer.
  int property(std::uint32_t* message) override {
    return ioctl(mailbox_, _IOWR(100, 0, char*), message) < 0 ? errno : 0;
  }

  int map(std::uint32_t physical, std::size_t bytes, volatile std::uint32_t*& words) override {
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_, physical);
    if (start == MAP_FAILED) return errno;
    words = static_cast<std::uint32_t*>(start);
    return 0;
  }

  void unmap(volatile std::uint32_t* words, std::size_t bytes) override {
    munmap(const_cast<std::uint32_t*>(words), bytes);
  }

  std::uint32_t load(const volatile std::uint32_t& mapped) override {
    const std::uint32_t value = mapped;
    finish_accesses();
    return value;
  }

  void store(volatile std::uint32_t& mapped, std::uint32_t value) override {
    finish_accesses();
    mapped = value;
  }

  void abandon(volatile std::uint32_t* words, std::size_t bytes) override {
    void* start = const_cast<std::uint32_t*>(words);
    if (mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) != start) {
      munmap(start, bytes);
    }
  }

 private:
  static int open_once(int& descriptor, const char* path, int flags) {
    if (descriptor < 0) descriptor = open(path, flags | O_CLOEXEC);
    return descriptor < 0 ? errno : 0;
  }

  int mailbox_ = -1, memory_ = -1;
};

}  // namespace

std::shared_ptr<System> linux_system() { return std::make_shared<Linux>(); }

}  // namespace aesbench::qpu
