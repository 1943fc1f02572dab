#include <gtest/gtest.h>

#include "check/fake_backend.hpp"
#include "check/workload.hpp"
#include "verify/conformance.hpp"

namespace aesbench {
namespace {

TEST(References, GiveTheStandardsAnswers) {
  for (const Vector& vector : standard_vectors()) {
    for (const Reference reference : {openssl_reference, portable_reference}) {
      Vector::Data out(vector.plaintext.size()), tag(vector.tag.size());
      reference(vector.cipher, vector.key,
                {vector.iv, {}, vector.plaintext.data(), out.data(), out.size(), tag});
      EXPECT_EQ(out, vector.ciphertext) << to_string(vector.cipher);
      EXPECT_EQ(tag, vector.tag);
    }
  }
}

TEST(DataUnits, CountUpAndKeepAShortTailWithTheLastOne) {
  std::vector<std::pair<int, std::size_t>> units;
  std::array<std::uint8_t, 101> data{};
  const Block tweak{0xff};
  for_each_data_unit(
      {tweak, {}, data.data(), data.data(), data.size(), {}}, 32,
      [&](const Message& unit) { units.emplace_back(unit.iv[0] + 256 * unit.iv[1], unit.bytes); });
  EXPECT_EQ(units, (decltype(units){{255, 32}, {256, 32}, {257, 37}}));
}

TEST(Conformance, FindsEachKindOfFault) {
  FakeClock clock;
  const Backends backends = fake_backends(clock);
  for (const std::string fault :
       {"none", "wrong", "missing", "overrun", "forgets", "short-counter"}) {
    Tally tally;
    check_edge_cases(find_target(backends, "card", {"card.fault=" + fault}), {Mode::ctr, 128},
                     Direction::encrypt, 1, tally);
    EXPECT_EQ(tally.failures.empty(), fault == "none") << fault;
  }
}

TEST(ResponseFile, ReadsUntidyFilesAlike) {
  for (const char* text :
       {"# AESVS data for ECB\n[DECRYPT]\n\nCOUNT = 0\nKEY = 000102030405060708090a0b0c0d0e0f\n"
        "CIPHERTEXT = 69c4e0d86a7b0430d8cdb78070b4c55a\nPLAINTEXT = "
        "00112233445566778899aabbccddeeff\n",
        "My ECB "
        "vectors;;\r\n;;\r\n[decrypt];;\r\n\"Key=000102030405060708090A0B0C0D0E0F\";;\r\n\r\n"
        "pt\t= 00 11 22 33 44 55 66 77 88 99 aa bb cc dd ee ff # easy\rct = "
        "69c4e0d86a7b0430d8cdb78070b4c55a"}) {
    const auto vectors = parse_response_file(text, "x.rsp").vectors;
    ASSERT_EQ(vectors.size(), 1U);
    EXPECT_EQ(vectors[0].cipher, (Cipher{Mode::ecb, 128}));
    EXPECT_EQ(vectors[0].direction, Direction::decrypt);
    EXPECT_EQ(vectors[0].plaintext, standard_vectors()[0].plaintext);
    EXPECT_EQ(vectors[0].ciphertext, standard_vectors()[0].ciphertext);
  }
}

TEST(ResponseFile, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"", "x.rsp: no vectors"},
      {"KEY = 00\n", "x.rsp:1: neither heading nor file name gives the mode"},
      {"# CFB8\nKEY = 00\n", "x.rsp:2: these are cfb8 vectors"},
      {"# ECB\nCOUNT = 0\nKEY = 00\n", "x.rsp:3: a key of 1 bytes"},
      {"# ECB\nCOUNT = 0\nKEY = 0g\n", "x.rsp:3: the key holds 'g'"},
      {"# CBC\nKEY = 000102030405060708090a0b0c0d0e0f\n", "x.rsp:2: the vector has no iv"},
      {"# ECB\nCOUNT = 0\nKEY 00\n", "x.rsp:3: expected 'NAME = VALUE'"}};
  for (const auto& [text, complaint] : mistakes) {
    try {
      parse_response_file(text, "x.rsp");
      ADD_FAILURE() << text;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with(complaint)) << error.what();
    }
  }
}

}  // namespace
}  // namespace aesbench
