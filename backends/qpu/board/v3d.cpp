#include "qpu/board/v3d.hpp"

#include <thread>

namespace aesbench::qpu {
namespace {

// Byte offsets, under Broadcom's names.
namespace v3d {
constexpr std::uint32_t base = 0xc00000, bytes = 4096;
constexpr unsigned ident0 = 0x000, l2cactl = 0x020, slcactl = 0x024;
constexpr unsigned srqpc = 0x430, srqua = 0x434, srqcs = 0x43c;
constexpr unsigned pctrc = 0x670, pctre = 0x674, pctr0 = 0x680, pctrs0 = 0x684, counter_step = 8;
constexpr unsigned dbcfg = 0xe00, dbqite = 0xe2c, dbqitc = 0xe30;
}  // namespace v3d

}  // namespace

std::unique_ptr<V3d> V3d::map(System& system, std::uint32_t peripherals) {
  volatile std::uint32_t* registers = nullptr;
  if (peripherals == 0 || system.map(peripherals + v3d::base, v3d::bytes, registers) != 0) {
    return nullptr;
  }
  std::unique_ptr<V3d> mapped(new V3d(system, registers));
  if (!mapped->powered()) return nullptr;
  mapped->choose_counters();
  return mapped;
}

V3d::~V3d() { system_.unmap(registers_, v3d::bytes); }

bool V3d::powered() const {
  constexpr std::uint32_t v3d_version_2 = 0x02443356;
  return get(v3d::ident0) == v3d_version_2;
}

void V3d::choose_counters() {
  constexpr std::uint32_t counting = 0x80000000;
  unsigned used = 0;
  for (const CounterInfo& counter : counter_list) {
    if (counter.source) set(v3d::pctrs0 + v3d::counter_step * used++, *counter.source);
  }
  set(v3d::pctre, counting | ((1U << used) - 1));
}

void V3d::clear_counters() { set(v3d::pctrc, 0xffff); }

Counters V3d::counters() const {
  Counters counters;
  unsigned used = 0;
  for (const CounterInfo& counter : counter_list) {
    if (counter.source) counters.*counter.member = get(v3d::pctr0 + v3d::counter_step * used++);
  }
  return counters;
}

bool V3d::run(std::span<const Job> jobs) {
  constexpr std::uint32_t clear_level_2 = 4, clear_every_slice = 0x0f0f0f0f, reset_queue = 0x10180;
  // The firmware expects no interrupt from this launch. It gets its own choice back afterwards.
  const std::uint32_t configured = get(v3d::dbcfg), interrupts = get(v3d::dbqite);
  set(v3d::dbcfg, 0);
  set(v3d::dbqite, 0);
  set(v3d::l2cactl, clear_level_2);
  set(v3d::slcactl, clear_every_slice);
  set(v3d::srqcs, reset_queue);
  for (const Job& job : jobs) {
    set(v3d::srqua, job.uniforms);
    set(v3d::srqpc, job.code);
  }
  if (!wait_for(jobs.size())) return false;
  set(v3d::dbqitc, ~0U);
  set(v3d::dbqite, interrupts);
  set(v3d::dbcfg, configured);
  return true;
}

bool V3d::wait_for(std::size_t jobs) const {
  const auto deadline = std::chrono::steady_clock::now() + system_.launch_patience();
  for (;; std::this_thread::yield()) {
    // The clock first, so that being descheduled here is no timeout.
    const bool late = std::chrono::steady_clock::now() >= deadline;
    const std::uint32_t ended = get(v3d::srqcs) >> 16 & 0xff;
    if (ended == jobs) return true;
    if (late) return false;
  }
}

}  // namespace aesbench::qpu
