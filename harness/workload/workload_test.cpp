#include "workload/workload.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "pass/pass.hpp"
#include "workload/frame.hpp"
#include "workload/length_list.hpp"
#include "workload/mix.hpp"

namespace aesbench {
namespace {

template <typename Parse>
std::string complaint(Parse parse) {
  try {
    parse();
  } catch (const InputError& error) {
    return error.what();
  }
  return "none";
}

TEST(Mix, ReadsAsPeopleWriteIt) {
  for (const char* text :
       {"64x7+4096x1", "64X7 + 4K", " 2^6 x 7+4KiB*1", "64×7+2**12", "64*7+4096"}) {
    EXPECT_EQ(to_string(parse_mix(text)), "64x7+4096x1") << text;
  }
}

TEST(Mix, NamesTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {{"64x0", "weight is zero"},
                                                          {"0x7", "not 0 B"},
                                                          {"64x7+", "a part is empty"},
                                                          {"64x", "weight ''"},
                                                          {"64x0.5", "weight '0.5'"},
                                                          {"64x-1", "weight '-1'"},
                                                          {"64x7x2", "weight '7x2'"},
                                                          {"6q4", "as a size"},
                                                          {"2^40", "32 GiB"},
                                                          {"1x16777216+2", "add up to"},
                                                          {"1x99999999999999999999", "64 bits"}};
  for (const auto& [text, cause] : mistakes) {
    const std::string said = complaint([text = text] { parse_mix(text); });
    EXPECT_NE(said.find(cause), said.npos) << said;
  }
}

TEST(Mix, KeepsItsProportionsInAShortPass) {
  const Workload even = workload_of(parse_mix("64x500001+1500x500000"));
  EXPECT_EQ(even.lengths.bytes_of_first(1000), 500U * (64 + 1500));
}

TEST(Workload, HasTheFewestMessagesThatServe) {
  const Workload imix = find_workload("ESP_IMIX");
  EXPECT_EQ(default_messages(imix, 32, 1), 3072U);
  EXPECT_EQ(imix.lengths.bytes_of_first(3072), 256U * (7 * 44 + 4 * 580 + 1504));
  EXPECT_EQ(default_messages(imix, 32, 65537), 65568U);
  EXPECT_EQ(default_messages(find_workload("dm-crypt"), 1, 1), 2048U);
  EXPECT_EQ(default_messages(find_workload("pages"), 1, 1), 262U);
  EXPECT_EQ(default_messages(find_workload("4Mx1"), 3, 1), 3U);
}

TEST(Workload, DealsTheSameLengthsAndKeysUnderAnySeed) {
  const Workload imix = find_workload("esp-imix");
  std::vector<std::vector<std::size_t>> orders;
  for (const std::uint64_t seed : {1, 2}) {
    std::map<std::size_t, int> lengths, keys;
    std::vector<std::size_t>& order = orders.emplace_back();
    for (const MessageShape& message : deal_messages(imix, 120, 3, seed)) {
      ++lengths[message.bytes];
      ++keys[message.key];
      order.push_back(message.bytes + message.key);
    }
    EXPECT_EQ(lengths, (decltype(lengths){{44, 70}, {580, 40}, {1504, 10}}));
    EXPECT_EQ(keys, (decltype(keys){{0, 40}, {1, 40}, {2, 40}}));
  }
  EXPECT_NE(orders[0], orders[1]);
}

TEST(Pass, KeepsPacketsAlignedAndApart) {
  const Pass pass({{Mode::gcm, 128}, Direction::encrypt, {{64}, {44}, {1}, {128}}},
                  openssl_reference);
  const std::uint8_t* end = nullptr;
  for (const auto& [message, key] : pass.messages()) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(message.in) % 64, 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(message.out) % 64, 0U);
    EXPECT_GT(message.out, end);
    end = message.out + message.bytes;
  }
}

TEST(Pass, JoinsABurstsSectorsAndNumbersThem) {
  const Workload disk = find_workload("dm-crypt-4k");
  const Pass pass({.cipher = disk.cipher,
                   .messages = deal_messages(disk, 34, 1, 1),
                   .burst = 32,
                   .sector_step = disk.sector_step},
                  openssl_reference);
  const auto messages = pass.messages();
  EXPECT_EQ(messages[31].message.out, messages[0].message.out + 31 * 4096);
  EXPECT_EQ(messages[33].message.in, messages[32].message.in + 4096);
  const Bytes tweak = messages[33].message.iv;
  EXPECT_TRUE(std::ranges::equal(tweak, Block{0x08, 0x01}));  // 33 times 8
}

