#pragma once

#include <string>

#pragma GCC visibility push(default)
namespace aesbench {

// The host's processor, for the `device` column of backends that run on it.
const std::string& cpu_name();

// What the processor offers, and the system lets programs use.
struct CpuHas {
  bool aes = false;
  bool carryless_multiply = false;  // PCLMULQDQ or PMULL
  // x86 only.
  bool sse4_1 = false;
  bool avx = false;
  bool avx2 = false;
  bool bmi2 = false;
  bool vaes = false;
  bool vpclmulqdq = false;
  bool avx512f = false;
  bool avx512bw = false;
  bool avx512vl = false;
  bool two_wide_aes_units = false;  // it starts two AES rounds on 512 bits in each cycle
  // ARM only.
  bool neon = false;
};

const CpuHas& cpu_has();

// Those that matter most to AES, separated by blanks.
std::string cpu_extensions();

}  // namespace aesbench
#pragma GCC visibility pop
