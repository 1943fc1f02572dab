#include "system/entropy.hpp"

#include <unistd.h>

#include "aesbench/error.hpp"

namespace aesbench {

void fill_at_random(std::span<std::uint8_t> bytes) {
  if (getentropy(bytes.data(), bytes.size()) != 0) throw Error("the system gave no random bytes");
}

}  // namespace aesbench
