// The machine's counters and limits, against stand-ins for its files and its firmware.
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "aesbench/error.hpp"
#include "system/affinity.hpp"
#include "system/core_kinds.hpp"
#include "system/machine.hpp"
#include "system/memory_limit.hpp"
#include "system/perf_counter.hpp"
#include "system/pi_firmware.hpp"
#include "system/process.hpp"
#include "system/rapl.hpp"

namespace aesbench {
namespace {

namespace fs = std::filesystem;

struct Files : testing::Test {
  ~Files() override { fs::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << "\n";
  }
  void add_zone(const std::string& zone, const char* name, const char* microjoules) const {
    write(zone + "/name", name);
    write(zone + "/max_energy_range_uj", "65532610987");
    write(zone + "/energy_uj", microjoules);
  }

  fs::path root = testing::TempDir() + "aesbench-" + std::to_string(getpid());
};

TEST_F(Files, RaplAddsUpThePackagesThroughAWrap) {
  add_zone("intel-rapl:0", "package-0", "1000000");
  add_zone("intel-rapl:1", "package-1", "65531610987");
  const auto others = {"intel-rapl:0:0", "intel-rapl:2", "intel-rapl-mmio:0"};
  add_zone("intel-rapl:0:0", "core", "0");
  add_zone("intel-rapl:2", "psys", "0");
  add_zone("intel-rapl-mmio:0", "package-0", "0");
  const auto meter = rapl_meter(root);
  ASSERT_TRUE(meter);
  const auto joules = meter->joules_during([&] {
    write("intel-rapl:0/energy_uj", "3000000");
    write("intel-rapl:1/energy_uj", "500000");
    for (const std::string zone : others) write(zone + "/energy_uj", "9000000");
  });
  EXPECT_DOUBLE_EQ(joules.value_or(0), 2 + 1.5);
  EXPECT_FALSE(meter->joules_during([&] { fs::remove(root / "intel-rapl:1/energy_uj"); }));
  EXPECT_FALSE(rapl_meter(root));
  EXPECT_FALSE(rapl_meter(root / "absent"));
}

TEST(Pmic, AddsUpTheRailsThatHaveACurrent) {
  const auto meter = pmic_meter([](const char*) {
    return " 3V3_SYS_A current(1)=0.50000000A\n  VDD_CORE_A current(7)=2.00000000A\n"
           " 3V3_SYS_V volt(9)=3.00000000V\n  VDD_CORE_V volt(15)=0.75000000V\n"
           "   EXT5V_V volt(24)=5.10000000V\n";
  });
  ASSERT_TRUE(meter);
  using Clock = std::chrono::steady_clock;
  const auto began = Clock::now();
  const auto joules =
      meter->joules_during([] { std::this_thread::sleep_for(std::chrono::milliseconds(500)); });
  EXPECT_GE(joules, 3 * 0.5);
  EXPECT_LE(joules, 3 * std::chrono::duration<double>(Clock::now() - began).count());
  for (const char* answer :
       {"", "error=1 error_msg=\"Command not registered\"\n", "VDD_CORE_A current(7)=2.0A\n"}) {
    EXPECT_FALSE(pmic_meter([&](const char*) { return answer; }));
  }
}

TEST_F(Files, AMemoryLimitMayBeOnAParentGroup) {
  write("proc/self/cgroup", "0::/slurm/job_7/step_0");
  write("proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max");
  write("sys/fs/cgroup/slurm/job_8/memory.max", "1");
  EXPECT_EQ(cgroup_memory_limit(root), std::nullopt);
  write("sys/fs/cgroup/slurm/job_7/memory.max", "2000");
  write("sys/fs/cgroup/slurm/memory.max", "3000");
  EXPECT_EQ(cgroup_memory_limit(root), 2000U);
}

TEST_F(Files, AMemoryLimitMayBeOfVersion1InAContainer) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc/job\n0::/");
  write("proc/self/mountinfo",
        "31 25 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
        "32 25 0:28 /docker/abc /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4096");
  EXPECT_EQ(cgroup_memory_limit(root), 4096U);
}

TEST_F(Files, ABigLittleBoardNamesTheCoresThatRan) {
  const auto core = [](const std::string& number, const std::string& part) {
    return "processor\t: " + number + "\nCPU implementer\t: 0x41\nCPU part\t: " + part + "\n\n";
  };
  const std::string little = "ARM (implementer 0x41 part 0xd05)";
  const std::string big = "ARM (implementer 0x41 part 0xd0b)";
  write("proc/cpuinfo", core("0", "0xd05") + core("1", "0xd05") + core("2", "0xd0b"));
  EXPECT_EQ(name_of_cores(big, {0, 1}, root), little);
  EXPECT_EQ(name_of_cores(big, {2}, root), big);
  EXPECT_EQ(name_of_cores(big, {1, 2}, root), little + " + " + big);

  write("sys/devices/system/cpu/cpu2/cpu_capacity", "1024");
  const std::vector<CoreKind> kinds = kinds_of_cores(big, {0, 1, 2}, root);
  ASSERT_EQ(kinds.size(), 2);
  EXPECT_EQ(std::pair(kinds[0].name, kinds[0].cpus),
            std::pair(std::string("Cortex-A76"), CpuList{2}));
  EXPECT_EQ(std::pair(kinds[1].name, kinds[1].cpus),
            std::pair(std::string("Cortex-A55"), (CpuList{0, 1})));
}

TEST_F(Files, SoDoesAHybridIntel) {
  EXPECT_EQ(name_of_cores("i5", {9}, root), "i5");
  write("sys/devices/cpu_core/cpus", "0-3");
  write("sys/devices/cpu_atom/cpus", "4-7,9");
  EXPECT_EQ(name_of_cores("i5", {3}, root), "i5 P-core");
  EXPECT_EQ(name_of_cores("i5", {9}, root), "i5 E-core");
  EXPECT_EQ(kinds_of_cores("i5", {3, 9}, root).at(1).name, "E-core");
}

TEST_F(Files, PowerSavingIsWhatHoldsTheClockDown) {
  const std::string policy = "sys/devices/system/cpu/cpu1/cpufreq/";
  write(policy + "cpuinfo_max_freq", "2400000");
  write(policy + "scaling_max_freq", "2400000");
  EXPECT_EQ(power_saving({0, 1}, root), "");
  write(policy + "scaling_governor", "powersave");
  EXPECT_EQ(power_saving({0, 1}, root), "its CPU governor is powersave");
  write(policy + "energy_performance_preference", "balance_performance");
  EXPECT_EQ(power_saving({0, 1}, root), "");
  write(policy + "scaling_max_freq", "1200000");
  EXPECT_EQ(power_saving({0, 1}, root), "its clock is limited to 1200 of 2400 MHz");
  EXPECT_EQ(power_saving({0}, root), "");
}

TEST_F(Files, ABoardAndItsSystemAreNamed) {
  EXPECT_EQ(board_name(root), "");
  write("proc/device-tree/model", std::string("Raspberry Pi 4; Model B\0", 24));
  write("etc/os-release", "NAME=Other\nPRETTY_NAME=\"OpenWrt 23.05\"");
  EXPECT_EQ(board_name(root), "Raspberry Pi 4 Model B");
  EXPECT_TRUE(system_name(root).starts_with("OpenWrt 23.05, Linux "));
}

TEST(Affinity, PinsAndLetsGo) {
  const CpuList all = usable_cpus();
  EXPECT_EQ(parse_cpu_list(format_cpu_list(all)), all);
  {
    const Pinned pinned({all.back()});
    EXPECT_EQ(usable_cpus(), CpuList{all.back()});
  }
  EXPECT_EQ(usable_cpus(), all);
  EXPECT_EQ(format_cpu_list({0, 2, 3, 4, 7}), "0,2-4,7");
  for (const char* bad : {"x", "1-0", "-1", "0-", "9000", "0..4294967295"}) {
    EXPECT_THROW(parse_cpu_list(bad), InputError) << bad;
  }
}

TEST(Process, ListsItsOtherThreads) {
  std::atomic<int> id = 0;
  const std::jthread poller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) id = gettid();
  });
  while (id == 0) std::this_thread::yield();
  EXPECT_EQ(std::ranges::count(other_threads(), id.load()), 1);
  EXPECT_EQ(std::ranges::count(other_threads(), gettid()), 0);
}

TEST(PerfCounter, CountsForItsOwnThread) {
  const PerfCounter counter(PerfCounter::Event::nanoseconds);
  const auto before = counter.read();
  if (!before) GTEST_SKIP() << "perf_event_open is not allowed here";
  for (const std::clock_t began = std::clock(); std::clock() - began < CLOCKS_PER_SEC / 50;) {
  }
  EXPECT_GT(counter.read().value_or(*before).count - before->count, 10'000'000U);
}

}  // namespace
}  // namespace aesbench
