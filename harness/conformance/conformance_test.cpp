#include <gtest/gtest.h>

#include "conformance/conformance.hpp"
#include "pass/fake_backend.hpp"
#include "pass/pass.hpp"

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

}  // namespace
}  // namespace aesbench
