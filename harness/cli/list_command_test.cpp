#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "api/text.hpp"
#include "cli/commands.hpp"
#include "conformance/conformance.hpp"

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
  EXPECT_NE(listing_of_board({{"all"}, {}}).find("unavailable: it needs a file"),
            std::string::npos);
  for (const char* chosen : {"all", "board", "board:yours", "board:yours,board:ours"}) {
    const std::string text = listing_of_board({{chosen}, {"board.file=mine"}});
    EXPECT_NE(text.find(" on ours["), std::string::npos) << text;
    EXPECT_NE(text.find(" on yours[mine]"), std::string::npos) << text;
    EXPECT_EQ(text.find("board: "), text.rfind("board: ")) << text;
  }
}

struct Missing : Backend {
  explicit Missing(std::string why) : Backend({"missing", "", {}}), reason(std::move(why)) {}
  Device probe(const std::string&, const Settings&) const override { throw Unavailable(reason); }
  std::string reason;
};

TEST(List, TheOverviewCutsALongReasonShortAndSaysSo) {
  const std::string word(50, 'x');
  const std::string many_words = fmt::to_string(fmt::join(std::vector(100, word), " "));
  for (const std::string& reason : {word + word, many_words}) {
    Backends backends;
    backends.push_back(std::make_unique<Missing>(reason));
    testing::internal::CaptureStdout();
    list_command(backends, {});
    const std::string text = testing::internal::GetCapturedStdout();
    EXPECT_TRUE(text.starts_with("missing  unavailable  xxx")) << text;
    EXPECT_NE(text.find("x...\n\n"), std::string::npos) << text;
    EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
    for (const std::string& line : split(text, "\n")) EXPECT_LE(line.size(), 80U) << line;
  }
}

// It declares two ciphers, and its library has only one.
struct OverAnOldLibrary : Backend {
  OverAnOldLibrary()
      : Backend({"old", "", {{"one", "", {Mode::gcm_siv, Mode::chacha20_poly1305}}}}) {}

  Device probe(const std::string&, const Settings&) const override { return {.name = "here"}; }
  std::string why_lacking(Cipher cipher, const Settings&) const override {
    return cipher.mode == Mode::gcm_siv ? "too old" : "";
  }
};

TEST(LackingCipher, IsListedApartAndRefusedWithoutFailing) {
  Backends backends;
  backends.push_back(std::make_unique<OverAnOldLibrary>());
  testing::internal::CaptureStdout();
  list_command(backends, {{"old"}, {}});
  const std::string text = testing::internal::GetCapturedStdout();
  EXPECT_NE(text.find("  chacha20-poly1305; 256 bits; encrypt decrypt\n"
                      "             not aes-128-gcm-siv or aes-256-gcm-siv: too old\n"),
            std::string::npos)
      << text;
  EXPECT_EQ(text.find("gcm-siv;"), std::string::npos) << text;

  const Target target = find_target(backends, "old");
  EXPECT_THROW(target.request({Mode::gcm_siv, 128}, Direction::encrypt), Unsupported);
  Tally tally;
  check_random_cases(target, {{Mode::gcm_siv, 128}}, {Direction::encrypt}, 1, tally);
  EXPECT_EQ(tally.failures, std::vector<std::string>());
}

}  // namespace
}  // namespace aesbench
