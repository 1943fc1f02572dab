#include "aesbench/cipher.hpp"

#include <gtest/gtest.h>

#include "aesbench/error.hpp"

namespace aesbench {
namespace {

TEST(CipherNames, OtherToolsSpellingsGetTheRightHint) {
  const std::pair<const char*, const char*> hints[] = {
      {"aes-512-xts", "did you mean 'aes-256-xts'?"},
      {"aes-xts-plain64", "did you mean 'aes-256-xts'?"},
      {"aes-xts-plain64", "--workload dm-crypt"},
      {"capi:xts(aes)-plain64", "did you mean 'aes-256-xts'?"},
      {"aes-cbc-essiv:sha256", "did you mean 'aes-256-cbc'?"},
      {"aes128", "did you mean 'aes-128-cbc'?"},
      {"-AES256", "did you mean 'aes-256-cbc'?"},
      {"id-aes192-GCM", "did you mean 'aes-192-gcm'?"},
      {"TLS_AES_128_GCM_SHA256", "did you mean 'aes-128-gcm'?"},
      {"ECDHE-RSA-AES256-GCM-SHA384", "did you mean 'aes-256-gcm'?"},
      {"ctr(aes)", "did you mean 'aes-128-ctr'?"},
      {"aes-256-cfb128", "did you mean 'aes-256-cfb'?"},
      {"aes-128-cfb8", "has no cfb8"},
      {"aes-128-gcm-siv", "has no siv"},
      {"aes-128-gmc", "The choices are"},
      {"aes-192-xts", "The choices are"}};
  for (const auto& [name, hint] : hints) {
    try {
      parse_cipher(name);
      ADD_FAILURE() << name;
    } catch (const InputError& error) {
      EXPECT_NE(std::string_view(error.what()).find(hint), std::string_view::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace aesbench