TEST(LengthList, ReadsAlikeHoweverItWasSaved) {
  for (const char* text : {
           "64 7\n1500 1200\n576\n",
           "64,7\r\n1500,1200\r\n576,\r\n",
           "64;7\r1500;1200\r576;1",
           "Our traffic, 2026\n\nLength\tCount\n64\t7\n\t\n1500\t1200\n576\t1\t\n",
           "sep=;\n;;\n;Größe;Anzahl\n;64,00;7,00\n;1.500,00;1.200\n;576;1\n",
           "\"length\",\"count\"\n\"64\",\"7\"\n\"1,500\",\"1,200\"\n\"576\",\"1\"\n",
           "count,size\n7,64.0\n1200,1500.0\n0,9000\n1,576.0\n",
           "# bytes\n  64 B   7 # small\n1'500 1\u00a0200\n576\n",
           "bytes,packets\n64,7\nbytes,packets\n1500,1200\n576,1\n",
           ",length,count,share\n0,64,7,0.6%\n1,1500,1200,99.3%\n2,576,1,0.1%\n",
           "Count of each size\n64 7\n1500 1200\n576\n",
           "64 bytes,7\n1500 Bytes,1200\n576,1\n",
           "name;length;count\nack;64;7\ndata;1500;1200\ndns;576;1\n",
           "64 | 7\n1 500 | 1 200\n576 | 1\n",
       }) {
    EXPECT_EQ(to_string(parse_length_lines(text, "x")), "64x7+1500x1200+576x1") << text;
  }
  EXPECT_EQ(to_string(parse_length_lines("length,count\n64,700\n", "x")), "64x700");
}

TEST(LengthList, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"lengths\n\n", "x: there is no length"},
      {"64 0\n", "x: every count is zero"},
      {"64\n1,500\n", "x:2: '1,500' could be one length, or a length and a count"},
      {"64\n4.000\n", "x:2: '4.000' could be a decimal or a thousand"},
      {"64,576,1500\n", "x:1: there are 3 figures"},
      {"64\r\ntotal\r\n", "x:2: expected a length, not 'total'"},
      {"-64\n", "x:1: cannot read '-64'"},
      {"64.5\n", "x:1: size '64.5' is not a whole number"},
      {"0\n", "x:1: a message has 1 B"},
      {"64;2,5\n", "x:1: the count '2,5'"},
      {"No.,Length\n1,64\n", "x:2: the column 'Length' is not the first"},
      {",length\n0,64\n1,576\n", "x:2: the column 'length' is not the first"},
      {"length,count\n,7\n", "x:2: the length is missing"},
      {"64,7,small\n576,4\n", "x:1: there are 3 figures"},
      {"length,count\nn/a,7\n64,1\n", "x:2: expected a length, not 'n/a,7'"},
      {"64\n#N/A\n", "x:2: expected a length, not '#N/A'"},
      {"1.5E+03\n", "x:1: '1.5E+03' may have lost digits"},
      {"64\n1 500\n576\n", "x:2: '1 500' could be one length"},
      {"length\n16 385\n", "x:2: '16 385' could be one length"},
      {"64 16777216\n64\n", "x:2: this is past the limit"}};
  for (const auto& [text, cause] : mistakes) {
    const std::string said = complaint([text = text] { parse_length_lines(text, "x"); });
    EXPECT_TRUE(said.starts_with(cause)) << said;
  }
}

TEST(Frame, NeverReadsPastWhatWasCaptured) {
  std::mt19937_64 random(1);
  constexpr std::array<std::uint8_t, 6> telling = {0x00, 0x08, 0x81, 0x86, 0xdd, 0x45};
  for (int i = 0; i < 20'000; ++i) {
    std::vector<std::uint8_t> captured(random() % 40);
    for (std::uint8_t& byte : captured) byte = telling[random() % telling.size()];
    for (const Link& link : {ethernet_link, cooked_link, cooked2_link, loopback_link, raw_link}) {
      const Frame frame = read_frame(link, captured, captured.size() + random() % 30);
      const bool is_ip =
          frame.kind == Frame::Kind::ip || frame.kind == Frame::Kind::ip_by_frame_length;
      ASSERT_EQ(frame.ip_bytes >= 20 && frame.ip_bytes <= 65575, is_ip);
    }
  }
}

}  // namespace
}  // namespace aesbench
