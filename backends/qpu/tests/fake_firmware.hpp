// A Raspberry Pi as the driver sees it: a device tree, a mailbox, memory and V3D's registers, with
// the emulator behind them. It spells out its own tags and layouts, to check the driver's.
//
// The QPUs see memory through a cache that forgets nothing by itself. So unless both of its levels
// are cleared before a launch, they get the bytes that they saw last time. And unless
// `has_threads` is set, no launch runs before the driver waits for it.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <set>

#include "qpu/board/system.hpp"
#include "qpu/emulator/machine.hpp"

namespace aesbench::qpu::test {

class FakeFirmware : public System {
 public:
  using Message = std::vector<std::uint32_t>;

  explicit FakeFirmware(const std::string& chip = "bcm2836")
      : memory_(chip == "bcm2835" ? 0x40000000 : 0xc0000000) {
    put("proc/device-tree/compatible", std::string("raspberrypi,x\0brcm,", 19) + chip);
    put("proc/device-tree/model", std::string("Fake Pi\0", 8));
    put("proc/device-tree/soc/ranges", std::string("\x7e\0\0\0\x3f\0\0\0\1\0\0\0", 12));
    std::filesystem::create_directories(root_ / "run");
    registers_[0xe2c / 4] = 0xffff;
    put("proc/device-tree/soc/v3d@7ec00000/compatible", "brcm,vc4-v3d");
    put("proc/device-tree/soc/v3d@7ec00000/status", std::string("disabled\0", 9));
  }
  ~FakeFirmware() override { std::filesystem::remove_all(root_); }

  void put(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << contents;
  }

  bool has_threads = false;

  // Failures.
  int mailbox_error = 0, memory_error = 0, map_error = 0;
  std::map<std::uint32_t, int> ioctl_errors;
  std::map<std::uint32_t, std::uint32_t> answers;
  std::uint32_t unknown_tag = 0, refused_tag = 0;
  std::optional<unsigned> dead_register;  // writes to it are lost
  bool stuck = false;                     // no job ends until the power has been off
  bool power_stays_on = false;
  std::uint32_t measured_hz = 249999000, max_hz = 250000000;
  std::function<void(Memory&, const Job&)> after_launch;

  // What happened.
  std::vector<Message> messages;
  std::map<std::uint32_t, BusAddress> allocations;
  int locked = 0, freed_unwiped = 0;
  std::size_t abandoned = 0;  // mappings
  bool enabled = false;
  Clock longest_launch = 0;

  bool clean() const {
    return allocations.empty() && locked == 0 && freed_unwiped == 0 && !enabled;
  }

  std::filesystem::path root() const override { return root_; }
  std::chrono::milliseconds lock_patience() const override { return {}; }
  std::chrono::milliseconds launch_patience() const override {
    return std::chrono::milliseconds(stuck ? 1 : 900);
  }
  std::launch second_thread() const override {
    return has_threads ? std::launch::async : std::launch::deferred;
  }
  int open_mailbox() override { return mailbox_error; }
  int open_memory() override { return memory_error; }
  void unmap(volatile std::uint32_t*, std::size_t) override {}
  void abandon(volatile std::uint32_t*, std::size_t) override { ++abandoned; }

  int map(std::uint32_t physical, std::size_t bytes, volatile std::uint32_t*& words) override {
    if (map_error != 0) return map_error;
    if (physical == 0x3fc00000) {
      EXPECT_TRUE(enabled) << "V3D's registers are dead until it is enabled";
      words = registers_.data();
      return 0;
    }
    for (const auto& [handle, bus] : allocations) {
      if ((bus & 0x3fffffff) != physical) continue;
      EXPECT_LE(bytes, 4 * dram_.at(handle).size());
      words = dram_.at(handle).data();
      return 0;
    }
    return EINVAL;
  }

  int property(std::uint32_t* message) override {
    messages.emplace_back(message, message + message[0] / 4);
    EXPECT_EQ(message[0], 24 + message[3]);
    EXPECT_EQ(messages.back().back(), 0);
    const std::uint32_t tag = message[2];
    if (ioctl_errors.contains(tag)) return ioctl_errors[tag];
    message[1] = tag == refused_tag ? 0x80000001 : 0x80000000;
    if (tag == refused_tag || tag == unknown_tag) return 0;
    message[5] = answers.contains(tag) ? answers[tag] : handle(tag, message + 5);
    message[4] = 0x80000000 | message[3];
    return 0;
  }

  std::uint32_t load(const volatile std::uint32_t& mapped) override {
    if (!enabled && !power_stays_on) return 0xdeadbeef;
    if (offset_of(mapped) == 0) return 0x02443356;
    if (offset_of(mapped) != 0x43c) return mapped;
    if (!queue_.empty() && !stuck) {
      EXPECT_EQ(registers_[0xe2c / 4], 0U) << "the firmware would take this launch's interrupt";
      run(queue_);
      ended_ += std::exchange(queue_, {}).size();
    }
    return ended_ << 16;
  }

  void store(volatile std::uint32_t& mapped, std::uint32_t value) override {
    EXPECT_TRUE(enabled);
    const unsigned offset = offset_of(mapped);
    if (offset == dead_register) return;
    mapped = value;
    if (offset == 0x020) level_2_clear_ = (value & 4) != 0;
    if (offset == 0x024) slices_clear_ = (value & 0x0f0f0f0f) == 0x0f0f0f0f;
    if (offset == 0x430) queue_.push_back({.uniforms = registers_[0x434 / 4], .code = value});
    if (offset == 0x43c && (value & 0x10000) != 0) ended_ = 0;
  }

