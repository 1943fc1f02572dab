#include <fstream>

#include "common/cpu_backend.hpp"
#include "gcrypt/denied_features.hpp"
#include "tests/support.hpp"

namespace aesbench::test {
namespace {

std::string versions_of(const char* backend) {
  try {
    return find_target(backends(), backend).probe().versions;
  } catch (const Unavailable&) {
    return "";
  }
}

TEST(Masks, NettlesOverrideIsInItsVersions) {
  if (versions_of("nettle").empty()) GTEST_SKIP() << "this build has no Nettle";
  const std::pair<const char*, const char*> masks[] = {
      {"none", "none"}, {"", "empty"}, {"aesni;pclmul", "aesni?pclmul"}};
  for (const auto& [mask, recorded] : masks) {
    setenv("NETTLE_FAT_OVERRIDE", mask, 1);
    EXPECT_TRUE(versions_of("nettle").ends_with(std::string(";nettle_mask=") + recorded)) << mask;
  }
  unsetenv("NETTLE_FAT_OVERRIDE");
  EXPECT_TRUE(versions_of("nettle").ends_with(";nettle_mask=unset"));
}

TEST(Masks, LibgcryptsVersionsAlwaysHaveOne) {
  if (versions_of("gcrypt").empty()) GTEST_SKIP() << "this build has no libgcrypt";
  EXPECT_NE(versions_of("gcrypt").find(";gcrypt_mask="), std::string::npos);
}

TEST(Masks, OneDenyListHasOneSpelling) {
  const std::string path = testing::TempDir() + "hwf-" + std::to_string(getpid());
  const auto recorded = [&](const char* text) {
    std::ofstream(path) << text;
    return common::mask_pair("gcrypt", gcrypt::denied_features(path));
  };
  for (const char* text : {"intel-aesni\nintel-pclmul\n", "intel-pclmul:intel-aesni,intel-aesni",
                           "  # all\r\n\r\n intel-pclmul \r\nintel-aesni"}) {
    EXPECT_EQ(recorded(text), "gcrypt_mask=intel-aesni,intel-pclmul");
  }
  EXPECT_EQ(recorded("# intel-aesni\n"), "gcrypt_mask=unset");
  std::remove(path.c_str());
  EXPECT_EQ(gcrypt::denied_features(path), std::nullopt);
}

}  // namespace
}  // namespace aesbench::test
