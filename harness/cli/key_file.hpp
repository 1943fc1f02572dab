#pragma once

#include <string>
#include <vector>

#include "aesbench/cipher.hpp"

namespace aesbench {

// The file holds the key in hex digits, or else its bytes and nothing more. Throws InputError,
// which quotes no part of it.
std::vector<std::uint8_t> read_key_file(const std::string& name, Cipher cipher);

}  // namespace aesbench
