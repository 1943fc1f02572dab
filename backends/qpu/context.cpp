#include "qpu/context.hpp"

#include <algorithm>
#include <optional>

#include "common/message_by_message.hpp"
#include "qpu/pipeline.hpp"

namespace aesbench::qpu {
namespace {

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
  std::size_t bytes() const { return page_bytes + capacity + margin + capacity + page_bytes; }
};

class QpuContext final : public common::MessageByMessage {
 public:
  QpuContext(std::unique_ptr<Gpu> gpu, const Workload& workload, std::span<const Bytes> keys,
             bool guarded)
      : MessageByMessage(workload.variant.cipher.mode, workload.variant.direction),
        gpu_(std::move(gpu)),
        design_(*workload.design),
        variant_(workload.variant),
        pass_bytes_(workload.pass_bytes()),
        most_jobs_(workload.most_jobs()),
        most_passes_(workload.most_passes),
        guarded_(guarded),
        pipeline_(*gpu_) {
    schedules_.reserve(keys.size());
    for (const Bytes key : keys) schedules_.push_back(design_.keys(key, variant_));
    const Words table = design_.table(variant_);
    code_ = gpu_->allocate(bytes_of(workload.code).size());
    keys_ = gpu_->allocate(2 * page_bytes);
    // Half a page on, so that keys and table fall in different lines of a TMU's cache.
    table_ = keys_ + page_bytes / 2;
    setup_seconds_ = gpu_->modelled_seconds([&] {
      gpu_->write(code_, bytes_of(workload.code));
      gpu_->write(keys_, bytes_of(schedules_[0]));
      gpu_->write(table_, bytes_of(table));
    });
  }

  std::optional<Budget> budget() const override {
    if (!setup_seconds_) return std::nullopt;
    const std::size_t period = largest_chunk() * (overlaps() ? overlapped_chunks : 1);
    const std::size_t exact =
        overlaps() ? fast_budget_bytes : budget_slots / pass_slots() * pass_bytes_;
    return Budget{std::max(exact, 3 * period), period};
  }

 private:
  void run_message(const KeyedMessage& keyed, Chain& chain, CostSum* costs) override {
    gpu_->open_account(costs != nullptr);
    gpu_->note_host_work({.calls = 1});
    try {
      load_key_and_run(keyed, chain);
    } catch (...) {
      pipeline_.abandon();
      throw;
    }
    if (costs == nullptr) return;
    Cost cost = gpu_->take_cost();
    cost.setup_seconds = setup_seconds_;
    costs->add(cost);
  }

  void load_key_and_run(const KeyedMessage& keyed, Chain& chain) {
    // The GPU's memory holds one key at a time.
    if (schedules_.size() > 1) gpu_->write(keys_, bytes_of(schedules_[keyed.key]));
    const Message& message = keyed.message;
    for (std::size_t done = 0; done < message.bytes;) {
      const std::size_t part =
          std::min<std::uint64_t>(message.bytes - done, chain.bytes_before_carry());
      run_part(chain, message.in + done, message.out + done, part);
      done += part;
    }
  }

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

  Slot slot_at(BusAddress start, std::size_t step) const {
    return {start, round_up(step * widening(), page_bytes),
            round_up(wave_bytes() * widening(), page_bytes)};
  }

  void run_part(Chain& chain, const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
    const std::size_t step = chunk_bytes(bytes);
    if (step / wave_bytes() > most_passes_) {
      throw Unsupported(
          "at this size, a launch of the program would take so long that it could hang the board");
    }
    // CBC encryption needs each chunk's output before it knows the next chunk's IV.
    std::vector<Chunk> overlapped;
    chain.for_each_chunk(in, out, bytes, step, [&](const Chunk& chunk) {
      if (overlaps()) {
        overlapped.push_back(chunk);
      } else {
        run_chunks({&chunk, 1}, step);
      }
    });
    run_chunks(overlapped, step);
  }

  void run_chunks(std::span<const Chunk> chunks, std::size_t step) {
    const auto stage_chunk = [&](std::size_t i, BusAddress start) {
      return stage(chunks[i], slot_at(start, step));
    };
    pipeline_.start(chunks.size(), slot_at(0, step).bytes(), stage_chunk, Thread::callers).finish();
  }

  StagedChunk stage(const Chunk& chunk, const Slot& slot) {
    Launch launch = write_uniforms(chunk, slot);
    copy_in(chunk, slot);
    if (guarded_) write_guards(chunk, slot);
    return {{std::move(launch)}, [this, chunk, slot] {
              if (guarded_) check_guards(chunk, slot);
              copy_out(chunk, slot);
            }};
  }

  // The jobs take the passes in turn.
  Launch write_uniforms(const Chunk& chunk, const Slot& slot) {
    const std::size_t passes = divide_up(chunk.bytes, pass_bytes_);
    const auto jobs = static_cast<std::uint32_t>(std::min<std::size_t>(most_jobs_, passes));
    const auto width = static_cast<std::uint32_t>(pass_bytes_ * widening());
    Launch launch;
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
      launch.push_back({slot.uniforms(job), code_});
    }
    gpu_->write(slot.uniforms(0), bytes_of(uniforms));
    return launch;
  }

  void copy_in(const Chunk& chunk, const Slot& slot) {
    if (variant_.cipher.mode != Mode::ecb) gpu_->write(slot.iv(), chunk.iv);
    if (design_.widens_bytes) {
      gpu_->write(slot.input(), bytes_of(Words(chunk.in, chunk.in + chunk.bytes)));
    } else {
      gpu_->write(slot.input(), {chunk.in, chunk.bytes});
    }
  }

  void copy_out(const Chunk& chunk, const Slot& slot) {
    const std::span out(chunk.out, chunk.bytes);
    if (!design_.widens_bytes) return gpu_->read(slot.output(), out);
    std::vector<std::uint8_t> wide(4 * out.size());
    gpu_->read(slot.output(), wide);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = wide[4 * i];
  }

  // The page on each side of the output.
  std::array<BusAddress, 2> guards(const Chunk& chunk, const Slot& slot) const {
    const std::size_t stored = round_up(chunk.bytes, pass_bytes_) * widening();
    return {slot.output() - page_bytes, static_cast<BusAddress>(slot.output() + stored)};
  }

  static std::vector<std::uint8_t> intact_guard() {
    return std::vector<std::uint8_t>(page_bytes, guard_byte);
  }

  void write_guards(const Chunk& chunk, const Slot& slot) {
    for (const BusAddress guard : guards(chunk, slot)) gpu_->write(guard, intact_guard());
  }

  void check_guards(const Chunk& chunk, const Slot& slot) {
    for (const BusAddress guard : guards(chunk, slot)) {
      std::vector<std::uint8_t> found(page_bytes);
      gpu_->read(guard, found);
      if (found != intact_guard()) throw DeviceError("the kernel stored outside its output");
    }
  }

  std::unique_ptr<Gpu> gpu_;
  const Design& design_;
  Variant variant_;
  std::size_t pass_bytes_;
  unsigned most_jobs_;
  std::size_t most_passes_;
  bool guarded_;
  Pipeline pipeline_;
  std::vector<KeyWords> schedules_;
  BusAddress code_ = 0, keys_ = 0, table_ = 0;
  std::optional<double> setup_seconds_;
};

}  // namespace

std::unique_ptr<BurstContext> open_context(std::unique_ptr<Gpu> gpu, const Workload& workload,
                                           std::span<const Bytes> keys, bool guarded) {
  return std::make_unique<QpuContext>(std::move(gpu), workload, keys, guarded);
}

}  // namespace aesbench::qpu
