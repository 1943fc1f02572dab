#include "aesbench/cpu.hpp"

#include <cpu_features_macros.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <map>
#include <vector>

#include "api/text.hpp"

#if defined(CPU_FEATURES_ARCH_X86)
#include <cpuinfo_x86.h>
#elif defined(CPU_FEATURES_ARCH_AARCH64)
#include <cpuinfo_aarch64.h>
#elif defined(CPU_FEATURES_ARCH_ARM)
#include <cpuinfo_arm.h>
#endif

namespace aesbench {
namespace {

struct Cpu {
  std::string name;
  CpuHas has;
  const char* multiplier_name;
};

Cpu identify() {
#if defined(CPU_FEATURES_ARCH_X86)
  const auto info = cpu_features::GetX86Info();
  const auto& found = info.features;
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
           .avx512vl = found.avx512vl != 0},
          "pclmulqdq"};
#elif defined(__riscv)
  // cpu_features knows none of RISC-V's extensions for cryptography.
  std::map<std::string, std::string> fields = {{"uarch", "unnamed"}};
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    fields[std::string(trim(line.substr(0, colon)))] = trim(line.substr(colon + 1));
  }
  const auto has = [&](const char* name) { return fields["isa"].find(name) != std::string::npos; };
  return {fmt::format("RISC-V ({})", fields["uarch"]),
          {.aes = has("_zkne") || has("_zvkned"),
           .carryless_multiply = has("_zbc") || has("_zbkc") || has("_zvbc")},
          "clmul"};
#else
#if defined(CPU_FEATURES_ARCH_AARCH64)
  const auto info = cpu_features::GetAarch64Info();
  const bool neon = info.features.asimd != 0;
#else
  const auto info = cpu_features::GetArmInfo();
  const bool neon = info.features.neon != 0;
#endif
  const auto& found = info.features;
  return {fmt::format("ARM (implementer {:#x} part {:#x})", info.implementer, info.part),
          {.aes = found.aes != 0, .carryless_multiply = found.pmull != 0, .neon = neon},
          "pmull"};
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
