#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <map>
#include <mutex>

#include "common/fork_watch.hpp"
#include "cuda/card_errors.hpp"
#include "cuda/kernels/entries.hpp"
#include "cuda/runtime.hpp"

namespace aesbench::cuda {
namespace {

// From the first call of CUDA on.
const common::ForkWatch& fork_watch() {
  static const common::ForkWatch watch;
  return watch;
}

// What a forked child holds is its parent's to release.
template <auto Release, typename Resource>
void release(Resource* resource) {
  if (!fork_watch().in_a_child()) Release(resource);
}

// The current card belongs to the thread, and a context may move between threads.
void use(int card) {
  fork_watch().refuse_a_child("cuda");
  CHECKED(cudaSetDevice, card);
}

using Event = std::unique_ptr<CUevent_st, void (*)(cudaEvent_t)>;

Event make_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  CHECKED(cudaEventCreateWithFlags, &event, flags);
  return {event, release<cudaEventDestroy>};
}

class CardStream final : public Stream {
 public:
  CardStream(int card, Waiting waiting) : card_(card) {
    use(card_);
    if (waiting == Waiting::block)
      wakener_ = make_event(cudaEventBlockingSync | cudaEventDisableTiming);
    CHECKED(cudaStreamCreateWithFlags, &stream_, cudaStreamNonBlocking);
  }
  ~CardStream() override {
    release<cudaStreamSynchronize>(stream_);
    release<cudaStreamDestroy>(stream_);
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    use(card_);
    CHECKED(cudaMemcpyAsync, to, from, bytes, cudaMemcpyHostToDevice, stream_);
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    use(card_);
    CHECKED(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToHost, stream_);
  }

  void clear(void* memory, std::size_t bytes) override {
    use(card_);
    CHECKED(cudaMemsetAsync, memory, 0, bytes, stream_);
  }

  void launch(const Launch& launch, const Argument& job) override {
    use(card_);
    const void* kernel = device_kernel(launch.variant);
    if (kernel != prepared_) {
      // A kernel must ask before it may use more than 48 KiB.
      CHECKED(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
              static_cast<int>(launch.shared_bytes));
      prepared_ = kernel;
    }
    void* arguments[] = {
        const_cast<void*>(std::visit([](const auto& held) -> const void* { return &held; }, job))};
    CHECKED(cudaLaunchKernel, kernel, dim3(launch.grid), dim3(launch.threads), arguments,
            launch.shared_bytes, stream_);
  }

  void wait() override {
    use(card_);
    if (!wakener_) return CHECKED(cudaStreamSynchronize, stream_);
    CHECKED(cudaEventRecord, wakener_.get(), stream_);
    CHECKED(cudaEventSynchronize, wakener_.get());
  }

  bool is_idle() override {
    use(card_);
    const cudaError_t state = cudaStreamQuery(stream_);
    if (state != cudaErrorNotReady) check(state, "cudaStreamQuery");
    return state == cudaSuccess;
  }

  double timed_launch(const Launch& what, const Argument& job) override {
    use(card_);
    const Event before = make_event();
    const Event after = make_event();
    wait();
    CHECKED(cudaEventRecord, before.get(), stream_);
    launch(what, job);
    CHECKED(cudaEventRecord, after.get(), stream_);
    wait();
    float milliseconds = 0;
    CHECKED(cudaEventElapsedTime, &milliseconds, before.get(), after.get());
    return 1e-3 * milliseconds;
  }

 private:
  int card_;
  cudaStream_t stream_ = nullptr;
  Event wakener_{nullptr, nullptr};
  const void* prepared_ = nullptr;
};

int count_cards() {
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaSuccess) return count;
  refuse_card(error, "cudaGetDeviceCount");
}

