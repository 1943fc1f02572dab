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
                {vector.iv, vector.additional_data, vector.plaintext.data(), out.data(), out.size(),
                 tag});
      EXPECT_EQ(out, vector.ciphertext) << to_string(vector.cipher);
      EXPECT_EQ(tag, vector.tag);
    }
  }
}

// The length of the additional data takes a longer form from 65,280 bytes. No file of NIST's does.
TEST(References, AgreeOnLongHeadersInCcm) {
  for (const std::size_t aad_bytes : {0xfeff, 0xff00, 0x10001}) {
    const PassShape shape{.cipher = {Mode::ccm, 192}, .messages = {{33}}, .aad_bytes = aad_bytes};
    Pass pass(shape, portable_reference);
    pass.prepare();
    openssl_reference(shape.cipher, pass.keys()[0], pass.messages()[0].message);
    EXPECT_NO_THROW(pass.check()) << aad_bytes;
  }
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
