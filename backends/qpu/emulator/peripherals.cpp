#include "qpu/emulator/peripherals.hpp"

#include <algorithm>

namespace aesbench::qpu {

void Peripherals::start_launch(std::span<Qpu> qpus) {
  qpus_ = qpus;
  vpm_.start_launch(++launch_);
  mutex_owner_ = nullptr;
  semaphores_ = {};
  interrupted_ = false;
}

void Peripherals::check_ended(const Qpu& qpu) const {
  for (const TmuQueue& queue : qpu.tmus) {
    if (queue.requested != queue.collected)
      throw Fault("program ends with TMU results uncollected");
  }
  if (qpu.vpm.reads_left != 0) throw Fault("program ends with VPM reads outstanding");
  if (qpu.vpm.loading || qpu.vpm.storing) throw Fault("program ends without waiting for its DMA");
  if (mutex_owner_ == &qpu) throw Fault("program ends holding the mutex");
}

void Peripherals::check_all_ended() const {
  if (std::ranges::max(semaphores_) != 0) throw Fault("programs end with a semaphore above 0");
  if (!interrupted_) throw Fault("no program interrupted the host, so the launch would time out");
}

void Peripherals::wake(Qpu& sleeper, Clock now) {
  sleeper.status = Qpu::Status::running;
  sleeper.stall_until(now + clocks_per_instruction, counters_.sync_stall_clocks);
}

bool Peripherals::synchronise(Qpu& qpu, const Instruction& in) {
  if (in.load_kind == LoadKind::semaphore) {
    unsigned& count = semaphores_[in.immediate & 15];
    const bool decrement = (in.immediate & semaphore_decrement) != 0;
    if (count == (decrement ? 0 : 15)) {
      qpu.status = Qpu::Status::awaiting_semaphore;
      return false;
    }
    count = decrement ? count - 1 : count + 1;
    for (Qpu& other : qpus_) {
      if (other.status == Qpu::Status::awaiting_semaphore) wake(other, qpu.time);
    }
  } else if (in.read_a == address::mutex ||
             (in.read_b == address::mutex && in.signal != Signal::small_immediate)) {
    if (mutex_owner_ != nullptr) {
      qpu.status = Qpu::Status::awaiting_mutex;
      return false;
    }
    mutex_owner_ = &qpu;
  }
  return true;
}

void Peripherals::release_mutex(const Qpu& qpu) {
  if (mutex_owner_ != &qpu) throw Fault("release of a mutex that this QPU does not hold");
  mutex_owner_ = nullptr;
  Qpu* longest_waiting = nullptr;
  for (Qpu& other : qpus_) {
    if (other.status != Qpu::Status::awaiting_mutex) continue;
    if (longest_waiting == nullptr || other.time < longest_waiting->time) longest_waiting = &other;
  }
  if (longest_waiting != nullptr) wake(*longest_waiting, qpu.time);
}

Memory::Region& Peripherals::cached_region(BusAddress address, const char* access) {
  Memory::Region& region = memory_.region(address, access);
  if (region.stamp(address) == launch_) {
    throw Fault(
        fmt::format("{} at {:#010x}, in a line that this launch has stored to; the caches "
                    "would not see that",
                    access, address));
  }
  return region;
}

void Peripherals::read(Qpu& qpu, std::uint8_t address, bool in_b) {
  Vector& port = qpu.cells[in_b ? cell::port_b : cell::port_a];
  switch (address) {
    case address::uniform: {
      if (qpu.executed < qpu.uniforms_usable) throw Fault("uniform read too soon after unif_addr");
      const BusAddress from = qpu.next_uniform;
      if (from % 4 != 0) throw Fault("uniforms address is not a multiple of 4");
      port = splat(cached_region(from, "uniform read").word(from));
      qpu.stall_until(timing_.uniform(qpu.number, from, qpu.time), counters_.uniform_stall_clocks);
      qpu.next_uniform += 4;
      break;
    }
    case address::vpm:
      if (qpu.executed < qpu.vpm_readable) throw Fault("VPM read too soon after its setup");
      port = vpm_.read(qpu.vpm);
      break;
    case address::dma:
      qpu.stall_until(qpu.dma_done[in_b], counters_.dma_stall_clocks);
      [[fallthrough]];
    case address::vpm_setup: {
      const bool busy = qpu.time < qpu.dma_done[in_b];
      if (!busy) vpm_.finish(qpu.vpm, in_b);
      port = splat(busy ? 1 : 0);
      break;
    }
    default:
      break;
  }
}

void Peripherals::write(Qpu& qpu, std::uint8_t address, bool in_b, const Vector& value) {
  switch (address) {
    case address::r5: {
      Lanes spread = to_lanes(value);
      for (unsigned lane = 0; lane < lanes; ++lane) spread[lane] = spread[in_b ? 0 : lane & ~3U];
      qpu.cells[cell::r5] = to_vector(spread);
      break;
    }
    case address::tmu0:
    case address::tmu1:
      gather(qpu, address == address::tmu1 ? 1 : 0, value);
      break;
    case address::tmu_noswap:
      qpu.swaps_tmus = value.first() == 0 && qpu.number % ChipTiming::qpus_per_slice >= 2;
      qpu.tmus_usable = qpu.executed + 4;
      break;
    case address::uniform_address:
      qpu.next_uniform = value.first();
      qpu.uniforms_usable = qpu.executed + 3;
      break;
    case address::vpm:
      vpm_.write(qpu.vpm, value);
      break;
    case address::vpm_setup:
      if (in_b) {
        Vpm::set_up_output(qpu.vpm, value.first());
      } else if (Vpm::set_up_input(qpu.vpm, value.first())) {
        qpu.vpm_readable = qpu.executed + 4;
      }
      break;
    case address::dma:
      start_transfer(qpu, in_b, value.first());
      break;
    case address::mutex:
      release_mutex(qpu);
      break;
    case address::host_interrupt:
      if (value.first() != 0) interrupt();
      break;
    default:
      break;
  }
}

void Peripherals::start_transfer(Qpu& qpu, bool store, BusAddress address) {
  if (store && interrupted_) throw Fault("DMA store after the host was interrupted");
  const Vpm::Transfer moved = store ? vpm_.store(qpu.vpm, address) : vpm_.load(qpu.vpm, address);
  qpu.dma_done[store] = timing_.transfer(store, moved.memory_rows, moved.words, qpu.time);
}

void Peripherals::interrupt() {
  for (const Qpu& qpu : qpus_) {
    if (qpu.vpm.storing) throw Fault("host interrupted while a DMA store is unfinished");
  }
  interrupted_ = true;
}

void Peripherals::gather(Qpu& qpu, unsigned tmu, const Vector& addresses) {
  TmuQueue& queue = qpu.tmus[tmu];
  if (qpu.executed < qpu.tmus_usable) throw Fault("TMU write too soon after tmu_noswap");
  if (queue.requested - queue.collected == TmuQueue::depth) {
    throw Fault("more than 4 lookups outstanding on one TMU");
  }
  const TmuQueue& other = qpu.tmus[1 - tmu];
  if (queue.requested - queue.collected + other.requested - other.collected >=
      timing_.parameters().lookups_outstanding) {
    throw Fault("more lookups outstanding than qpu.lookups_outstanding allows");
  }
  Lanes values = to_lanes(addresses);
  Lanes lines;
  unsigned line_count = 0;
  Memory::Region* region = nullptr;
  for (std::uint32_t& value : values) {
    const BusAddress from = value;
    if (region == nullptr || from / line_bytes != lines[line_count - 1]) {
      lines[line_count++] = from / line_bytes;
      if (region == nullptr || !region->holds(from) || region->stamp(from) == launch_) {
        region = &cached_region(from, "TMU lookup");
      }
    }
    value = region->word(from);
  }
  const unsigned entry = queue.requested++ % TmuQueue::depth;
  queue.results[entry] = to_vector(values);
  queue.ready[entry] = timing_.gather(qpu.number, qpu.swaps_tmus ? 1 - tmu : tmu,
                                      std::span(lines).first(line_count), qpu.time);
}

void Peripherals::collect(Qpu& qpu, unsigned tmu) {
  TmuQueue& queue = qpu.tmus[tmu];
  if (queue.requested == queue.collected) throw Fault("ldtmu with no lookup outstanding");
  const unsigned entry = queue.collected++ % TmuQueue::depth;
  qpu.stall_until(queue.ready[entry], counters_.tmu_stall_clocks);
  qpu.cells[cell::r4] = queue.results[entry];
}

}  // namespace aesbench::qpu
