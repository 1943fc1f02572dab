#include <gmock/gmock.h>

#include <sstream>

#include "profile/advice.hpp"
#include "profile/screen.hpp"

namespace aesbench::profile {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using enum Place::Kind;

// The same megabytes a second both ways, for each column.
Line line_of(Place place, std::string backend, const std::array<double, all_work.size()>& rates) {
  Line line{std::move(place), std::move(backend)};
  for (std::size_t i = 0; i < rates.size(); ++i) line.rates[i] = {1e6 * rates[i], 1e6 * rates[i]};
  return line;
}

Findings small_board() {
  Findings found{{"A board", "", {{"Cortex-A72", {0, 1, 2, 3}}}, false, "Linux"}};
  found.lines = {line_of({}, "openssl", {50, 200, 90, 0, 60, 300, 80}),
                 line_of({}, "linux", {10, 20, 40, 120, 40, 200, 50}),
                 line_of({}, "native", {900, 0, 900, 0, 900, 0, 900})};
  found.lines.back().can_be_deployed = false;
  found.is_complete = true;
  return found;
}

TEST(Advice, PassesOverOurOwnCodeAndLetsDiskCiphersMeetInTheKernel) {
  EXPECT_THAT(
      advice(small_board()),
      ElementsAre(
          "For packets, use chacha20-poly1305 in openssl: it is 4.0 times as fast as aes-128-gcm.",
          "For disks, use adiantum in linux: it is 3.0 times as fast as aes-256-xts."));
}

TEST(Advice, CallsNoWinnerInACloseRaceOrAfterAFailure) {
  Findings found = small_board();
  found.lines.push_back(line_of({}, "gcrypt", {190, 0, 0, 0, 0, 0, 0}));
  EXPECT_THAT(advice(found),
              Contains(HasSubstr("in openssl and aes-128-gcm in gcrypt are about as fast")));
  found.failed = {"openssl"};
  found.lines[0].has_failed = true;
  EXPECT_THAT(advice(found), Contains(HasSubstr("so do not use them: openssl.")));
  EXPECT_THAT(advice(found), Contains(HasSubstr("For packets, use aes-128-gcm in gcrypt")));
}

TEST(Advice, SetsADeviceAgainstTheRivalCipherToo) {
  Findings found = small_board();
  // It beats the CPU's GCM and XTS, but only in CBC has the CPU nothing better.
  found.lines.push_back(line_of({engine}, "linux", {150, 0, 110, 0, 250, 0, 100}));
  found.lines.push_back(line_of({gpu}, "qpu", {0, 0, 125, 0, 0, 0, 0}));
  found.lines[3].device = "CAAM";
  found.lines[4].device = "VideoCore IV";
  EXPECT_THAT(advice(found), Contains("Through linux, CAAM beats one core on bulk."));
  EXPECT_THAT(advice(found),
              Contains("Through qpu, VideoCore IV is not clearly faster than one core."));

  // An engine's failure leaves the kernel's code on the CPU in the race.
  found.lines[3].has_failed = true;
  EXPECT_THAT(advice(found), Contains(HasSubstr("use adiantum in linux")));
  EXPECT_THAT(advice(found), testing::Not(Contains(HasSubstr("CAAM"))));
}

TEST(Advice, SaysWhatHeldTheMachineBack) {
  Findings found = small_board();
  found.rows = 100;
  found.contended_rows = 5;
  EXPECT_EQ(advice(found).size(), 2);
  found.contended_rows = 6;
  found.was_throttled = true;
  found.machine.power_saving = "its turbo is off";
  EXPECT_EQ(advice(found)[0],
            "This machine was busy with other work, and was throttled, and is saving power (its "
            "turbo is off), so these figures may be too low.");
}

TEST(Advice, RecommendsNothingUnderAnEmulatorOrBeforeTheEnd) {
  Findings found = small_board();
  found.is_complete = false;
  EXPECT_THAT(advice(found), ElementsAre(HasSubstr("cut short")));
  found.is_complete = true;
  found.is_emulated = true;
  EXPECT_THAT(advice(found), ElementsAre(HasSubstr("emulated")));
  EXPECT_THAT(screen_of(found, false), testing::Not(HasSubstr("measured")));
}

TEST(Screen, FitsWithEveryLibraryThreeKindsOfCoreAnEngineAndAGpu) {
  Findings found = small_board();
  found.machine.cores = {
      {"Cortex-X1", {7}}, {"Cortex-A710", {4, 5, 6}}, {"Cortex-A510", {0, 1, 2, 3}}};
  const std::array<double, all_work.size()> rates = {0.004, 9.996,   99.96,    999.6,
                                                     9996,  999'600, 5'000'000};
  for (const char* library : {"gcrypt", "ipsecmb", "nettle", "mbedtls"}) {
    found.lines.push_back(line_of({}, library, rates));
  }
  for (const Line& line : found.lines) found.versions[line.backend] = "10.20.30-someone";
  for (const Place& place :
       {Place{other_core, "Cortex-A710"}, {other_core, "Cortex-A510"}, {all_cores, "all 8"}}) {
    found.lines.push_back(line_of(place, "", rates));
  }
  found.lines.push_back(line_of({engine}, "linux", rates));
  found.lines.push_back(line_of({gpu}, "gl", rates));
  for (Line& line : found.lines) line.device = "the engine of cbc-aes-caam";
  found.failed = {"nettle"};
  found.idle_engines = {"linux"};
  found.was_throttled = true;
  found.machine.power_saving = "its clock is limited to 1200 of 2400 MHz";

  const std::string text = screen_of(found, false);
  EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80) << line;
  EXPECT_THAT(
      text,
      HasSubstr(
          " A510      0.00/0.00 10.0/10.0   100/100 1000/1000   10k/10k 1.0M/1.0M 5.0M/5.0M\n"));
  EXPECT_THAT(text, testing::Not(HasSubstr("someone")));
}

TEST(Screen, KeepsABoardsNameAsTextInMarkdown) {
  Findings found = small_board();
  found.machine.board = "<b>|*x*";
  EXPECT_THAT(screen_of(found, true), testing::StartsWith(R"(- \<b\>\|\*x\*)"));
}

}  // namespace
}  // namespace aesbench::profile
