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
      {"aes-128-siv", "has no siv"},
      {"AEAD_AES_256_GCM_SIV", "did you mean 'aes-256-gcm-siv'?"},
      {"aes128-cbc-hmac-sha256", "did you mean 'aes-128-cbc-hmac-sha256'?"},
      {"aes-128-cbc-hmac-sha1", "has no cbc-hmac-sha1"},
      {"TLS_CHACHA20_POLY1305_SHA256", "did you mean 'chacha20-poly1305'?"},
      {"chacha20", "did you mean 'chacha20-poly1305'?"},
      {"aes-192-gcm-siv", "The choices are"},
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

TEST(Modes, TakeTheLengthsThatTheirStandardsAllow) {
  struct Example {
    Mode mode;
    std::uint64_t text;
    std::size_t iv, tag;
    std::string_view complaint;
  };
  using enum Mode;
  for (const auto& [mode, text, iv, tag, complaint] : std::initializer_list<Example>{
           {ecb, 32, 0, 0, ""},
           {ecb, 32, 16, 0, "the IV has 16 bytes; aes-128-ecb takes 0"},
           {cbc, 17, 16, 0, "takes whole 16-byte blocks, not 17 bytes"},
           {ctr, 0, 16, 0, "has 1 B or more, not 0 B"},
           {xts, 1 << 24, 16, 0, ""},
           {xts, 15, 16, 0, "a data unit of aes-128-xts has 16 B to 16 MiB, not 15 B"},
           {gcm, 0, 1, 5, ""},
           {gcm, 0, 0, 16, "takes 1 or more"},
           {gcm, 1ULL << 36, 12, 16, "not 64 GiB"},
           {ccm, 65535, 13, 4, ""},
           {ccm, 65536, 13, 4, "0 B to 65535 B with an IV of 13 bytes, not 64 KiB"},
           {ccm, 1ULL << 63, 7, 16, ""},
           {ccm, 0, 6, 16, "takes 7 to 13"},
           {ccm, 0, 12, 5, "the tag has 5 bytes; aes-128-ccm takes 4 to 16, in steps of 2"},
           {gcm_siv, 1ULL << 36, 12, 16, ""},
           {gcm_siv, (1ULL << 36) + 1, 12, 16, "has 0 B to 64 GiB"},
           {gcm_siv, 0, 13, 16, "the IV has 13 bytes; aes-128-gcm-siv takes 12"},
           {gcm_siv, 0, 12, 12, "the tag has 12 bytes; aes-128-gcm-siv takes 16"},
           {cbc_hmac_sha256, 0, 16, 12, ""},
           {cbc_hmac_sha256, 44, 16, 16, "takes whole 16-byte blocks, not 44 bytes"},
           {chacha20_poly1305, (1ULL << 38) - 64, 12, 16, ""},
           {chacha20_poly1305, (1ULL << 38) - 63, 12, 16, "a message of chacha20-poly1305 has"},
           {chacha20_poly1305, 0, 8, 16, "the IV has 8 bytes; chacha20-poly1305 takes 12"}}) {
    const std::string why = why_unfit({mode, 128}, text, iv, tag);
    EXPECT_EQ(why.empty(), complaint.empty()) << why;
    EXPECT_NE(why.find(complaint), std::string::npos) << why;
  }
}

}  // namespace
}  // namespace aesbench
