#include "qpu/bursts/programs.hpp"

#include <map>
#include <mutex>

#include "qpu/kernels/burst_programs.hpp"

namespace aesbench::qpu {
namespace {

BurstPrograms compile_for_bursts(Variant variant) {
  BurstPrograms programs;
  const auto append = [&](BurstPrograms::Entry entry, const std::string& source) {
    programs.offsets[entry] = programs.code.size() * instruction_bytes;
    programs.source += source;
    const Code code = assemble(source);
    programs.code.insert(programs.code.end(), code.begin(), code.end());
  };
  const Mode mode = variant.cipher.mode;
  append(BurstPrograms::units, unit_program(variant));
  if (mode == Mode::xts || mode == Mode::gcm) {
    const Variant forward{{Mode::ecb, variant.cipher.key_bits}, Direction::encrypt};
    append(BurstPrograms::single_blocks, unit_program(forward));
  }
  if (mode == Mode::xts) append(BurstPrograms::tweaks, tweak_program());
  if (mode == Mode::gcm) {
    static const std::string hash = hash_program();
    append(BurstPrograms::hash, hash);
  }
  return programs;
}

}  // namespace

const BurstPrograms& burst_programs(Variant variant) {
  static std::mutex mutex;
  static std::map<std::tuple<Mode, int, Direction>, BurstPrograms> compiled;
  const std::lock_guard guard(mutex);
  BurstPrograms& programs =
      compiled[{variant.cipher.mode, variant.cipher.key_bits, variant.direction}];
  if (programs.code.empty()) programs = compile_for_bursts(variant);
  return programs;
}

}  // namespace aesbench::qpu
