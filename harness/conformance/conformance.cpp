#include "conformance/conformance.hpp"

#include <fmt/format.h>

namespace aesbench {
namespace {

using Checks = void (*)(const Target&, Cipher, Direction, std::uint64_t, Tally&);

// Runs what the kernel declares of one mode, and its library has. Returns whether there is any.
bool check_declared(const Target& target, Mode mode, Checks checks,
                    const std::vector<Cipher>& ciphers, const std::vector<Direction>& directions,
                    std::uint64_t seed, Tally& tally) {
  bool declared = false;
  for (const Cipher cipher : ciphers) {
    for (const Direction direction : directions) {
      if (cipher.mode != mode || !target.kernel_info().supports(cipher, direction)) continue;
      if (!target.backend->why_lacking(cipher, target.settings).empty()) continue;
      declared = true;
      checks(target, cipher, direction, seed, tally);
    }
  }
  return declared;
}

// The user may have picked just the corner that the kernel refuses, so this tries all the others.
bool refuses_whole_mode(const Target& target, Mode mode, Checks checks, std::uint64_t seed) {
  Tally scratch;
  check_declared(target, mode, checks, all_ciphers(), {Direction::encrypt, Direction::decrypt},
                 seed, scratch);
  return scratch.ran() == 0;
}

// A user's core cannot say which modes it has, so its kernel declares all that it might.
bool may_refuse_whole_modes(const Target& target) {
  const std::optional<UsersCode>& code = target.backend->info().users_code;
  return code && target.kernel == code->kernel;
}

}  // namespace

std::string describe_lengths(Cipher cipher, std::size_t bytes, std::size_t iv_bytes,
                             std::size_t aad_bytes, std::size_t tag_bytes) {
  if (!cipher.authenticates()) return fmt::format("{} bytes", bytes);
  return fmt::format("{} bytes (IV {} B, additional data {} B, tag {} B)", bytes, iv_bytes,
                     aad_bytes, tag_bytes);
}

bool is_worth_trying(const Kernel& kernel, Cipher cipher, Direction direction, std::size_t bytes) {
  constexpr std::size_t long_bytes = 8192;
  const bool is_slow = cipher.whole_blocks() && cipher.is_serial(direction);
  return bytes <= long_bytes || (cipher.key_bits == kernel.key_bits.front() && !is_slow);
}

void check_random_cases(const Target& target, const std::vector<Cipher>& ciphers,
                        const std::vector<Direction>& directions, std::uint64_t seed,
                        Tally& tally) {
  const std::pair<Checks, const char*> kinds[] = {{check_edge_cases, "message"},
                                                  {check_bursts, "burst"}};
  for (const Mode mode : target.kernel_info().modes) {
    for (const auto& [checks, kind] : kinds) {
      const std::size_t ran_before = tally.ran();
      const bool declared = check_declared(target, mode, checks, ciphers, directions, seed, tally);
      if (may_refuse_whole_modes(target)) continue;
      if (declared && tally.ran() == ran_before && refuses_whole_mode(target, mode, checks, seed)) {
        tally.failures.push_back(
            fmt::format("it declares {}, but refuses every {} in that mode: {}", to_string(mode),
                        kind, tally.last_refusal));
      }
    }
  }
}

}  // namespace aesbench
