#include "vortex/timing/load_store.hpp"

#include <algorithm>

namespace aesbench::vortex {

LoadStoreUnit::LoadStoreUnit(const Config& config, unsigned core, Scoreboard& scoreboard,
                             Dram& dram, Statistics& statistics)
    : core_(core),
      scoreboard_(scoreboard),
      dram_(dram),
      statistics_(statistics),
      shared_bank_mask_(std::bit_ceil(config.threads) - 1),
      cache_bank_mask_(std::min(shared_bank_mask_, config.dcache_bytes / line_bytes - 1)),
      lanes_(config.threads),
      banks_(cache_bank_mask_ + 1),
      tags_(config.dcache_bytes) {}

void LoadStoreUnit::issue(unsigned warp, const Step& step, Cycle now) {
  Access& access = accesses_.push();
  access.due = now + address_cycles;
  access.warp = warp;
  access.rd = step.instruction->rd;
  access.store = step.instruction->unit == Unit::store;
  access.load = no_load;
  std::uint32_t differing_bits = 0;
  for_each_thread(step.threads, [&](unsigned i) {
    access.addresses[i] = step.addresses[i];
    differing_bits |= step.addresses[i] ^ step.addresses[0];
  });
  // The only coalescing there is: all threads, thread 0 among them, load from one word.
  const bool one_word = !access.store && (step.threads & 1) != 0 && differing_bits < 4;
  access.unsent = one_word ? 1 : step.threads;
  access.requests = one_word ? 1 : step.thread_count;
  scoreboard_.hold(warp, access.rd, never);
}

void LoadStoreUnit::fill(std::uint32_t line, Cycle due) {
  banks_[line & cache_bank_mask_].fills.push() = {line, due};
  working_banks_ |= bit(line & cache_bank_mask_);
}

// Later stages go first, so a request moves one stage a cycle.
__attribute__((flatten)) void LoadStoreUnit::step(Cycle now) {
  if (sending_banks_ != 0 && dram_.accepts(core_)) send_to_dram(now);
  for_each_bit(working_banks_, [&](unsigned index) { step_bank(index, now); });
  // A lane that is full at the start of the cycle takes nothing, even if it also passes one on.
  const std::uint32_t lanes = occupied_lanes_;
  if (!accesses_.empty() && accesses_.front().due <= now) send_requests(now);
  if (lanes != 0) enter_banks(lanes);
}

bool LoadStoreUnit::begin_load(Access& access, Cycle now) {
  // Any free entry will do, and the one after the last is the likeliest.
  for (unsigned tries = 0; tries < loads_in_flight; ++tries) {
    last_load_ = (last_load_ + 1) % loads_in_flight;
    if (loads_[last_load_].free_at > now) continue;
    loads_[last_load_] = {access.warp, access.rd, access.requests, 0, never};
    access.load = last_load_;
    return true;
  }
  return false;
}

void LoadStoreUnit::send_requests(Cycle now) {
  Access& access = accesses_.front();
  if (!access.store && access.load == no_load && !begin_load(access, now)) return;
  std::uint32_t used_shared_banks = 0;
  for_each_thread(access.unsent, [&](unsigned thread) {
    const std::uint32_t address = access.addresses[thread];
    if (in_shared_memory(address)) {
      const std::uint32_t bank = bit((address / VORTEX_STACK_BYTES) & shared_bank_mask_);
      if ((used_shared_banks & bank) != 0) return;
      if (!access.store && !answer(shared_port_, access.load, now)) return;
      used_shared_banks |= bank;
    } else {
      if (lanes_[thread].full()) return;
      lanes_[thread].push() = {address / line_bytes, access.load};
      occupied_lanes_ |= bit(thread);
    }
    access.unsent &= ~bit(thread);
  });
  if (access.unsent == 0) accesses_.pop();
}

// Each bank takes one thread a cycle, the lowest first, even where threads want the same line. So a
// low thread can run ahead into the next load, and loads come back in many pieces.
void LoadStoreUnit::enter_banks(std::uint32_t lanes) {
  std::uint32_t used_banks = 0;
  for_each_bit(lanes, [&](unsigned thread) {
    auto& lane = lanes_[thread];
    const unsigned bank = lane.front().line & cache_bank_mask_;
    if ((used_banks & bit(bank)) != 0 || banks_[bank].requests.full()) return;
    used_banks |= bit(bank);
    banks_[bank].requests.push() = lane.front();
    lane.pop();
    occupied_lanes_ &= ~(bit(thread) & mask_if(lane.empty()));
  });
  working_banks_ |= used_banks;
}

// Replays first, then fills, then new requests.
void LoadStoreUnit::step_bank(unsigned index, Cycle now) {
  Bank& bank = banks_[index];
  if (!bank.replays.empty()) {
    if (answer(cache_port_, bank.replays.front().load, now)) bank.replays.pop();
  } else if (!bank.fills.empty() && bank.fills.front().due <= now) {
    const std::uint32_t line = bank.fills.front().line;
    bank.fills.pop();
    tags_.fill(line);
    for (unsigned left = bank.misses.size(); left != 0; --left) {
      const Request miss = bank.misses.front();
      bank.misses.pop();
      (miss.line == line ? bank.replays : bank.misses).push() = miss;
    }
  } else if (!bank.requests.empty() && serve(index, bank.requests.front(), now)) {
    bank.requests.pop();
  }
  const bool idle = (bank.requests.size() | bank.replays.size() | bank.fills.size()) == 0;
  working_banks_ &= ~(bit(index) & mask_if(idle));
}

// Write-through, with no allocation on a write.
bool LoadStoreUnit::serve(unsigned index, Request request, Cycle now) {
  Bank& bank = banks_[index];
  // A bank cannot tell a hit beforehand, so it takes nothing that it could not handle as a miss.
  if (bank.to_dram.full() || bank.misses.full()) return false;
  const auto send = [&](DramRequest::Kind kind) {
    bank.to_dram.push() = {kind, request.line};
    sending_banks_ |= bit(index);
  };
  if (request.load == no_load) {
    send(DramRequest::Kind::write);
    return true;
  }
  if (!tags_.holds(request.line)) {
    if (!bank.misses.any_of([&](const Request& miss) { return miss.line == request.line; })) {
      send(DramRequest::Kind::data_read);
    }
    bank.misses.push() = request;
    ++statistics_.dcache_misses;
  } else if (!answer(cache_port_, request.load, now)) {
    return false;
  }
  ++statistics_.dcache_reads;
  return true;
}

void LoadStoreUnit::send_to_dram(Cycle now) {
  last_sender_ = next_in_turn(sending_banks_, last_sender_);
  auto& queue = banks_[last_sender_].to_dram;
  dram_.send(core_, queue.front(), now);
  queue.pop();
  if (queue.empty()) sending_banks_ &= ~bit(last_sender_);
}

bool LoadStoreUnit::answer(ResponsePort& port, unsigned index, Cycle now) {
  Load& load = loads_[index];
  if (port.used_at != now) {
    const Cycle written = scoreboard_.book_write_back(now, port.latency);
    if (written == never) return false;
    port.used_at = now;
    port.load = index;
    load.complete = std::max(load.complete, written);
  } else if (port.load != index) {
    return false;
  }
  if (--load.unanswered == 0) {
    scoreboard_.hold(load.warp, load.rd, load.complete);
    load.free_at = load.complete - address_cycles;
  }
  return true;
}

}  // namespace aesbench::vortex
