#pragma once

#include "native/kernel.hpp"

namespace aesbench::native {
namespace {

[[gnu::always_inline]] inline Key key_at(const KeyRow& row, std::size_t index) {
  const std::size_t offset = index * row.stride;
  Key key = row.first;
  key.data.keys += offset;
  key.tweak.keys += offset;
  key.hash.powers += offset;
  key.hash.folded_powers += offset;
  return key;
}

}  // namespace
}  // namespace aesbench::native
