#include "workload/workload.hpp"

#include <gtest/gtest.h>

#include <map>

#include "pass/pass.hpp"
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

TEST(Mix, KeepsTheRareLengthsOfAHistogramInAShortPass) {
  Mix histogram = {{64, 90'000}};
  for (std::uint64_t bytes = 500; bytes < 1500; ++bytes) histogram.push_back({bytes, 10});
  const double mean = 0.9 * 64 + 0.1 * 999.5;
  EXPECT_NEAR(workload_of(histogram).lengths.bytes_of_first(1000) / 1000.0, mean, 0.02 * mean);
}

TEST(Mix, ScalesCountsOfAnySize) {
  EXPECT_EQ(to_string(scaled_to_at_most({{44, 700}, {580, 400}}, 100)), "44x7+580x4");
  EXPECT_EQ(to_string(scaled_to_at_most({{44, 7'000'000'001}, {9, 1}, {580, 3'000'000'000}}, 100)),
            "44x70+580x30");
}

TEST(Workload, HasAPassLongEnoughForItsMeanLength) {
  // One megabyte would be the first message alone, and 64 messages would be 40% too long.
  EXPECT_EQ(default_messages(find_workload("1Mx1+4Kx1"), 1, 1), 2U);
  EXPECT_EQ(default_messages(find_workload("4Kx99+1Mx1"), 20, 1), 100U);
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

// "mix" or "list", and its lines.
std::string reading_of(const char* text) {
  try {
    const LengthList list = parse_length_list(text, "x");
    return (list.has_counts ? "mix " : "list ") + to_string(list.lines);
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(LengthList, ReadsAMixAlikeHoweverItWasSaved) {
  for (const char* text : {
           "length count\n64 7\n1500 1200\n576 1\n",
           "LENGTH,COUNT\r\n64,7\r\n1500,1200\r\n576,1,\r\n",
           "size;count\r64;7\r1500;1200\r576;1",
           "Traffic of 2026, size\n\nLength\tCount\n64\t7\n\t\n1500\t1200\n576\t1\t\n",
           "sep=;\n;;\n;Packet size;Packets\n;64,00;7,00\n;1.500,00;1.200\n;576;1\n",
           "\"length\",\"count\"\n\"64\",\"7\"\n\"1,500\",\"1,200\"\n\"576\",\"1\"\n",
           "count,size\n7,64.0\n1200,1500.0\n0,9000\n1,576.0\n",
           "# sizes\nbytes count\n  64   7 # small\n1'500 1\u00a0200\n576 1\n",
           "len,weight\n64,7\nlen,weight\n1500,1200\n576,1\n",
           ",length,count,share\n0,64,7,0.6%\n1,1500,1200,99.3%\n2,576,1,0.1%\n",
           "Size (bytes),count\n64 bytes,7\n1500 B,1200\n576,1\n",
           "name;length;count\nack#1;64;7\n\"data #2\";1500;1200\ndns;576;1\n",
           "| size | count |\n|---|--:|\n| 64 | 7 |\n| 1 500 | 1 200 |\n| 576 | 1 |\n",
           "2024 capture\n\nlength,Count of length\n64,7\n1500,1200\n576,1\n",
           "Packet size, # of packets\n64,7\n1500,1200\n576,1\n",
           "size\tnum_packets\n64\t7\n1500\t1200\n576\t1\n",
           "The 100 Mb link\nframe_length,count\n64,7\n1500,1200\n576,1\n",
       }) {
    EXPECT_EQ(reading_of(text), "mix 64x7+1500x1200+576x1") << text;
  }
}

TEST(LengthList, ReadsAListAlikeHoweverItWasSaved) {
  for (const char* text : {
           "512\n4096\n512\n",
           "Größe\n512;\n4.096;\n512;\n",
           "Count of each size\n512 B\n4 KiB\n512 bytes\n",
           "\"x\"\n\"512\"\n\"4,096\"\n\"512\"\n",
           "timestamp,length,times_seen\n100,512,2\n200,4096,2\n300,512,2\n",
           ",length\n0,512\n1,4096\n2,512\n",
           "Block size in KiB\n0.5\n4\n0.5\n",
           "sizeKiB\n0.5\n4\n0.5\n",
           "Size [KiB];Op\n0,5;read\n4;write\n0,5;read\n",
       }) {
    EXPECT_EQ(reading_of(text), "list 512x1+4096x1+512x1") << text;
  }
}

TEST(LengthList, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"lengths\n\n", "x:2: there is no length"},
      {"size count\n64 0\n", "x:2: no length has a count above zero"},
      {"64\n1,500\n", "x:2: cannot read '1,500': several columns need a header"},
      {"64\n1 500\n576\n", "x:2: cannot read '1 500': several columns need a header"},
      {"length\n16 385\n", "x:2: cannot read '16 385': several"},
      {"Größe;Anzahl\n64;7\n", "x:2: cannot read '64;7': several"},
      {"Size histogram\n7 64\n", "x:2: cannot read '7 64': several"},
      {"64\t\n\t576\n", "x:2: cannot read '576': several"},
      {"64,small\n576\n", "x:1: cannot read '64,small': several"},
      {"length,count\n1,500,7\n", "x:2: '1,500,7' has 3 cells, and the header has 2"},
      {"length;op\n7 64;read\n", "x:2: cannot read '7 64'"},
      {"ip.len\tip.proto\n136,100\t4,6\n", "x:2: '136,100' has a length for each layer"},
      {"frame.len,ip.len\n74,60\n", "x:1: both 'frame.len' and 'ip.len' could be the length"},
      {"bytes,packets\n15000,10\n", "x:1: 'bytes' could be the sum over a flow's packets"},
      {"size,percent\n64,70\n", "x:1: 'percent' is a share"},
      {"length,n\n64,7\n", "x:1: 'n' could be a count"},
      {"size,proportion\n64,0.7\n", "x:1: 'proportion' is a share"},
      {"size (pages)\n4\n", "x:1: the unit of 'size (pages)' is ambiguous"},
      {"nr_sector\n8\n", "x:1: 'nr_sector' suggests that the figures are not bytes"},
      {"size (KiB)\n4K\n", "x:2: '4K' has a unit, and so has its heading"},
      {"frame.number\tip.len\n1\t\n",
       "x:2: this frame has no length; give tshark `-Y 'ip.len > 0'`"},
      {"Size (KB)\n4\n", "x:1: the unit of 'Size (KB)' is ambiguous"},
      {"# requests, KiB\n4\n", "x:1: '# requests, KiB' suggests that the figures are not bytes"},
      {"size (KiB)\n1.500\n", "x:2: '1.500' could be a decimal or a thousand"},
      {"64\n4.000\n", "x:2: '4.000' could be a decimal or a thousand"},
      {"64\r\ntotal\r\n", "x:2: expected a length, not 'total'"},
      {"op,size\nread,64\nTotal,64\n", "x:3: 'Total,64' sums up other rows"},
      {"-64\n", "x:1: cannot read '-64'"},
      {"64.5\n", "x:1: size '64.5' is not a whole number"},
      {"0\n", "x:1: a message has 1 B"},
      {"size;count\n64;2,5\n", "x:2: the count '2,5'"},
      {"length,count\n,7\n", "x:2: the length is missing"},
      {"length,count\n64,\n", "x:2: the count is missing"},
      {"length,count\nn/a,7\n64,1\n", "x:2: expected a length, not 'n/a'"},
      {"64\n#N/A\n", "x:2: expected a length, not '#N/A'"},
      {"1.5E+03\n", "x:1: '1.5E+03' may have lost digits"}};
  for (const auto& [text, cause] : mistakes) {
    EXPECT_TRUE(reading_of(text).starts_with(cause)) << reading_of(text);
  }
}

}  // namespace
}  // namespace aesbench
