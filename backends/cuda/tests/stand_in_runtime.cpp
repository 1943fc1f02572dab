// Stands in for libcudart and the compiled kernels, and is as lazy as NVIDIA's documents allow: a
// stream does nothing until something must wait for it. The kernels run on the CPU.
#include "cuda/tests/stand_in_runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "cuda/kernels/entries.hpp"

struct CUstream_st {
  int card = 0;
  std::deque<std::function<void()>> queue = {};
};

struct CUevent_st {
  unsigned flags = 0;
  cudaStream_t stream = nullptr;
  std::optional<std::chrono::steady_clock::time_point> reached = {};
};

namespace aesbench::cuda::stand_in {
namespace {

struct Model {
  const char* name;
  int sm;
  int code;  // the target whose code it is given
  int multiprocessors;
  std::size_t shared_kib, l2_mib, memory_gib;
};

// With the figures of an H100 SXM, a T4, a Jetson AGX Orin, a GTX 1080 and an RTX 4090.
constexpr Model models[cards] = {
    {"Stand-in Hopper", 90, 90, 132, 227, 50, 80}, {"Stand-in Turing", 75, 75, 40, 64, 4, 16},
    {"Stand-in Orin", 87, 80, 16, 163, 4, 64},     {"Stand-in Orin", 87, 75, 16, 163, 4, 64},
    {"Stand-in Pascal", 61, 0, 20, 48, 2, 8},      {"Stand-in Ada", 89, 80, 128, 99, 72, 24},
    {"Stand-in Hopper", 90, 90, 132, 227, 50, 80}};

struct Kernel {
  Variant variant;
  std::map<int, std::size_t> shared_bytes_on_card = {};
};

struct Allocation {
  std::unique_ptr<Columns[]> memory;
  std::size_t bytes;
  bool on_device;
};

struct Machine {
  std::map<const void*, Allocation> allocations;
  std::set<cudaStream_t> streams;
  std::set<cudaEvent_t> events;
  std::map<std::tuple<Design, Operation, int, int, Multiplier>, Kernel> kernels;
  CUstream_st default_stream;
  std::size_t device_bytes = 0;
  unsigned flags[cards] = {};
  pid_t process = getpid();
};

Machine& machine() {
  static auto& only = *new Machine;
  // NVIDIA's driver does not survive a fork.
  if (only.process != getpid()) std::abort();
  return only;
}

thread_local int current_card = 0;

// What a call returns before it does anything.
cudaError_t enter(const std::string& function) {
  machine();
  Controls& c = controls();
  if (c.stuck != cudaSuccess) return c.stuck;
  if (!c.fault || (!c.fault->function.empty() && c.fault->function != function)) return cudaSuccess;
  if (c.fault->calls_to_spare-- > 0) return cudaSuccess;
  c.struck = function;
  return std::exchange(c.fault, std::nullopt)->error;
}

#define ENTER() \
  if (const cudaError_t error = enter(__func__); error != cudaSuccess) return error

// The allocation that holds all of these bytes, if any does.
const Allocation* holder(const void* start, std::size_t bytes) {
  auto found = machine().allocations.upper_bound(start);
  if (found == machine().allocations.begin()) return nullptr;
  --found;
  const auto offset =
      reinterpret_cast<std::uintptr_t>(start) - reinterpret_cast<std::uintptr_t>(found->first);
  return offset + bytes <= found->second.bytes ? &found->second : nullptr;
}

bool on_device(const void* start, std::size_t bytes) {
  const Allocation* found = holder(start, bytes);
  return found != nullptr && found->on_device;
}

CUstream_st& stream_at(cudaStream_t stream) {
  return stream != nullptr ? *stream : machine().default_stream;
}

bool usable(cudaStream_t stream) {
  return stream == nullptr || (machine().streams.contains(stream) && stream->card == current_card);
}

cudaError_t run_until(CUstream_st& stream, const std::function<bool()>& done) {
  const auto busy = std::ranges::count_if(machine().streams,
                                          [](cudaStream_t each) { return !each->queue.empty(); });
  controls().most_busy_streams = std::max<std::size_t>(controls().most_busy_streams, busy);
  for (; !stream.queue.empty() && !done(); stream.queue.pop_front()) {
    if (controls().stuck == cudaSuccess) stream.queue.front()();
  }
  return controls().stuck;
}

cudaError_t drain(CUstream_st& stream) {
  return run_until(stream, [] { return false; });
}

cudaError_t drain_all() {
  for (cudaStream_t stream : machine().streams) drain(*stream);
  return drain(machine().default_stream);
}

void* allocate(std::size_t bytes, bool device) {
  const std::size_t blocks = bytes / sizeof(Columns) + 1;
  auto memory = std::make_unique_for_overwrite<Columns[]>(blocks);
  // Poisoned, as by whatever used it before. Only so far, so that a buffer of L2's size is cheap.
  constexpr std::size_t most_poisoned = (1 << 20) / sizeof(Columns);
  std::fill_n(memory.get(), std::min(blocks, most_poisoned),
              Columns{{0xdead, 0xbeef, 0xdead, 0xbeef}});
  if (device) machine().device_bytes += bytes;
  controls().most_device_bytes = std::max(controls().most_device_bytes, machine().device_bytes);
  void* start = memory.get();
  machine().allocations[start] = {std::move(memory), bytes, device};
  return start;
}

// Whole pages of zeros come from the system, which need not touch them.
void fill(void* memory, int value, std::size_t bytes) {
  const std::size_t page = getpagesize();
  void* pages = memory;
  std::size_t left = bytes;
  if (value == 0 && std::align(page, page, pages, left) != nullptr) {
    const std::size_t whole = left / page * page;
    if (madvise(pages, whole, MADV_DONTNEED) != 0) std::abort();
    std::memset(static_cast<char*>(pages) + whole, 0, left - whole);
    bytes -= left;
  }
  std::memset(memory, value, bytes);
}

std::size_t total_bytes() { return models[current_card].memory_gib << 30; }

// Freeing waits for the whole card.
cudaError_t release(void* memory, bool device) {
  const cudaError_t error = drain_all();
  const Allocation& found = machine().allocations.at(memory);
  if (found.on_device != device) std::abort();
  const auto* bytes = static_cast<const std::uint8_t*>(memory);
  auto& freed = controls().freed_on_device;
  if (device && found.bytes < 4096 && freed.size() < 100)
    freed.emplace_back(bytes, bytes + found.bytes);
  if (device) machine().device_bytes -= found.bytes;
  machine().allocations.erase(memory);
  return error;
}

bool reaches_only_the_device(const Job& job) {
  const std::size_t bytes = job.blocks * sizeof(Columns);
  return on_device(job.in, bytes) && on_device(job.out, bytes);
}

bool reaches_only_the_device(const BurstJob& job) {
  return on_device(job.in, 0) && on_device(job.out, 0) && on_device(job.keys, sizeof(Columns)) &&
         on_device(job.work, job.sums_at * sizeof(Columns));
}

void run_kernel(const Launched& what, int card) {
  Controls& c = controls();
  if (c.crash && c.crash->calls_to_spare-- == 0) {
    c.stuck = std::exchange(c.crash, std::nullopt)->error;
  } else if (!std::visit([](const auto& job) { return reaches_only_the_device(job); }, what.job)) {
    c.stuck = cudaErrorIllegalAddress;
  } else if (what.launch.variant.multiplier == Multiplier::clmad && models[card].code < 80) {
    c.stuck = cudaErrorLaunchFailure;  // that code traps
  } else {
    run_on_host(what.launch, what.job);
  }
}

}  // namespace

Controls& controls() {
  // For tests of the whole program.
  static auto& only = *new Controls{[] {
    Controls first;
    if (const char* launches = std::getenv("STAND_IN_CRASH_AFTER"))
      first.crash = Fault{"", std::stoi(launches), cudaErrorIllegalAddress};
    return first;
  }()};
  return only;
}

unsigned device_flags(Card card) { return machine().flags[card]; }

std::size_t queued_work() {
  std::size_t count = machine().default_stream.queue.size();
  for (cudaStream_t stream : machine().streams) count += stream->queue.size();
  return count;
}

std::size_t live_resources() {
  return machine().allocations.size() + machine().streams.size() + machine().events.size();
}

}  // namespace aesbench::cuda::stand_in

