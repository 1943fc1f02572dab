// Files of code that a setting names, and the digests that rows keep of them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>

#include "aesbench/backend.hpp"
#include "aesbench/private_openssl.hpp"

namespace aesbench::common {

inline std::string read_program_file(const std::string& path, std::size_t max_bytes) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw InputError(error.message());
  if (bytes > max_bytes)
    throw InputError(fmt::format("it is larger than the limit of {} MiB", max_bytes >> 20));
  std::string contents(bytes, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(contents.data(), static_cast<std::streamsize>(bytes))) {
    throw InputError(std::generic_category().message(errno));
  }
  return contents;
}

inline std::string sha256_in_hex(std::string_view contents) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Q_digest(private_openssl(), "SHA256", nullptr, contents.data(), contents.size(),
                   digest.data(), nullptr) != 1) {
    throw Error("OpenSSL could not compute a SHA-256 digest");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace aesbench::common
