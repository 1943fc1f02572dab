#include <gtest/gtest.h>

#include "cli/commands.hpp"

namespace aesbench {
namespace {

// Its second kernel runs a user's file. Each kernel names its device after the file that it got.
struct TakesAUsersFile : Backend {
  TakesAUsersFile()
      : Backend({.name = "board",
                 .summary = "",
                 .kernels = {{"ours", "", {Mode::ecb}}, {"yours", "", {Mode::ecb}}},
                 .settings = {Setting::text("file", "", "")},
                 .users_code = UsersCode{.settings = {"file"}, .kernel = "yours"}}) {}

  std::shared_ptr<const Backend> load(const Settings&) const override {
    return std::make_shared<TakesAUsersFile>();
  }

  Device probe(const std::string& kernel, const Settings& settings) const override {
    const std::string& file = settings.text("file");
    if (kernel == "yours" && file.empty()) throw Unavailable("it needs a file");
    return {.name = kernel + "[" + file + "]"};
  }
};

std::string listing_of_board(const ListOptions& options) {
  Backends backends;
  backends.push_back(std::make_unique<TakesAUsersFile>());
  testing::internal::CaptureStdout();
  list_command(backends, options);
  return testing::internal::GetCapturedStdout();
}

TEST(List, ProbesAUsersKernelWithItsOwnSettings) {
  EXPECT_NE(listing_of_board({}).find("unavailable: it needs a file"), std::string::npos);
  for (const char* chosen : {"all", "board", "board:yours", "board:yours,board:ours"}) {
    const std::string text = listing_of_board({{chosen}, {"board.file=mine"}});
    EXPECT_NE(text.find(" on ours["), std::string::npos) << text;
    EXPECT_NE(text.find(" on yours[mine]"), std::string::npos) << text;
    EXPECT_EQ(text.find("board: "), text.rfind("board: ")) << text;
  }
}

}  // namespace
}  // namespace aesbench
