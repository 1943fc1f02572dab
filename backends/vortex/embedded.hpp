// The ELF files that the build makes from kernels/.
#pragma once

#include <string_view>

namespace aesbench::embedded {

std::string_view vortex_tuned();
std::string_view vortex_native();
std::string_view vortex_software();
std::string_view vortex_ttable();
std::string_view vortex_tuned_paper();
std::string_view vortex_native_paper();

std::string_view vortex_tuned_bursts();
std::string_view vortex_tuned_bursts_paper();
std::string_view vortex_tuned_bursts_zbkc();
std::string_view vortex_ttable_bursts();
std::string_view vortex_ttable_bursts_zbkc();

// Only in the library of the paper's experiments.
std::string_view vortex_sha256_software();
std::string_view vortex_sha256_hybrid();
std::string_view vortex_sha256_native();

}  // namespace aesbench::embedded
