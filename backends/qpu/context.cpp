#include "qpu/context.hpp"

#include <algorithm>
#include <optional>

#include "common/chain.hpp"

namespace aesbench::qpu {
namespace {

constexpr std::size_t page_bytes = 4096;
// Launches last about 32 ms at most, far from the mailbox's limit of 1 s.
constexpr std::size_t slots_per_launch = 2'000'000;
constexpr std::size_t largest_buffer = std::size_t{1536} * 1024;
// Overlapping needs several chunks, but each costs a launch and a hand-off.
constexpr std::size_t overlapped_chunks = 4;
constexpr std::size_t least_overlapped_bytes_per_job = 4096;
// A sweep simulates this much work of the slow kernels, and these bytes of the fast ones.
constexpr std::size_t budget_slots = 100'000'000;
constexpr std::size_t fast_budget_bytes = std::size_t{1} << 27;
constexpr std::uint8_t guard_byte = 0xa5;

// Where the parts of one staging buffer lie. The page before the input holds the uniforms and ends
// with the IV. Kernels read ahead by up to one stride, so a margin follows the input.
struct Slot {
  BusAddress start;
  std::size_t capacity;
  std::size_t margin;

  BusAddress uniforms(unsigned job) const { return start + job * sizeof(Uniforms); }
  BusAddress iv() const { return input() - block_bytes; }
  BusAddress input() const { return start + page_bytes; }
  BusAddress output() const { return input() + capacity + margin; }
  BusAddress end() const { return output() + capacity + page_bytes; }
};

struct Staged {
  common::Chunk chunk;
  Slot slot;
  std::vector<Job> jobs;
};

class QpuContext final : public Context {
 public:
  QpuContext(std::unique_ptr<Gpu> gpu, const Workload& workload, Bytes key, bool guarded)
      : gpu_(std::move(gpu)),
        design_(*workload.design),
        variant_(workload.variant),
        pass_bytes_(workload.pass_bytes()),
        most_jobs_(workload.most_jobs()),
        guarded_(guarded),
        chain_(variant_.cipher.mode, variant_.direction) {
    Words keys = design_.keys(common::expand_key(key), variant_);
    const Wiping wiping(keys);
    const Words table = design_.table(variant_);
    code_ = gpu_->allocate(bytes_of(workload.code).size());
    keys_ = gpu_->allocate(2 * page_bytes);
    // Half a page on, so that keys and table fall in different lines of a TMU's cache.
    table_ = keys_ + page_bytes / 2;
    setup_seconds_ = gpu_->modelled_seconds([&] {
      gpu_->write(code_, bytes_of(workload.code));
      gpu_->write(keys_, bytes_of(keys));
      gpu_->write(table_, bytes_of(table));
    });
  }

  void start(const Block& iv) override { chain_.start(iv); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    while (bytes > 0) {
      const std::size_t part = std::min<std::uint64_t>(bytes, chain_.bytes_before_carry());
      run(in, out, part);
      in += part;
      out += part;
      bytes -= part;
    }
  }

  Cost profile(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) override {
    Cost cost = gpu_->measure([&] { process(in, out, bytes); });
    cost.setup_seconds = setup_seconds_;
    return cost;
  }

  std::optional<Budget> budget() const override {
    if (!setup_seconds_) return std::nullopt;
    const std::size_t period = largest_chunk() * (overlaps() ? overlapped_chunks : 1);
    const std::size_t exact =
        overlaps() ? fast_budget_bytes : budget_slots / pass_slots() * pass_bytes_;
    return Budget{std::max(exact, 3 * period), period};
  }

 private:
  bool overlaps() const { return design_.overlaps_copies && !variant_.serial(); }
  std::size_t widening() const { return design_.widens_bytes ? 4 : 1; }
  std::size_t wave_bytes() const { return most_jobs_ * pass_bytes_; }
  std::size_t pass_slots() const {
    return design_.round_slots(variant_) * variant_.cipher.rounds();
  }

  std::size_t largest_chunk() const {
    return wave_bytes() *
           std::min(slots_per_launch / pass_slots(), largest_buffer / widening() / wave_bytes());
  }

  std::size_t chunk_bytes(std::size_t bytes) const {
    const std::size_t share =
        std::max(divide_up(bytes, overlapped_chunks), most_jobs_ * least_overlapped_bytes_per_job);
    return round_up(std::min({bytes, overlaps() ? share : bytes, largest_chunk()}), wave_bytes());
  }

  std::array<Slot, 2> lay_out(std::size_t chunk, bool two) {
    Slot first{0, round_up(chunk * widening(), page_bytes),
               round_up(wave_bytes() * widening(), page_bytes)};
    const std::size_t needed = std::size_t{first.end()} * (two ? 2 : 1);
    if (needed > staging_bytes_) {
      if (std::exchange(staging_bytes_, 0) != 0) gpu_->release(staging_);
      staging_ = gpu_->allocate(needed);
      staging_bytes_ = needed;
    }
    first.start = staging_;
    return {first, two ? Slot{first.end(), first.capacity, first.margin} : first};
  }