class CardRuntime final : public Runtime {
 public:
  explicit CardRuntime(int card) : card_(card) {
    cudaDeviceProp found{};
    int driver = 0;
    CHECKED(cudaGetDeviceProperties, &found, card);
    CHECKED(cudaDriverGetVersion, &driver);
    if (10 * found.major + found.minor < 75) {
      throw Unavailable(fmt::format(
          "{} is older than Turing, which is the oldest generation that aesbench supports",
          found.name));
    }
    properties_ = {{.name = found.name,
                    .versions = fmt::format("cuda={};driver={};sm={}{}", CUDART_VERSION, driver,
                                            found.major, found.minor)},
                   static_cast<unsigned>(found.multiProcessorCount),
                   found.sharedMemPerBlockOptin,
                   static_cast<std::size_t>(found.l2CacheSize)};
    properties_.pci_address =
        fmt::format("{:04x}:{:02x}:{:02x}.0", found.pciDomainID, found.pciBusID, found.pciDeviceID);
    const cudaFuncAttributes code = load_code();
    // An embedded or newer card may be given the PTX of an older target.
    properties_.has_clmad = compiled_with_clmad() && code.ptxVersion >= 80;
    // Left to itself, CUDA may block or yield, as on a Jetson. An event can still ask it to block.
    CHECKED(cudaSetDeviceFlags, cudaDeviceScheduleSpin);
    hertz_ = pinned_memory(sizeof(double));
  }

  const Properties& properties() const override { return properties_; }

  void refuse_a_forked_child() const override { fork_watch().refuse_a_child("cuda"); }

  std::size_t free_bytes() const override {
    use(card_);
    std::size_t free = 0;
    std::size_t total = 0;
    CHECKED(cudaMemGetInfo, &free, &total);
    return free;
  }

  Buffer device_memory(std::size_t bytes) const override {
    use(card_);
    void* memory = nullptr;
    CHECKED(cudaMalloc, &memory, bytes);
    return {static_cast<std::uint8_t*>(memory), release<cudaFree, std::uint8_t>};
  }

  Buffer pinned_memory(std::size_t bytes) const override {
    use(card_);
    void* memory = nullptr;
    CHECKED(cudaMallocHost, &memory, bytes);
    return {static_cast<std::uint8_t*>(memory), release<cudaFreeHost, std::uint8_t>};
  }

  std::unique_ptr<Stream> stream(Waiting waiting) const override {
    return std::make_unique<CardStream>(card_, waiting);
  }

  std::optional<Telemetry> telemetry() const override {
    const std::lock_guard lock(hertz_mutex_);
    use(card_);
    auto* hertz = reinterpret_cast<double*>(hertz_.get());
    void* arguments[] = {&hertz};
    int nominal_khz = 0;
    CHECKED(cudaLaunchKernel, clock_kernel(), dim3(1), dim3(1), arguments, 0, nullptr);
    CHECKED(cudaStreamSynchronize, nullptr);
    CHECKED(cudaDeviceGetAttribute, &nominal_khz, cudaDevAttrClockRate, card_);
    return Telemetry{*hertz, 1e3 * nominal_khz};
  }

 private:
  // The first use of the card, so that whatever stops every launch shows here, with its remedy.
  cudaFuncAttributes load_code() const {
    if (const cudaError_t error = cudaSetDevice(card_); error != cudaSuccess)
      refuse_card(error, "cudaSetDevice");
    cudaFuncAttributes attributes{};
    if (const cudaError_t error = cudaFuncGetAttributes(&attributes, clock_kernel());
        error != cudaSuccess)
      refuse_card(error, "cudaFuncGetAttributes");
    return attributes;
  }

  int card_;
  Properties properties_;
  Buffer hertz_;  // pinned, so it has the same address on the card
  mutable std::mutex hertz_mutex_;
};

}  // namespace

std::shared_ptr<const Runtime> open_card(int index) {
  fork_watch().refuse_a_child("cuda");
  static std::mutex mutex;
  // Never freed: at exit the driver may already be gone.
  static auto& opened = *new std::map<int, std::shared_ptr<const Runtime>>;
  const std::lock_guard lock(mutex);
  auto& runtime = opened[index];
  if (runtime) return runtime;
  if (const int count = count_cards(); index >= count) {
    throw Unavailable(fmt::format("there is no card {}; this machine has {}", index, count));
  }
  return runtime = std::make_shared<CardRuntime>(index);
}

std::vector<std::string> list_cards() {
  std::vector<std::string> cards;
  int count = 0;
  if (fork_watch().in_a_child() || cudaGetDeviceCount(&count) != cudaSuccess) return cards;
  for (int card = 0; card < count; ++card) {
    cudaDeviceProp found{};
    const cudaError_t error = cudaGetDeviceProperties(&found, card);
    cards.push_back(
        fmt::format("{}: {}", card, error == cudaSuccess ? found.name : cudaGetErrorName(error)));
  }
  return cards;
}

}  // namespace aesbench::cuda
