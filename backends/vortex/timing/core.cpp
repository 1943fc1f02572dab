#include "vortex/timing/core.hpp"

#include <algorithm>

#include "aesbench/error.hpp"
#include "vortex/isa/extensions.hpp"

namespace aesbench::vortex {
namespace {

// Whether the warp fetches nothing more until this has executed.
bool suspends_fetch(const Instruction& instruction) {
  return instruction.unit == Unit::branch ||
         (instruction.unit == Unit::simt && instruction.op != Op::join &&
          instruction.op != Op::wspawn);
}

}  // namespace

Core::Core(const Config& config, unsigned index, Memory& memory, Dram& dram, Statistics& statistics,
           const Tracer& tracer)
    : index_(index),
      config_(config),
      dram_(dram),
      statistics_(statistics),
      tracer_(tracer),
      warps_(config.warps),
      icache_(config.icache_bytes),
      scoreboard_(config.warps),
      executor_(config, index, memory),
      load_store_(config, index, scoreboard_, dram, statistics) {}

__attribute__((flatten)) Cycle Core::run(Cycle now) {
  const Cycle quiet_until = dram_.quiet_until(index_, now);
  do {
    now = step(now);
  } while (now < quiet_until && !has_request_for_dram());
  return now;
}

// Later stages go first, so an instruction moves one stage a cycle.
Cycle Core::step(Cycle now) {
  last_step_ = now;
  if (!lines_to_request_.empty() && dram_.accepts(index_)) {
    dram_.send(index_, {DramRequest::Kind::code_read, lines_to_request_.front()}, now);
    lines_to_request_.pop();
  }
  if (load_store_.work() != 0) load_store_.step(now);
  const std::uint32_t buffered_before = buffered_;
  if (offered_ != no_warp) issue(now);
  std::uint32_t fetchable_next = 0;
  const unsigned decoded = decode(now, fetchable_next);
  choose_offer(buffered_before, decoded);
  const Cycle next_fetch = schedule(now);
  fetchable_ |= fetchable_next;

  if (buffered_ != 0 || has_memory_work()) return now + 1;
  const Cycle next_decode = fetches_.empty() ? never : fetches_.front().due;
  return std::max(now + 1, std::min(next_fetch, next_decode));
}

void Core::receive(DramRequest request, Cycle now) {
  if (request.kind == DramRequest::Kind::data_read) {
    return load_store_.fill(request.line, now + return_cycles);
  }
  icache_.fill(request.line);
  for_each_bit(missing_, [&](unsigned index) {
    if (warps_[index].missing_line != request.line) return;
    missing_ &= ~bit(index);
    fetches_.push() = {index, now + return_cycles + fetch_cycles};
  });
}

Cycle Core::finish() {
  if (runnable_ != 0)
    throw DeviceError("the Vortex timing model has stalled, which is a bug in aesbench");
  statistics_.instructions += executor_.instructions();
  statistics_.stall_fetch += last_step_ + 1 - offers_;
  return last_step_ + 1;
}

void Core::issue(Cycle now) {
  Warp& warp = warps_[offered_];
  const Step& step = warp.buffer.front();
  const Instruction& instruction = *step.instruction;
  ++offers_;
  if (!scoreboard_.ready(offered_, instruction, now)) {
    ++statistics_.stall_scoreboard;
    return;
  }
  if (!start_in_unit(step, now)) {
    const bool memory = instruction.unit == Unit::load || instruction.unit == Unit::store;
    ++(memory ? statistics_.stall_load_store : statistics_.stall_unit);
    return;
  }
  if (suspends_fetch(instruction)) resolve(offered_, now);
  ++statistics_.warp_instructions;
  if (tracer_) tracer_(index_, offered_, instruction, now);
  warp.buffer.pop();
  buffered_ &= ~(bit(offered_) & mask_if(warp.buffer.empty()));
}

bool Core::start_in_unit(const Step& step, Cycle now) {
  const unsigned rd = step.instruction->rd;
  const auto pipelined = [&](unsigned latency) {
    if (rd == 0) return true;
    const Cycle written = scoreboard_.book_write_back(now, latency);
    if (written != never) scoreboard_.hold(offered_, rd, written);
    return written != never;
  };
  // The commonest unit goes ahead of the switch, whose jump the host often mispredicts.
  if (step.instruction->unit == Unit::alu) return pipelined(alu_latency);
  switch (step.instruction->unit) {
    case Unit::extension:
      return pipelined(step.instruction->extension->latency.on(config_));
    case Unit::multiply:
      return pipelined(multiply_latency);
    case Unit::divide: {
      // One division runs, and one waits in the unit's input buffer.
      const Cycle start = std::max(now, divider_free_at_);
      if (start > now + divide_interval) return false;
      divider_free_at_ = start + divide_interval;
      scoreboard_.hold(offered_, rd, start + divide_latency);
      return true;
    }
    case Unit::load:
    case Unit::store:
      if (!load_store_.accepts()) return false;
      load_store_.issue(offered_, step, now);
      return true;
    case Unit::simt:
      follow_executor(now);
      return true;
    default:
      return pipelined(alu_latency);
  }
}

void Core::resolve(unsigned index, Cycle now) {
  warps_[index].resolved_at = now + resolve_cycles;
  resolving_ |= bit(index);
  fetchable_ &= ~bit(index);
}

// Warps start, end, wait and go on when the instruction that says so has executed.
void Core::follow_executor(Cycle now) {
  const std::uint32_t woken = executor_.runnable() & ~runnable_;
  // The others are still fetching, or resolve when their own `bar` or `tmc` issues.
  const std::uint32_t idle = fetchable_ | resolving_;
  for_each_bit(woken & idle, [&](unsigned index) { resolve(index, now); });
  runnable_ = executor_.runnable();
  fetch_round_ &= runnable_;
  if (fetch_round_ == 0) fetch_round_ = runnable_;
}

// A fetched instruction whose buffer is full holds up those of all warps.
unsigned Core::decode(Cycle now, std::uint32_t& fetchable_next) {
  if (fetches_.empty() || fetches_.front().due > now) return no_warp;
  const unsigned index = fetches_.front().warp;
  Warp& warp = warps_[index];
  if (warp.buffer.full()) return no_warp;
  fetches_.pop();
  Step& step = warp.buffer.push();
  executor_.execute(index, now, step);
  buffered_ |= bit(index);
  if (!suspends_fetch(*step.instruction)) fetchable_next = bit(index);
  return index;
}

// Warps take turns whether they can issue or not. A new round leaves out the warp that ended the
// last one, so four waiting warps are offered as 0 1 2 0 1 3.
void Core::choose_offer(std::uint32_t buffered_before, unsigned decoded) {
  const bool several_were_waiting = without_lowest_bit(buffered_before) != 0;
  if (several_were_waiting) {
    offered_ = lowest_bit(offer_round_);
    offer_round_ = without_lowest_bit(offer_round_);
    const std::uint32_t next_round = buffered_ & ~bit(offered_);
    offer_round_ |= next_round & mask_if(offer_round_ == 0);
    return;
  }
  // A lone warp stays on offer until its buffer is empty.
  if ((buffered_before & buffered_) == 0) {
    offered_ = decoded;
    if (decoded == no_warp) return;
  }
  offer_round_ = buffered_ & ~bit(offered_);
}

// Fetches the lowest ready warp of the round. Returns the next cycle in which one may be ready.
Cycle Core::schedule(Cycle now) {
  Cycle earliest = never;
  for_each_bit(resolving_, [&](unsigned index) {
    if (warps_[index].resolved_at <= now) {
      resolving_ &= ~bit(index);
      fetchable_ |= bit(index);
    } else if ((fetch_round_ & bit(index)) != 0) {
      earliest = std::min(earliest, warps_[index].resolved_at);
    }
  });
  if ((fetch_round_ & fetchable_) == 0) return earliest;
  const unsigned index = lowest_bit(fetch_round_ & fetchable_);
  fetch(index, now);
  fetch_round_ &= ~bit(index);
  fetch_round_ |= runnable_ & mask_if(fetch_round_ == 0);
  return fetch_round_ == bit(index) ? never : now + 1;
}

void Core::fetch(unsigned index, Cycle now) {
  fetchable_ &= ~bit(index);
  const std::uint32_t line = executor_.pc(index) / line_bytes;
  if (icache_.holds(line)) {
    fetches_.push() = {index, now + fetch_cycles};
    return;
  }
  ++statistics_.icache_misses;
  bool requested = false;
  for_each_bit(missing_, [&](unsigned other) { requested |= warps_[other].missing_line == line; });
  if (!requested) lines_to_request_.push() = line;
  warps_[index].missing_line = line;
  missing_ |= bit(index);
}

}  // namespace aesbench::vortex
