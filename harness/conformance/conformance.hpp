// The one conformance suite. Every kernel of every backend goes through it.
#pragma once

#include <string>
#include <vector>

#include "aesbench/target.hpp"
#include "conformance/vectors.hpp"
#include "plan/series.hpp"

namespace aesbench {

struct Tally {
  std::size_t passed = 0;
  std::vector<std::string> failures;
  std::size_t bursts = 0;   // of those two
  std::size_t skipped = 0;  // cases that the kernel does not declare, or refuses
  std::size_t refused = 0;
  std::string last_refusal;
  std::string first_refused_case;  // with the cause

  std::size_t ran() const { return passed + failures.size(); }

  // Runs one check. `describe` is called only if it fails, or is the first to be refused.
  template <typename Check, typename Describe>
  void attempt(Check check, Describe describe) {
    try {
      check();
      ++passed;
    } catch (const Unsupported& refusal) {
      ++skipped;
      if (refused++ == 0) first_refused_case = describe() + ": " + refusal.what();
      last_refusal = refusal.what();
    } catch (...) {
      failures.push_back(describe() + ": " + verdict_on_exception().note);
    }
  }
};

// "44 bytes", and where there is a tag, the lengths of the IV, additional data and tag.
std::string describe_lengths(Cipher cipher, std::size_t bytes, std::size_t iv_bytes,
                             std::size_t aad_bytes, std::size_t tag_bytes);

void check_vector(const Target& target, const Vector& vector, Tally& tally);

// Both of the checks below, on whatever the kernel declares. It may refuse a corner of a mode, but
// refusing all of one is a failure.
void check_random_cases(const Target& target, const std::vector<Cipher>& ciphers,
                        const std::vector<Direction>& directions, std::uint64_t seed, Tally& tally);

// Seeded random messages against the reference: split calls, in place, misaligned, counter carries,
// new keys, forged tags, and lengths on both sides of the kernel's batches.
void check_edge_cases(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                      Tally& tally);

// The same for bursts: mixed keys and lengths, empty messages, one bad tag among good ones, in
// place, and sizes around the kernel's batches.
void check_bursts(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                  Tally& tally);

// Long cases run under one key size only, and never in CBC encryption: simulators would take
// minutes.
bool is_worth_trying(const Kernel& kernel, Cipher cipher, Direction direction, std::size_t bytes);

}  // namespace aesbench