 private:
  // Aligned as a page is, as far as the driver's copies care.
  struct Pages {
    struct alignas(64) Line {
      std::uint32_t words[16];
    };
    std::vector<Line> lines;

    std::uint32_t* data() { return lines.front().words; }
    std::size_t size() const { return 16 * lines.size(); }
    std::span<std::uint32_t> words() { return {data(), size()}; }
  };

  unsigned offset_of(const volatile std::uint32_t& mapped) const {
    return 4 * (&mapped - registers_.data());
  }

  void switch_power(bool on) {
    enabled = on;
    if (on) registers_[0xe2c / 4] = 0xffff;
    if (on || power_stays_on) return;
    registers_ = {};
    queue_.clear();
    stuck = false;
  }

  std::uint32_t handle(std::uint32_t tag, std::uint32_t* values) {
    switch (tag) {
      case 0x30012:
        switch_power(values[0] != 0);
        return 0;
      case 0x3000c:
        allocations[++handles_] = memory_.allocate(values[0]);
        dram_[handles_].lines.resize(values[0] / 64);
        std::ranges::fill(dram_[handles_].words(), ~0U);
        return handles_;
      case 0x3000d:
        ++locked;
        return allocations.at(values[0]);
      case 0x3000e:
        --locked;
        return 0;
      case 0x3000f: {
        const auto words = dram_.at(values[0]).words();
        freed_unwiped +=
            std::ranges::any_of(words, [](auto word) { return word != 0 && word != ~0U; });
        dram_.erase(values[0]);
        cached_.erase(values[0]);
        memory_.release(allocations.extract(values[0]).mapped());
        return 0;
      }
      case 0x30011:
        if (values[2] == 0) level_2_clear_ = slices_clear_ = true;
        return execute(values[0], values[1]);
      case 0x30002:
      case 0x30047:
        values[1] = values[0] != 5 ? 0 : tag == 0x30047 ? measured_hz : 250000000;
        return values[0];
      case 0x30004:
        values[1] = values[0] == 5 ? max_hz : 0;
        return values[0];
      case 0x30006:
        values[1] = 48500;
        return 0;
      default:
        return 0;
    }
  }

  std::uint32_t execute(std::uint32_t count, BusAddress control) {
    EXPECT_TRUE(enabled);
    EXPECT_NE(registers_[0xe2c / 4], 0U) << "the firmware would wait for an interrupt in vain";
    std::vector<Job> jobs;
    for (const auto& [handle, bus] : allocations) {
      const std::uint32_t* words = dram_.at(handle).data();
      for (std::size_t i = 0; i < count && bus == control; ++i) {
        jobs.push_back({.uniforms = words[2 * i], .code = words[2 * i + 1]});
      }
    }
    run(jobs);
    return 0;
  }

  void run(const std::vector<Job>& jobs) {
    if (level_2_clear_ && slices_clear_) cached_.clear();
    level_2_clear_ = slices_clear_ = false;
    std::map<std::uint32_t, std::vector<std::uint32_t>> before;
    for (const auto& [handle, bus] : allocations) {
      std::vector<std::uint32_t>& seen = memory_.region(bus, "").words;
      if (cached_.insert(handle).second) std::ranges::copy(dram_.at(handle).words(), seen.begin());
      before[handle] = seen;
    }
    run_and_count(jobs);
    if (after_launch) after_launch(memory_, jobs[0]);
    // Only what the QPUs changed, since the host may be filling another buffer.
    for (const auto& [handle, bus] : allocations) {
      const std::uint32_t *seen = memory_.region(bus, "").words.data(),
                          *old = before[handle].data();
      std::uint32_t* const stored = dram_.at(handle).data();
      for (std::size_t i = 0, count = before[handle].size(); i < count; ++i) {
        if (seen[i] != old[i]) stored[i] = seen[i];
      }
    }
  }

  void run_and_count(const std::vector<Job>& jobs) {
    if (std::exchange(registers_[0x670 / 4], 0) == 0xffff) machine_.counters() = {};
    longest_launch = std::max(longest_launch, machine_.run(jobs));
    const Counters& c = machine_.counters();
    std::map<std::uint32_t, std::uint64_t> sources = {
        {13, c.idle_clocks},    {16, c.execute_clocks}, {17, c.tmu_stall_clocks},
        {20, c.icache_hits},    {21, c.icache_misses},  {22, c.uniform_hits},
        {23, c.uniform_misses}, {24, c.tmu_quads},      {25, c.tmu_misses},
        {28, c.l2_hits},        {29, c.l2_misses}};
    for (unsigned n = 0; n < 16; ++n) {
      const std::uint32_t wanted = 0x80000000 | 1U << n;
      if ((registers_[0x674 / 4] & wanted) != wanted) continue;
      registers_[0x680 / 4 + 2 * n] = sources[registers_[0x684 / 4 + 2 * n]];
    }
  }

  std::filesystem::path root_ = testing::TempDir() + "fake-pi-" + std::to_string(getpid());
  std::map<std::uint32_t, Pages> dram_;  // what the ARM maps
  Memory memory_;                        // what the QPUs see
  std::set<std::uint32_t> cached_;
  bool level_2_clear_ = false, slices_clear_ = false;
  std::vector<Job> queue_;
  std::uint32_t ended_ = 0;
  Machine machine_{memory_, {}};
  std::array<std::uint32_t, 1024> registers_{};
  std::uint32_t handles_ = 0;
};

}  // namespace aesbench::qpu::test