namespace aesbench::cuda {

const void* device_kernel(const Variant& v) {
  const std::tuple key(v.design, v.operation, v.rounds, v.tables, v.multiplier);
  return &stand_in::machine().kernels.try_emplace(key, stand_in::Kernel{v}).first->second;
}

bool compiled_with_clmad() { return stand_in::controls().toolkit_has_clmad; }
const void* clock_kernel() { return stand_in::models; }

}  // namespace aesbench::cuda

using namespace aesbench::cuda;
using namespace aesbench::cuda::stand_in;

const char* cudaGetErrorName(cudaError_t error) {
  static auto& names = *new std::map<cudaError_t, std::string>;
  return names.try_emplace(error, "cudaError" + std::to_string(error)).first->second.c_str();
}

const char* cudaGetErrorString(cudaError_t) { return "injected"; }
cudaError_t cudaGetLastError() { return controls().stuck; }
cudaError_t cudaDeviceSynchronize() { return drain_all(); }

cudaError_t cudaGetDeviceCount(int* count) {
  ENTER();
  *count = cards;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  ENTER();
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int card) {
  ENTER();
  if (card >= cards) return cudaErrorInvalidDevice;
  *properties = {};
  std::string_view(models[card].name).copy(properties->name, sizeof properties->name - 1);
  properties->major = models[card].sm / 10;
  properties->minor = models[card].sm % 10;
  properties->multiProcessorCount = models[card].multiprocessors;
  properties->sharedMemPerBlockOptin = models[card].shared_kib << 10;
  properties->l2CacheSize = static_cast<int>(models[card].l2_mib << 20);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  ENTER();
  *value = 1'500'000;
  return attribute == cudaDevAttrClockRate ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaSetDevice(int card) {
  ENTER();
  if (card >= cards) return cudaErrorInvalidDevice;
  current_card = card;
  return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  ENTER();
  machine().flags[current_card] = flags;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  ENTER();
  *total = total_bytes();
  *free = *total - machine().device_bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  ENTER();
  if (machine().device_bytes + bytes > total_bytes()) return cudaErrorMemoryAllocation;
  *memory = allocate(bytes, true);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  ENTER();
  *memory = allocate(bytes, false);
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) { return release(memory, true); }
cudaError_t cudaFreeHost(void* memory) { return release(memory, false); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  ENTER();
  machine().streams.insert(*stream = new CUstream_st{current_card});
  return cudaSuccess;
}

// It does not wait, so work that is left would go on to touch memory that its owner has freed.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if (!stream->queue.empty() && !controls().ignores_waits) std::abort();
  machine().streams.erase(stream);
  delete stream;
  return controls().stuck;
}

