// The host in a card's place. Nothing runs before wait(), so a missing wait gives wrong output here
// as it might on a card.
#include <chrono>
#include <cstring>
#include <functional>
#include <utility>

#include "aesbench/cpu.hpp"
#include "cuda/runtime.hpp"

namespace aesbench::cuda {
namespace {

class HostStream final : public Stream {
 public:
  explicit HostStream(std::size_t shared_bytes) : shared_bytes_(shared_bytes) {}

  void upload(void* to, const void* from, std::size_t bytes) override {
    queue_.emplace_back([=] { std::memcpy(to, from, bytes); });
  }
  void download(void* to, const void* from, std::size_t bytes) override { upload(to, from, bytes); }
  void clear(void* memory, std::size_t bytes) override {
    queue_.emplace_back([=] { std::memset(memory, 0, bytes); });
  }

  void launch(const Launch& launch, const Argument& job) override {
    if (launch.shared_bytes > shared_bytes_) throw DeviceError("cudaErrorInvalidValue");
    queue_.emplace_back([launch, job = job]() mutable {
      run_on_host(launch, job);
      std::visit([](auto& used) { explicit_bzero(&used, sizeof used); }, job);
    });
  }

  void wait() override {
    for (const auto& work : std::exchange(queue_, {})) work();
  }

  bool is_idle() override { return true; }

  double timed_launch(const Launch& what, const Argument& job) override {
    wait();
    const auto began = std::chrono::steady_clock::now();
    launch(what, job);
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  }

 private:
  std::size_t shared_bytes_;
  std::vector<std::function<void()>> queue_;
};

class HostRuntime final : public Runtime {
 public:
  explicit HostRuntime(const HostShape& shape)
      : properties_{{"CUDA kernels on " + cpu_name(), Timing::emulated},
                    shape.multiprocessors,
                    shape.shared_bytes,
                    4096,
                    "",
                    shape.has_clmad},
        free_bytes_(shape.free_bytes) {}

  const Properties& properties() const override { return properties_; }
  std::size_t free_bytes() const override { return free_bytes_; }

  Buffer device_memory(std::size_t bytes) const override {
    if (bytes > free_bytes_) throw DeviceError("cudaErrorMemoryAllocation");
    return pinned_memory(bytes);
  }

  Buffer pinned_memory(std::size_t bytes) const override {
    constexpr std::align_val_t alignment{4096};
    return {static_cast<std::uint8_t*>(operator new(bytes, alignment)),
            [](std::uint8_t* memory) { operator delete(memory, alignment); }};
  }

  std::unique_ptr<Stream> stream(Waiting) const override {
    return std::make_unique<HostStream>(properties_.shared_bytes);
  }
  std::optional<Telemetry> telemetry() const override { return std::nullopt; }

 private:
  Properties properties_;
  std::size_t free_bytes_;
};

}  // namespace

std::shared_ptr<const Runtime> open_host(const HostShape& shape) {
  return std::make_shared<HostRuntime>(shape);
}

}  // namespace aesbench::cuda
