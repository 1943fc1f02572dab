#include "aesbench/cpu.hpp"

#include <cpu_features_macros.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <vector>

#include "api/text.hpp"

#if defined(CPU_FEATURES_ARCH_X86)
#include <cpuinfo_x86.h>
#elif !defined(__riscv)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace aesbench {
namespace {

struct Cpu {
  std::string name;
  CpuHas has;
  const char* multiplier_name;
};

// Those of the last CPU.
[[maybe_unused]] std::map<std::string, std::string> fields_of_cpuinfo() {
  std::map<std::string, std::string> fields;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    fields[std::string(trim(line.substr(0, colon)))] = trim(line.substr(colon + 1));
  }
  return fields;
}

Cpu identify() {
#if defined(CPU_FEATURES_ARCH_X86)
  const auto info = cpu_features::GetX86Info();
  const auto& found = info.features;
  const bool is_zen_5_or_later =
      std::string_view(info.vendor) == "AuthenticAMD" && info.family >= 26;
  return {fmt::format("{} (family {} model {})", trim(info.brand_string), info.family, info.model),
          {.aes = found.aes != 0,
           .carryless_multiply = found.pclmulqdq != 0,
           .sse4_1 = found.sse4_1 != 0,
           .avx = found.avx != 0,
           .avx2 = found.avx2 != 0,
           .bmi2 = found.bmi2 != 0,
           .vaes = found.vaes != 0,
           .vpclmulqdq = found.vpclmulqdq != 0,
           .avx512f = found.avx512f != 0,
           .avx512bw = found.avx512bw != 0,
           .avx512vl = found.avx512vl != 0,
           .two_wide_aes_units = is_zen_5_or_later},
          "pclmulqdq"};
#elif defined(__riscv)
  auto fields = fields_of_cpuinfo();
  const auto has = [&](const char* name) { return fields["isa"].find(name) != std::string::npos; };
  return {fields["uarch"].empty() ? "RISC-V" : fmt::format("RISC-V ({})", fields["uarch"]),
          {.aes = has("_zkne") || has("_zvkned"),
           .carryless_multiply = has("_zbc") || has("_zbkc") || has("_zvbc")},
          "clmul"};
#else
  // Not from cpu_features. Debian's build of it prints a line to stdout where AT_HWCAP2 is zero, as
  // it is on most boards.
  const unsigned long first = getauxval(AT_HWCAP);
#if defined(__aarch64__)
  const CpuHas has{.aes = (first & HWCAP_AES) != 0,
                   .carryless_multiply = (first & HWCAP_PMULL) != 0,
                   .neon = (first & HWCAP_ASIMD) != 0};
#else
  const unsigned long second = getauxval(AT_HWCAP2);
  const CpuHas has{.aes = (second & HWCAP2_AES) != 0,
                   .carryless_multiply = (second & HWCAP2_PMULL) != 0,
                   .neon = (first & HWCAP_NEON) != 0};
#endif
  auto fields = fields_of_cpuinfo();
  const auto number = [&](const char* name) {
    return std::strtoul(fields[name].c_str(), nullptr, 16);
  };
  return {fmt::format("ARM (implementer {:#x} part {:#x})", number("CPU implementer"),
                      number("CPU part")),
          has, "pmull"};
#endif
}

const Cpu& this_cpu() {
  static const Cpu cpu = identify();
  return cpu;
}

}  // namespace

const std::string& cpu_name() { return this_cpu().name; }

const CpuHas& cpu_has() { return this_cpu().has; }

std::string cpu_extensions() {
  const CpuHas& has = cpu_has();
  std::vector<const char*> present;
  if (has.aes) present.push_back("aes");
  if (has.carryless_multiply) present.push_back(this_cpu().multiplier_name);
  if (has.avx2) present.push_back("avx2");
  if (has.vaes) present.push_back("vaes");
  if (has.avx512f) present.push_back("avx512f");
  if (has.neon) present.push_back("neon");
  return fmt::to_string(fmt::join(present, " "));
}

}  // namespace aesbench