// It reports an error only after the work has ended.
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (!controls().ignores_waits) drain(stream_at(stream));
  return enter(__func__);
}

// Each query lets the stream take one step.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  ENTER();
  auto& queue = stream_at(stream).queue;
  if (queue.empty()) return cudaSuccess;
  run_until(stream_at(stream), [&, before = queue.size()] { return queue.size() < before; });
  return cudaErrorNotReady;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  ENTER();
  if (!usable(stream)) return cudaErrorInvalidResourceHandle;
  const bool upload = kind == cudaMemcpyHostToDevice;
  if (!on_device(upload ? to : from, bytes) || on_device(upload ? from : to, 1))
    return cudaErrorInvalidValue;
  ++controls().copies;
  const bool pinned = holder(upload ? from : to, bytes) != nullptr;
  auto& queue = stream_at(stream).queue;
  // Pageable memory is read at once, or written before the call returns.
  if (upload && !pinned) {
    const std::string staged(static_cast<const char*>(from), bytes);
    queue.emplace_back([=] { std::memcpy(to, staged.data(), bytes); });
    return cudaSuccess;
  }
  queue.emplace_back([=] { std::memcpy(to, from, bytes); });
  return pinned ? cudaSuccess : drain(stream_at(stream));
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  ENTER();
  if (!usable(stream)) return cudaErrorInvalidResourceHandle;
  if (!on_device(memory, bytes)) return cudaErrorInvalidValue;
  stream_at(stream).queue.emplace_back([=] { fill(memory, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  ENTER();
  attributes->ptxVersion = models[current_card].code;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  ENTER();
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize ||
      std::cmp_greater(value, models[current_card].shared_kib << 10))
    return cudaErrorInvalidValue;
  static_cast<Kernel*>(const_cast<void*>(kernel))->shared_bytes_on_card[current_card] = value;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 threads, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  ENTER();
  if (!usable(stream)) return cudaErrorInvalidResourceHandle;
  if (grid.x == 0 || threads.x == 0 || threads.x > 1024) return cudaErrorInvalidConfiguration;
  auto& queue = stream_at(stream).queue;
  if (function == clock_kernel()) {
    double* hertz = *static_cast<double**>(arguments[0]);
    if (holder(hertz, sizeof *hertz) == nullptr) return cudaErrorInvalidValue;
    queue.emplace_back([=] { *hertz = 1.4e9; });
    return cudaSuccess;
  }
  Kernel& kernel = *static_cast<Kernel*>(const_cast<void*>(function));
  if (shared_bytes > kernel.shared_bytes_on_card.try_emplace(current_card, 48 << 10).first->second)
    return cudaErrorInvalidValue;
  const Launched what{{kernel.variant, grid.x, threads.x, shared_bytes},
                      kernel.variant.design == Design::burst
                          ? Argument(*static_cast<BurstJob*>(arguments[0]))
                          : Argument(*static_cast<Job*>(arguments[0]))};
  if (controls().launches.size() < 1000) controls().launches.push_back(what);
  queue.emplace_back([what, card = current_card] { run_kernel(what, card); });
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  ENTER();
  machine().events.insert(*event = new CUevent_st{flags});
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  machine().events.erase(event);
  delete event;
  return controls().stuck;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  ENTER();
  if (!usable(stream)) return cudaErrorInvalidResourceHandle;
  *event = {event->flags, stream};
  stream_at(stream).queue.emplace_back([=] {
    if (machine().events.contains(event)) event->reached = std::chrono::steady_clock::now();
  });
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (!controls().ignores_waits)
    run_until(stream_at(event->stream), [&] { return event->reached.has_value(); });
  return enter(__func__);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  ENTER();
  if (((start->flags | end->flags) & cudaEventDisableTiming) != 0)
    return cudaErrorInvalidResourceHandle;
  if (!start->reached || !end->reached) return cudaErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(*end->reached - *start->reached).count();
  return cudaSuccess;
}
