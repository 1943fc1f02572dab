#include <fmt/format.h>
#include <gtest/gtest.h>

#include "linux/interrupts.hpp"

namespace aesbench::linux {
namespace {

std::string entry(const std::string& driver, int priority, const char* async,
                  const char* type = "skcipher", const char* selftest = "passed") {
  return fmt::format(
      "name         : any(aes)\ndriver       : {}\nmodule       : kernel\npriority     : {}\n"
      "selftest     : {}\ninternal     : {}\ntype         : {}\nasync        : {}\n"
      "min keysize  : 16\n\n",
      driver, priority, selftest, driver.starts_with("__") ? "yes" : "no", type, async);
}

TEST(Drivers, AreTheTestedCiphersInTheKernelsOrder) {
  std::vector<std::string> names;
  for (const Driver& driver : parse_drivers(
           entry("first-of-two", 300, "no") + entry("__inner", 900, "no") +
           entry("a-hash", 900, "yes", "ahash") + entry("second-of-two", 300, "no", "lskcipher") +
           entry("untested", 900, "yes", "aead", "unknown") + entry("best", 3000, "yes", "aead"))) {
    names.push_back(driver.name);
  }
  EXPECT_EQ(names, (std::vector<std::string>{"best", "first-of-two", "second-of-two"}));
}

TEST(Drivers, AreEnginesIfAsynchronousAndNoWrapperOfTheCpus) {
  std::set<std::string> engines;
  for (const Driver& driver :
       parse_drivers(entry("cbc-aes-caam", 1, "yes") + entry("cbc-aes-neonbs", 1, "yes") +
                     entry("__cbc-aes-neonbs", 1, "no") + entry("cbc(aes-arm)", 1, "no") +
                     entry("authenc(hmac(sha256-ce),cbc-aes-neonbs)", 1, "yes", "aead") +
                     entry("authenc(hmac(sha256-ce),cbc-aes-caam)", 1, "yes", "aead") +
                     entry("cbc(aes-eip93)", 1, "yes") + entry("cryptd(cbc(aes-arm))", 1, "yes") +
                     entry("hmac-sha256-caam", 1, "yes", "ahash") +
                     entry("authenc(hmac-sha256-caam,cbc(aes-arm))", 1, "yes", "aead") +
                     "name : ghash\ndriver : ghash-clmulni\ntype : ahash\nasync : yes\n" +
                     entry("gcm_base(cbc(aes-arm),ghash-clmulni)", 1, "yes", "aead"))) {
    if (driver.is_engine) engines.insert(driver.name);
  }
  EXPECT_EQ(engines, (std::set<std::string>{"cbc-aes-caam", "cbc(aes-eip93)",
                                            "authenc(hmac-sha256-caam,cbc(aes-arm))",
                                            "authenc(hmac(sha256-ce),cbc-aes-caam)"}));
}

TEST(Interrupts, AreSummedOverTheCpusAndNamedByTheirOwner) {
  const InterruptLines lines = parse_interrupts(
      "           CPU0       CPU2\n"
      " 11:         10         20     GICv3  30 Level     arch_timer\n"
      "203: 4000000000 4000000000     GICv3 137 Level     30901000.jr\n"
      "IPI0:         7          9       Rescheduling interrupts\n"
      "Err:          0\n");
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines.at(11).count, 30);
  EXPECT_EQ(lines.at(203).count, 8'000'000'000);
  EXPECT_EQ(lines.at(203).owner, "30901000.jr");
}

TEST(Interrupts, AnEnginesLinesAreThoseThatAnswerItsRequests) {
  const InterruptLines at_rest = {{5, {"eth0", 990}}};
  InterruptLines at_work = {{5, {"eth0", 1000}}, {11, {"arch_timer", 80}}, {6, {"mmc0", 3}}};
  EXPECT_EQ(answering_lines(at_work, at_rest, 32), std::set<int>());
  // No one of its queues has half of the requests.
  at_work.insert(
      {{20, {"qat0-bundle0", 11}}, {21, {"qat0-bundle1", 11}}, {30, {"qat1-bundle0", 10}}});
  EXPECT_EQ(answering_lines(at_work, at_rest, 32), (std::set<int>{20, 21, 30}));
}

}  // namespace
}  // namespace aesbench::linux
