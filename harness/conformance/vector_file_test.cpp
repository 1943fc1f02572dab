#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "conformance/vectors.hpp"

namespace aesbench {
namespace {

using Modes = std::vector<Mode>;
using enum Mode;

std::string sample(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(TEST_SOURCE_DIR "/conformance/samples/" + name + ".rsp").rdbuf();
  return text.str();
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

std::string without_heading(const std::string& text) { return text.substr(text.find('\n')); }

Modes modes_of(const VectorFile& file) {
  Modes modes;
  for (const Vector& vector : file.vectors) modes.push_back(vector.cipher.mode);
  return modes;
}

Modes modes_of_sound(const std::string& text, const std::string& name = "x.rsp",
                     std::optional<Mode> option = {}) {
  const VectorFile file = read_vector_file(text, name, option);
  EXPECT_EQ(file.complaints, std::vector<std::string>());
  return modes_of(file);
}

void expect_one_complaint(const VectorFile& file, const std::string& beginning) {
  ASSERT_EQ(file.complaints.size(), 1U) << beginning;
  EXPECT_TRUE(file.complaints[0].starts_with(beginning)) << file.complaints[0];
}

TEST(VectorFile, TakesWhatCcmFilesSayOnceForAllTheVectorsBelow) {
  const VectorFile file = read_vector_file(sample("ccm") + sample("gcm"), "x.rsp");
  EXPECT_EQ(file.complaints, std::vector<std::string>());
  ASSERT_GT(file.vectors.size(), 3U);
  EXPECT_EQ(file.vectors[0].tag, (Vector::Data{0x4d, 0xac, 0x25, 0x5d}));
  EXPECT_EQ(file.vectors[1].direction, Direction::decrypt);
  EXPECT_TRUE(file.vectors[1].plaintext.empty() && file.vectors[1].additional_data.empty());
  EXPECT_TRUE(file.vectors[2].forged);
  EXPECT_EQ(file.vectors[3].cipher.mode, gcm);
  expect_one_complaint(read_vector_file(replaced(sample("ccm"), "Tlen = 4", "Tlen = 99"), "x.rsp"),
                       "x.rsp:2: a ciphertext of 8 bytes");
}

TEST(VectorFile, TakesAnErrorOfUpdateInCcmForAForgery) {
  const VectorFile file = read_vector_file(
      "Cipher = aes-128-ccm\nKey = 404142434445464748494a4b4c4d4e4f\nIV = 10111213141516\n"
      "Tag = 00000000\nPlaintext = \nCiphertext = \nOperation = DECRYPT\n"
      "Result = CIPHERUPDATE_ERROR\n",
      "x.txt");
  EXPECT_EQ(file.complaints, std::vector<std::string>());
  EXPECT_TRUE(file.vectors.at(0).forged);
}

TEST(VectorFile, PassesOverOpensslsCbcHmacByItsName) {
  const VectorFile file = read_vector_file(
      "Cipher = AES-128-CBC-HMAC-SHA256\nKey = 00\nIV = 00\nCiphertext = 00\n", "x.txt");
  expect_one_complaint(file, "x.txt:1: OpenSSL's 'aes-128-cbc-hmac-sha256' authenticates before");
  EXPECT_FALSE(file.damaged);
}

TEST(VectorFile, TakesBoringsslsQuotedTextLetterForLetter) {
  const VectorFile file = read_vector_file(sample("quoted"), "x.txt");
  EXPECT_EQ(file.complaints, std::vector<std::string>());
  EXPECT_EQ(file.vectors.at(0).cipher.mode, chacha20_poly1305);
  EXPECT_EQ(file.vectors.at(0).plaintext, (Vector::Data{'A', '#', '=', ' '}));
  EXPECT_EQ(file.vectors.at(0).additional_data, (Vector::Data{'1', '2'}));
}

TEST(VectorFile, ReadsUntidyFilesAlike) {
  for (const char* text :
       {"# AESVS data for ECB\n[DECRYPT]\n\nCOUNT = 0\nKEY = 000102030405060708090a0b0c0d0e0f\n"
        "CIPHERTEXT = 69c4e0d86a7b0430d8cdb78070b4c55a\nPLAINTEXT = "
        "00112233445566778899aabbccddeeff\n",
        "My ECB "
        "vectors;;\r\n;;\r\n[decrypt];;\r\n\"Key=000102030405060708090A0B0C0D0E0F\";;\r\n\r\n"
        "pt\t= 00 11 22 33 44 55 66 77 88 99 aa bb cc dd ee ff # easy\rct = "
        "69c4e0d86a7b0430d8cdb78070b4c55a"}) {
    const auto vectors = read_vector_file(text, "x.rsp").vectors;
    ASSERT_EQ(vectors.size(), 1U);
    EXPECT_EQ(vectors[0].cipher, (Cipher{ecb, 128}));
    EXPECT_EQ(vectors[0].direction, Direction::decrypt);
    EXPECT_EQ(vectors[0].plaintext, standard_vectors()[0].plaintext);
    EXPECT_EQ(vectors[0].ciphertext, standard_vectors()[0].ciphertext);
  }
}

TEST(VectorFile, NamesTheLineAndTheCause) {
  const std::pair<std::string, const char*> mistakes[] = {
      {"", "x.rsp: no vectors"},
      {"KEY = 00\n", "x.rsp:1: neither heading nor file name gives the mode, and no mode"},
      {without_heading(sample("ofb")),
       "x.rsp:5: neither heading nor file name gives the mode, and several"},
      {sample("cfb8"), "x.rsp:5: aesbench has no cfb8"},
      {"# AES-CFB-1\nKEY = 00\n", "x.rsp:2: aesbench has no cfb1"},
      {sample("camellia-cbc"), "x.rsp:5: the reference disagrees"},
      {"# ECB\nCOUNT = 0\nKEY = 00\n", "x.rsp:3: a key of 1 bytes"},
      {"# ECB\nCOUNT = 0\nKEY = 0g\n", "x.rsp:3: the key holds 'g'"},
      {"# CBC\nKEY = 000102030405060708090a0b0c0d0e0f\n", "x.rsp:2: the vector has no iv"},
      {"# ECB\nCOUNT = 0\nKEY 00\n", "x.rsp:3: expected 'NAME = VALUE'"}};
  for (const auto& [text, complaint] : mistakes) {
    const VectorFile file = read_vector_file(text, "x.rsp");
    EXPECT_EQ(modes_of(file), Modes());
    expect_one_complaint(file, complaint);
  }
}

// This sample's one block fits CTR, CFB and OFB alike, so the words decide.
TEST(VectorFile, TakesTheModeFromWholeWords) {
  const std::string block = without_heading(sample("ofb"));
  EXPECT_EQ(modes_of_sound("# Electronic spectra" + block, "x.rsp", ofb), Modes{ofb});
  EXPECT_EQ(modes_of_sound("# An exclusive, encountered OFB" + block), Modes{ofb});
  EXPECT_EQ(modes_of_sound("# CFB and OFB" + block, "x.rsp", ofb), Modes{ofb});
  EXPECT_EQ(modes_of_sound("# CFB128" + block, "ofb.rsp"), Modes{cfb});
  EXPECT_EQ(modes_of_sound(block, "ctr/OFBVarKey128.rsp"), Modes{ofb});
  EXPECT_EQ(modes_of_sound(block, "aes128ctr.txt"), Modes{ctr});
}

TEST(VectorFile, TheVectorsSettleTheMode) {
  EXPECT_EQ(modes_of_sound(sample("codebook")), Modes{ecb});
  EXPECT_EQ(modes_of_sound(without_heading(sample("codebook"))), Modes{ecb});
  EXPECT_EQ(modes_of_sound("# For CTR's core" + sample("codebook").substr(29), "x", ecb),
            Modes{ecb});
  EXPECT_EQ(modes_of_sound(replaced(sample("gcm"), "Count = 1", "# the counter wraps\nCount = 1")),
            (Modes{gcm, gcm}));
}

TEST(VectorFile, JoinedFilesKeepTheirOwnModes) {
  EXPECT_EQ(modes_of_sound(sample("joined")), (Modes{cbc, ofb}));
  EXPECT_EQ(modes_of_sound(replaced(sample("joined"), "\n\n# Vectors", "\xef\xbb\xbf# Vectors")),
            (Modes{cbc, ofb}));
  EXPECT_EQ(modes_of_sound(replaced(sample("joined"), "\n# Vectors", "\nVectors")),
            (Modes{cbc, ofb}));

  const VectorFile file =
      read_vector_file(sample("intermediate") + sample("cfb8") + sample("xts") +
                           sample("camellia-cbc") + sample("codebook") + sample("gcm"),
                       "x.rsp");
  ASSERT_EQ(modes_of(file), (Modes{ecb, xts, ecb, gcm, gcm}));
  EXPECT_TRUE(file.vectors[0].monte_carlo);
  EXPECT_FALSE(file.vectors[2].monte_carlo);
  EXPECT_EQ(file.vectors[3].direction, Direction::decrypt);
  EXPECT_EQ(file.complaints.size(), 2U);
  EXPECT_FALSE(file.damaged);
}

TEST(VectorFile, ABadVectorAmongGoodOnesIsDamage) {
  const std::string good = sample("codebook");
  const std::string bad = replaced(without_heading(good), "2a15", "2a16");
  for (const std::string& text : {good + bad, good + bad.substr(0, 70)}) {
    const VectorFile file = read_vector_file(text, "x.rsp");
    EXPECT_EQ(modes_of(file), Modes{ecb});
    EXPECT_TRUE(file.damaged);
    expect_one_complaint(file, "x.rsp:1");
  }
}

// One block of this fits CTR, CFB and OFB alike.
TEST(VectorFile, ALineThatStatesTheCipherOutranksAllWords) {
  const std::string block = without_heading(sample("ofb"));
  const std::string fields = block.substr(block.find("KEY"));
  const auto stating = [&](const std::string& name) { return "Cipher = " + name + "\n" + fields; };
  EXPECT_EQ(modes_of_sound("# OFB\n" + stating("AES-128-CTR") + stating("aes-128-cfb128") +
                               "COUNT = 2\n" + stating("aes-128-ofb") + fields,
                           "ofb.rsp", ofb),
            (Modes{ctr, cfb, ofb, ofb}));

  for (const std::string foreign : {"camellia-128-ofb", "aes-128-cfb8", "aes-128-cbc-cts"}) {
    const VectorFile file = read_vector_file(stating("aes-128-ofb") + stating(foreign), "x");
    EXPECT_EQ(modes_of(file), Modes{ofb});
    EXPECT_NE(file.complaints.at(0).find("aesbench has no cipher '" + foreign), std::string::npos);
    EXPECT_FALSE(file.damaged);
  }
  for (const std::string wrong : {"aes-256-ofb", "aes-128-cbc"}) {
    EXPECT_TRUE(read_vector_file(stating("aes-128-ofb") + stating(wrong), "x").damaged) << wrong;
  }
}

TEST(VectorFile, TakesOpenSslsOperationAndResult) {
  const std::string empty_message =
      "Cipher = id-aes128-GCM\nKey = 00000000000000000000000000000000\n"
      "IV = 000000000000000000000000\nPlaintext =\nCiphertext =\nOperation = DECRYPT\n"
      "Tag = 58e2fccefa7e3061367f1d57a4e7455";
  const VectorFile file =
      read_vector_file(empty_message + "a\n" + empty_message + "b\nResult = CIPHERFINAL_ERROR\n" +
                           empty_message + "a\nResult = KEY_SET_ERROR\n",
                       "x");
  ASSERT_EQ(modes_of(file), (Modes{gcm, gcm}));
  EXPECT_EQ(file.vectors[0].direction, Direction::decrypt);
  EXPECT_TRUE(file.vectors[1].forged);
  expect_one_complaint(file, "x: some cases expect an error of OpenSSL's own");
  EXPECT_FALSE(file.damaged);
}

TEST(VectorFile, AForgeryMustBeOne) {
  const VectorFile file = read_vector_file(replaced(sample("gcm"), "PT =", "FAIL #"), "x.rsp");
  EXPECT_EQ(modes_of(file), Modes());
  expect_one_complaint(file, "x.rsp:5: the reference disagrees");
}

}  // namespace
}  // namespace aesbench
