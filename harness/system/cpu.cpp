#include "aesbench/cpu.hpp"

#include <cpu_features_macros.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <initializer_list>
#include <utility>

#include "api/text.hpp"

#if defined(CPU_FEATURES_ARCH_X86)
#include <cpuinfo_x86.h>
#elif defined(CPU_FEATURES_ARCH_AARCH64)
#include <cpuinfo_aarch64.h>
#else
#include <cpuinfo_arm.h>
#endif

namespace aesbench {
namespace {

struct Cpu {
  std::string name;
  std::vector<std::pair<const char*, bool>> extensions;
};

Cpu identify() {
#if defined(CPU_FEATURES_ARCH_X86)
  const auto info = cpu_features::GetX86Info();
  const auto& has = info.features;
  return {fmt::format("{} (family {} model {})", trim(info.brand_string), info.family, info.model),
          {{"aes", has.aes != 0},
           {"pclmulqdq", has.pclmulqdq != 0},
           {"avx2", has.avx2 != 0},
           {"vaes", has.vaes != 0},
           {"avx512f", has.avx512f != 0}}};
#else
#if defined(CPU_FEATURES_ARCH_AARCH64)
  const auto info = cpu_features::GetAarch64Info();
  const bool neon = info.features.asimd != 0;
#else
  const auto info = cpu_features::GetArmInfo();
  const bool neon = info.features.neon != 0;
#endif
  return {fmt::format("ARM (implementer {:#x} part {:#x})", info.implementer, info.part),
          {{"aes", info.features.aes != 0}, {"pmull", info.features.pmull != 0}, {"neon", neon}}};
#endif
}

const Cpu& this_cpu() {
  static const Cpu cpu = identify();
  return cpu;
}

}  // namespace

const std::string& cpu_name() { return this_cpu().name; }

std::string cpu_extensions() {
  std::vector<const char*> present;
  for (const auto& [name, has] : this_cpu().extensions) {
    if (has) present.push_back(name);
  }
  return fmt::to_string(fmt::join(present, " "));
}

}  // namespace aesbench
