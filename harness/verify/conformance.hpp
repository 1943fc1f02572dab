// The one conformance suite. Every kernel of every backend goes through it.
#pragma once

#include <string>
#include <vector>

#include "aesbench/target.hpp"
#include "plan/series.hpp"
#include "verify/vectors.hpp"

namespace aesbench {

struct Tally {
  std::size_t passed = 0;
  std::size_t skipped = 0;  // cases that the kernel does not claim
  std::vector<std::string> failures;

  // Runs one check. `describe` is called only if it fails.
  template <typename Check, typename Describe>
  void attempt(Check check, Describe describe) {
    try {
      check();
      ++passed;
    } catch (const Unsupported&) {
      ++skipped;
    } catch (...) {
      failures.push_back(describe() + ": " + verdict_on_exception().note);
    }
  }
};

void check_vector(const Target& target, const Vector& vector, Tally& tally);

// Seeded random messages against the reference: split calls, in place, misaligned, counter carries,
// new keys, forged tags, and lengths on both sides of the kernel's batches.
void check_edge_cases(const Target& target, Cipher cipher, Direction direction, std::uint64_t seed,
                      Tally& tally);

}  // namespace aesbench
