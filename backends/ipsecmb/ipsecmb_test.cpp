#include <dlfcn.h>
#include <gtest/gtest.h>

#include "ipsecmb/library.hpp"

namespace aesbench::ipsecmb {
namespace {

const IMB_MGR& manager_for(const std::string& isa) {
  return common::load_once<Library>(std::string(), isa).manager();
}

// The library's own name for the function that seals a packet.
std::string gcm_function(const std::string& isa) {
  Dl_info found{};
  dladdr(reinterpret_cast<const void*>(manager_for(isa).gcm128_enc), &found);
  return found.dli_sname != nullptr ? found.dli_sname : "";
}

TEST(Isa, Of128HidesVaesAndKeepsAvx) {
  EXPECT_EQ(manager_for("128").used_arch, manager_for("auto").used_arch);
  EXPECT_TRUE(gcm_function("128").starts_with("aes_gcm_enc_128_"));
  EXPECT_EQ(gcm_function("128").find("vaes"), std::string::npos);
}

TEST(Isa, OfSseHidesAvxToo) { EXPECT_EQ(gcm_function("sse"), "aes_gcm_enc_128_sse"); }

}  // namespace
}  // namespace aesbench::ipsecmb
