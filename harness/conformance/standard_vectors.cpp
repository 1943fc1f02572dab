#include "api/text.hpp"
#include "conformance/vectors.hpp"

namespace aesbench {
namespace {

Vector::Data hex(std::string_view digits) { return parse_hex("a standard vector", digits); }
Vector::Data text(std::string_view letters) { return {letters.begin(), letters.end()}; }

void add_fips_197(std::vector<Vector>& vectors) {
  const std::string_view key = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
  const std::pair<int, const char*> answers[] = {{128, "69c4e0d86a7b0430d8cdb78070b4c55a"},
                                                 {192, "dda97ca4864cdfe06eaf70a0ec0d7191"},
                                                 {256, "8ea2b7ca516745bfeafc49904b496089"}};
  for (const auto& [bits, ciphertext] : answers) {
    vectors.push_back({.origin = "FIPS 197 appendix C",
                       .cipher = {Mode::ecb, bits},
                       .key = hex(key.substr(0, bits / 4)),
                       .plaintext = hex("00112233445566778899aabbccddeeff"),
                       .ciphertext = hex(ciphertext)});
  }
}

void add_sp_800_38a(std::vector<Vector>& vectors) {
  const char* keys[] = {"2b7e151628aed2a6abf7158809cf4f3c",
                        "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
                        "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4"};
  const char* plaintext =
      "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
      "30c81c46a35ce411e5fbc1191a0a52eff69f2445df4f9b17ad2b417be66c3710";
  const std::pair<Cipher, const char*> answers[] = {
      {{Mode::ecb, 128},
       "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf"
       "43b1cd7f598ece23881b00e3ed0306887b0c785e27e8ad3f8223207104725dd4"},
      {{Mode::ecb, 192},
       "bd334f1d6e45f25ff712a214571fa5cc974104846d0ad3ad7734ecb3ecee4eef"
       "ef7afd2270e2e60adce0ba2face6444e9a4b41ba738d6c72fb16691603c18e0e"},
      {{Mode::ecb, 256},
       "f3eed1bdb5d2a03c064b5a7e3db181f8591ccb10d410ed26dc5ba74a31362870"
       "b6ed21b99ca6f4f9f153e7b1beafed1d23304b7a39f9f3ff067d8d8f9e24ecc7"},
      {{Mode::cbc, 128},
       "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2"
       "73bed6b8e3c1743b7116e69e222295163ff1caa1681fac09120eca307586e1a7"},
      {{Mode::cbc, 192},
       "4f021db243bc633d7178183a9fa071e8b4d9ada9ad7dedf4e5e738763f69145a"
       "571b242012fb7ae07fa9baac3df102e008b0e27988598881d920a9e64f5615cd"},
      {{Mode::cbc, 256},
       "f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d"
       "39f23369a9d9bacfa530e26304231461b2eb05e2c39be9fcda6c19078c6a9d1b"},
      {{Mode::cfb, 128},
       "3b3fd92eb72dad20333449f8e83cfb4ac8a64537a0b3a93fcde3cdad9f1ce58b"
       "26751f67a3cbb140b1808cf187a4f4dfc04b05357c5d1c0eeac4c66f9ff7f2e6"},
      {{Mode::cfb, 192},
       "cdc80d6fddf18cab34c25909c99a417467ce7f7f81173621961a2b70171d3d7a"
       "2e1e8a1dd59b88b1c8e60fed1efac4c9c05f9f9ca9834fa042ae8fba584b09ff"},
      {{Mode::cfb, 256},
       "dc7e84bfda79164b7ecd8486985d386039ffed143b28b1c832113c6331e5407b"
       "df10132415e54b92a13ed0a8267ae2f975a385741ab9cef82031623d55b1e471"},
      {{Mode::ofb, 128},
       "3b3fd92eb72dad20333449f8e83cfb4a7789508d16918f03f53c52dac54ed825"
       "9740051e9c5fecf64344f7a82260edcc304c6528f659c77866a510d9c1d6ae5e"},
      {{Mode::ofb, 192},
       "cdc80d6fddf18cab34c25909c99a4174fcc28b8d4c63837c09e81700c1100401"
       "8d9a9aeac0f6596f559c6d4daf59a5f26d9f200857ca6c3e9cac524bd9acc92a"},
      {{Mode::ofb, 256},
       "dc7e84bfda79164b7ecd8486985d38604febdc6740d20b3ac88f6ad82a4fb08d"
       "71ab47a086e86eedf39d1c5bba97c4080126141d67f37be8538f5a8be740e484"},
      {{Mode::ctr, 128},
       "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"
       "5ae4df3edbd5d35e5b4f09020db03eab1e031dda2fbe03d1792170a0f3009cee"},
      {{Mode::ctr, 192},
       "1abc932417521ca24f2b0459fe7e6e0b090339ec0aa6faefd5ccc2c6f4ce8e94"
       "1e36b26bd1ebc670d1bd1d665620abf74f78a7f6d29809585a97daec58c6b050"},
      {{Mode::ctr, 256},
       "601ec313775789a5b7a7f504bbf3d228f443e3ca4d62b59aca84e990cacaf5c5"
       "2b0930daa23de94ce87017ba2d84988ddfc9c58db67aada613c2dd08457941a6"},
  };
  for (const auto& [cipher, ciphertext] : answers) {
    const char* iv = cipher.mode == Mode::ecb   ? ""
                     : cipher.mode == Mode::ctr ? "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"
                                                : "000102030405060708090a0b0c0d0e0f";
    vectors.push_back({.origin = "SP 800-38A appendix F",
                       .cipher = cipher,
                       .key = hex(keys[cipher.key_bits / 64 - 2]),
                       .iv = hex(iv),
                       .plaintext = hex(plaintext),
                       .ciphertext = hex(ciphertext)});
  }
}

void add_other_modes(std::vector<Vector>& vectors) {
  vectors.push_back({.origin = "CAVP XTSGenAES128, count 1",
                     .cipher = {Mode::xts, 128},
                     .key = hex("a1b90cba3f06ac353b2c343876081762090923026e91771815f29dab01932f2f"),
                     .iv = hex("4faef7117cda59c66e4b92013e768ad5"),
                     .plaintext = hex("ebabce95b14d3c8d6fb350390790311c"),
                     .ciphertext = hex("778ae8b43cb98d5a825081d5be471c63")});
  vectors.push_back({.origin = "CAVP gcmDecrypt128, count 0",
                     .cipher = {Mode::gcm, 128},
                     .key = hex("cf063a34d4a9a76c2c86787d3f96db71"),
                     .iv = hex("113b9785971864c83b01c787"),
                     .tag = hex("72ac8493e3a5228b5d130a69d2510e42")});
  vectors.push_back({.origin = "SP 800-38C appendix C, example 2",
                     .cipher = {Mode::ccm, 128},
                     .key = hex("404142434445464748494a4b4c4d4e4f"),
                     .iv = hex("1011121314151617"),
                     .plaintext = hex("202122232425262728292a2b2c2d2e2f"),
                     .ciphertext = hex("d2a1f0e051ea5f62081a7792073d593d"),
                     .additional_data = hex("000102030405060708090a0b0c0d0e0f"),
                     .tag = hex("1fc64fbfaccd")});
  vectors.push_back({.origin = "RFC 8452 appendix C.1",
                     .cipher = {Mode::gcm_siv, 128},
                     .key = hex("01000000000000000000000000000000"),
                     .iv = hex("030000000000000000000000"),
                     .plaintext = hex("0200000000000000"),
                     .ciphertext = hex("1e6daba35669f427"),
                     .additional_data = hex("01"),
                     .tag = hex("3b0a1a2560969cdf790d99759abd1508")});
  vectors.push_back(
      {.origin = "RFC 8452 appendix C.3, whose counter wraps",
       .cipher = {Mode::gcm_siv, 256},
       .key = Vector::Data(32),
       .iv = Vector::Data(12),
       .plaintext = hex("000000000000000000000000000000004db923dc793ee6497c76dcc03a98e108"),
       .ciphertext = hex("f3f80f2cf0cb2dd9c5984fcda908456cc537703b5ba70324a6793a7bf218d3ea"),
       .tag = hex("ffffffff000000000000000000000000")});
  vectors.push_back(
      {.origin = "RFC 8439 section 2.8.2",
       .cipher = {Mode::chacha20_poly1305, 256},
       .key = hex("808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f"),
       .iv = hex("070000004041424344454647"),
       .plaintext = text("Ladies and Gentlemen of the class of '99: If I could offer you only one "
                         "tip for the future, sunscreen would be it."),
       .ciphertext = hex("d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
                         "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
                         "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
                         "3ff4def08e4b7a9de576d26586cec64b6116"),
       .additional_data = hex("50515253c0c1c2c3c4c5c6c7"),
       .tag = hex("1ae10b594f09e26a7e902ecbd0600691")});
}

// No RFC has both parts in one vector. The HMAC keys and tags are those of
// hmac_sha256_aes_cbc_tv_temp, in crypto/testmgr.h of Linux 6.1.
void add_cbc_hmac(std::vector<Vector>& vectors) {
  const std::string mac_key = "112233445566778899aabbccddeeff112233445566778899aabbccddeeff1122";
  vectors.push_back({.origin = "RFC 3602 case 1, with Linux's tag",
                     .cipher = {Mode::cbc_hmac_sha256, 128},
                     .key = hex("06a9214036b8a15b512e03d534120006" + std::string(64, '0')),
                     .iv = hex("3dafba429d9eb430b422da802c9fac41"),
                     .plaintext = text("Single block msg"),
                     .ciphertext = hex("e353779c1079aeb82708942dbe77181a"),
                     .tag = hex("ccde2d6aaef10bcc38063851b4b8f35b")});
  vectors.push_back(
      {.origin = "RFC 3602 case 5, an ESP packet, with Linux's tag",
       .cipher = {Mode::cbc_hmac_sha256, 128},
       .key = hex("90d382b410eeba7ad938c46cec1a82bf" + mac_key),
       .iv = hex("e96e8c08ab465763fd098d45dd3ff893"),
       .plaintext = hex("08000ebda70a00008e9c083db95b070008090a0b0c0d0e0f1011121314151617"
                        "18191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f3031323334353637"
                        "0102030405060708090a0b0c0d0e0e01"),
       .ciphertext = hex("f663c25d325c18c6a9453e194e120849a4870b66cc6b9965330013b4898dc856"
                         "a4699e523a55db080b59ec3a8e4b7e52775b07d1db34ed9c538ab50c551b874a"
                         "a269add047ad2d5913ac19b7cfbad4a6"),
       .additional_data = hex("0000432100000001"),  // the SPI and the sequence number
       .tag = hex("bbd40fbea33b4cb83ad2e10386a559b7")});
  vectors.push_back(
      {.origin = "SP 800-38A F.2.5, with Linux's tag",
       .cipher = {Mode::cbc_hmac_sha256, 256},
       .key = hex("603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4" + mac_key),
       .iv = hex("000102030405060708090a0b0c0d0e0f"),
       .plaintext = hex("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
                        "30c81c46a35ce411e5fbc1191a0a52eff69f2445df4f9b17ad2b417be66c3710"),
       .ciphertext = hex("f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d"
                         "39f23369a9d9bacfa530e26304231461b2eb05e2c39be9fcda6c19078c6a9d1b"),
       .tag = hex("2429edc23149dbb18f74bd179203be8f")});
}

// Its designers' vectors, from github.com/google/adiantum, as Linux's crypto/testmgr.h has them.
void add_adiantum(std::vector<Vector>& vectors) {
  vectors.push_back({.origin = "Adiantum's vector of 16 bytes",
                     .cipher = {Mode::adiantum, 256},
                     .key = hex("9eebb2493c1cf5f46a99c2c4dfb1f4dd752057ea2c4fcdb2a53d7b491eabfd0f"),
                     .iv = hex("df63d4abd249f3d8338137607dfa7308d8496d80e82f6254eb0ea9395b457f8a"),
                     .plaintext = hex("67c9f23084418e43fbf3b33e79367fe8"),
                     .ciphertext = hex("6d32861867860f3f967c9d280d53ec9f")});
  vectors.push_back(
      {.origin = "Adiantum's vector of 31 bytes",
       .cipher = {Mode::adiantum, 256},
       .key = hex("362b5797f85dcd995f1a5a441d920f27cc16d72b856399d3ba96a1dbd26068da"),
       .iv = hex("ef5869b12c5e9a4724c1b169e112938f433d6d00db5ed8d9129afed9ff2daac4"),
       .plaintext = hex("5ea8681985981223260accdb0a04b9df4db3487bb0e3c819435a4606942df2"),
       .ciphertext = hex("c7c6f1738fc4ff4a39be78be8d28c8894663e70c7d87e84ec9187bbe186050")});
}

}  // namespace

std::vector<Vector> standard_vectors() {
  std::vector<Vector> vectors;
  add_fips_197(vectors);
  add_sp_800_38a(vectors);
  add_other_modes(vectors);
  add_cbc_hmac(vectors);
  add_adiantum(vectors);
  for (Vector vector : std::vector(vectors)) {
    vector.direction = Direction::decrypt;
    vectors.push_back(std::move(vector));
  }
  return vectors;
}

}  // namespace aesbench
