// A Raspberry Pi as the driver sees it: a device tree, a mailbox, memory and V3D's registers, with
// the emulator behind them. It spells out its own tags and layouts, to check the driver's.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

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
    registers_[0] = 0x02443356;
  }
  ~FakeFirmware() override { std::filesystem::remove_all(root_); }

  void put(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << contents;
  }

  // Failures.
  int mailbox_error = 0, memory_error = 0, map_error = 0;
  std::map<std::uint32_t, int> ioctl_errors;
  std::map<std::uint32_t, std::uint32_t> answers;
  std::uint32_t unknown_tag = 0, refused_tag = 0;
  std::function<void(Memory&, const Job&)> after_launch;

  // What happened.
  std::vector<Message> messages;
  std::map<std::uint32_t, BusAddress> allocations;
  int locked = 0, freed_unwiped = 0;
  bool enabled = false;
  Clock longest_launch = 0;

  bool clean() const {
    return allocations.empty() && locked == 0 && freed_unwiped == 0 && !enabled;
  }

  std::filesystem::path root() const override { return root_; }
  std::chrono::milliseconds lock_patience() const override { return {}; }
  int open_mailbox() override { return mailbox_error; }
  int open_memory() override { return memory_error; }
  void unmap(volatile std::uint32_t*, std::size_t) override {}
  void abandon(volatile std::uint32_t*, std::size_t) override {}

  int map(std::uint32_t physical, std::size_t bytes, volatile std::uint32_t*& words) override {
    if (map_error != 0) return map_error;
    if (physical == 0x3fc00000) {
      EXPECT_TRUE(enabled) << "V3D's registers are dead until it is enabled";
      words = registers_.data();
      return 0;
    }
    for (const auto& [handle, bus] : allocations) {
      if ((bus & 0x3fffffff) != physical) continue;
      words = reinterpret_cast<std::uint32_t*>(memory_.bytes(bus, bytes).data());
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

 private:
  std::uint32_t handle(std::uint32_t tag, std::uint32_t* values) {
    switch (tag) {
      case 0x30012:
        enabled = values[0] != 0;
        return 0;
      case 0x3000c: {
        const BusAddress bus = allocations[++handles_] = memory_.allocate(values[0]);
        std::ranges::fill(memory_.region(bus, "").words, ~0U);
        return handles_;
      }
      case 0x3000d:
        ++locked;
        return allocations.at(values[0]);
      case 0x3000e:
        --locked;
        return 0;
      case 0x3000f: {
        const auto& words = memory_.region(allocations.at(values[0]), "").words;
        freed_unwiped +=
            std::ranges::any_of(words, [](auto word) { return word != 0 && word != ~0U; });
        memory_.release(allocations.extract(values[0]).mapped());
        return 0;
      }
      case 0x30011:
        return execute(values[0], values[1]);
      case 0x30002:
      case 0x30047:
        values[1] = values[0] != 5 ? 0 : tag == 0x30047 ? 249999000 : 250000000;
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
    const auto& words = memory_.region(control, "").words;
    std::vector<Job> jobs;
    for (std::size_t i = 0; i < count; ++i)
      jobs.push_back({.uniforms = words[2 * i], .code = words[2 * i + 1]});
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
    if (after_launch) after_launch(memory_, jobs[0]);
    return 0;
  }

  std::filesystem::path root_ = testing::TempDir() + "fake-pi-" + std::to_string(getpid());
  Memory memory_;
  Machine machine_{memory_, {}};
  std::array<std::uint32_t, 1024> registers_{};
  std::uint32_t handles_ = 0;
};

}  // namespace aesbench::qpu::test
