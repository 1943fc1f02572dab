#pragma once

#include "conformance/vectors.hpp"

namespace aesbench {

// The inner loop of AESAVS's Monte Carlo test. Outside ECB, each input is the output before last.
// `step(in, out)` continues the message by one block.
template <typename Step>
void run_monte_carlo(const Vector& vector, std::uint8_t* out, Step step) {
  Vector::Data next = vector.direction == Direction::encrypt ? vector.plaintext : vector.ciphertext;
  Vector::Data after = vector.iv;
  for (int i = 0; i < 1000; ++i) {
    step(next.data(), out);
    next.assign(out, out + block_bytes);
    if (!vector.iv.empty()) next.swap(after);
  }
}

}  // namespace aesbench
