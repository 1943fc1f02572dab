// The assembly language's words, indexed by their codes. The spelling is vc4asm's.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aesbench::qpu::names {

template <std::size_t count>
using Table = std::array<std::string_view, count>;

inline constexpr Table<32> add_ops = {
    "nop", "fadd", "fsub", "fmin", "fmax", "fminabs", "fmaxabs", "ftoi", "itof",    "",       "",
    "",    "add",  "sub",  "shr",  "asr",  "ror",     "shl",     "min",  "max",     "and",    "or",
    "xor", "not",  "clz",  "",     "",     "",        "",        "",     "av8adds", "av8subs"};
inline constexpr Table<8> mul_ops = {"nop",   "fmul",  "mul24",  "v8muld",
                                     "v8min", "v8max", "v8adds", "v8subs"};
inline constexpr Table<13> signals = {"bkpt",   "",       "thrsw",  "thrend", "sbwait",
                                      "sbdone", "lthrsw", "loadcv", "loadc",  "ldcend",
                                      "ldtmu0", "ldtmu1", "loadam"};
inline constexpr Table<8> conditions = {"never", "always", "ifz", "ifnz",
                                        "ifn",   "ifnn",   "ifc", "ifcc"};
inline constexpr Table<16> branch_conditions = {"allz", "allnz", "anyz", "anynz", "alln", "allnn",
                                                "anyn", "anynn", "allc", "allcc", "anyc", "anycc"};
inline constexpr Table<6> accumulators = {"r0", "r1", "r2", "r3", "r4", "r5"};
inline constexpr Table<8> unpacks = {"", "16a", "16b", "8dr", "8a", "8b", "8c", "8d"};
inline constexpr Table<16> packs = {"",    "16a",  "16b",  "8888",  "8a",  "8b",  "8c",  "8d",
                                    "32s", "16as", "16bs", "8888s", "8as", "8bs", "8cs", "8ds"};
inline constexpr Table<16> colour_packs = {"", "", "", "8888", "8asf", "8bsf", "8csf", "8dsf"};

struct Port {
  std::uint8_t address;
  std::string_view in_a;
  std::string_view in_b = in_a;
};

inline constexpr Port reads[] = {{32, "unif"},
                                 {35, "vary"},
                                 {38, "elem_num", "qpu_num"},
                                 {48, "vpm"},
                                 {49, "vr_busy", "vw_busy"},
                                 {50, "vr_wait", "vw_wait"},
                                 {51, "mutex"}};

inline constexpr Port writes[] = {{32, "r0"},
                                  {33, "r1"},
                                  {34, "r2"},
                                  {35, "r3"},
                                  {36, "tmu_noswap"},
                                  {37, "r5quad", "r5rep"},
                                  {38, "interrupt"},
                                  {38, "host_int"},  // not vc4asm's, so only read
                                  {39, "-"},
                                  {40, "unif_addr"},
                                  {48, "vpm"},
                                  {49, "vr_setup", "vw_setup"},
                                  {50, "vr_addr", "vw_addr"},
                                  {51, "mutex"},
                                  {52, "sfu_recip"},
                                  {53, "sfu_recipsqrt"},
                                  {54, "sfu_exp"},
                                  {55, "sfu_log"},
                                  {56, "tmu0_s"},
                                  {60, "tmu1_s"}};

}  // namespace aesbench::qpu::names