  // While the QPUs work on one slot, the host empties and refills the other.
  void run(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
    const std::size_t step = chunk_bytes(bytes);
    const bool pipelined = overlaps() && bytes > step;
    std::array<Slot, 2> slots = lay_out(step, pipelined);
    std::optional<Staged> loaded, finished;
    const auto launch_loaded = [&](const common::Chunk* next) {
      const Staged running = *std::exchange(loaded, std::nullopt);
      launch(running, [&] {
        if (finished) copy_out(*finished);
        if (next != nullptr) loaded = copy_in(*next, slots[1]);
      });
      std::swap(slots[0], slots[1]);
      finished = running;
    };
    chain_.for_each_chunk(in, out, bytes, step, [&](const common::Chunk& chunk) {
      if (loaded) return launch_loaded(&chunk);
      Staged staged = copy_in(chunk, slots[0]);
      if (pipelined) {
        loaded = std::move(staged);
      } else {
        launch(staged, {});
        copy_out(staged);
      }
    });
    if (loaded) launch_loaded(nullptr);
    if (finished) copy_out(*finished);
  }

  Staged copy_in(const common::Chunk& chunk, const Slot& slot) {
    const std::size_t passes = divide_up(chunk.bytes, pass_bytes_);
    const auto jobs = static_cast<std::uint32_t>(std::min<std::size_t>(most_jobs_, passes));
    const auto width = static_cast<std::uint32_t>(pass_bytes_ * widening());
    Staged staged{chunk, slot, {}};
    std::vector<Uniforms> uniforms;
    for (std::uint32_t job = 0; job < jobs; ++job) {
      uniforms.push_back({.job = job,
                          .jobs = jobs,
                          .passes = static_cast<std::uint32_t>(divide_up(passes - job, jobs)),
                          .input = slot.input() + job * width,
                          .output = slot.output() + job * width,
                          .stride = jobs * width,
                          .keys = keys_,
                          .table = table_,
                          .rounds = static_cast<std::uint32_t>(variant_.cipher.rounds()),
                          .iv = slot.iv()});
      staged.jobs.push_back({slot.uniforms(job), code_});
    }
    gpu_->write(slot.uniforms(0), bytes_of(uniforms));
    if (variant_.cipher.mode != Mode::ecb) gpu_->write(slot.iv(), chunk.iv);
    if (design_.widens_bytes) {
      gpu_->write(slot.input(), bytes_of(Words(chunk.in, chunk.in + chunk.bytes)));
    } else {
      gpu_->write(slot.input(), {chunk.in, chunk.bytes});
    }
    return staged;
  }

  void copy_out(const Staged& staged) {
    const std::span out(staged.chunk.out, staged.chunk.bytes);
    if (!design_.widens_bytes) return gpu_->read(staged.slot.output(), out);
    std::vector<std::uint8_t> wide(4 * out.size());
    gpu_->read(staged.slot.output(), wide);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = wide[4 * i];
  }

  void launch(const Staged& staged, const std::function<void()>& meanwhile) {
    if (!guarded_) return gpu_->launch(staged.jobs, meanwhile);
    const BusAddress output = staged.slot.output();
    const BusAddress guards[] = {
        static_cast<BusAddress>(output - page_bytes),
        static_cast<BusAddress>(output + round_up(staged.chunk.bytes, pass_bytes_) * widening())};
    const std::vector<std::uint8_t> intact(page_bytes, guard_byte);
    for (const BusAddress guard : guards) gpu_->write(guard, intact);
    gpu_->launch(staged.jobs, meanwhile);
    for (const BusAddress guard : guards) {
      std::vector<std::uint8_t> found(page_bytes);
      gpu_->read(guard, found);
      if (found != intact) throw DeviceError("the kernel stored outside its output");
    }
  }

  std::unique_ptr<Gpu> gpu_;
  const Design& design_;
  Variant variant_;
  std::size_t pass_bytes_;
  unsigned most_jobs_;
  bool guarded_;
  common::Chain chain_;
  BusAddress code_ = 0, keys_ = 0, table_ = 0, staging_ = 0;
  std::size_t staging_bytes_ = 0;
  std::optional<double> setup_seconds_;
};

}  // namespace

std::unique_ptr<Context> open_context(std::unique_ptr<Gpu> gpu, const Workload& workload, Bytes key,
                                      bool guarded) {
  return std::make_unique<QpuContext>(std::move(gpu), workload, key, guarded);
}

}  // namespace aesbench::qpu
