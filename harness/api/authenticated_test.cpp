// Cryptor and BurstCryptor, in every cipher that has a tag.
#include <gtest/gtest.h>

#include "aesbench/cryptor.hpp"
#include "api/openssl_context.hpp"
#include "pass/pass.hpp"

namespace aesbench {
namespace {

std::vector<Cipher> ciphers_with_tags() {
  std::vector<Cipher> ciphers = all_ciphers();
  std::erase_if(ciphers,
                [](Cipher cipher) { return !cipher.authenticates() || cipher.key_bits != 256; });
  return ciphers;
}

// The default kernel of each backend that can run the cipher here.
std::vector<Target> targets_with(Cipher cipher) {
  static const Backends backends = builtin_backends();
  std::vector<Target> targets;
  for (const auto& backend : backends) {
    const auto& kernels = backend->info().kernels;
    if (kernels.empty() || !kernels[0].supports(cipher, Direction::decrypt)) continue;
    const Target target = find_target(backends, backend->info().name);
    try {
      target.probe();
    } catch (const Unavailable&) {
      continue;
    }
    if (backend->why_lacking(cipher, target.settings).empty()) targets.push_back(target);
  }
  return targets;
}

// With `lies`, it writes wrong tags and accepts any.
class TagCode final : public WholeMessages {
 public:
  TagCode(const Request& request, Bytes key, bool lies)
      : honest_(openssl_context(request.cipher, request.direction, key)),
        encrypting_(request.direction == Direction::encrypt),
        lies_(lies) {}

  bool process_whole(const Message& message) override {
    const bool authentic = honest_->process_whole(message);
    if (lies_ && encrypting_) message.tag.back() ^= 1;
    return authentic || lies_;
  }

 private:
  std::unique_ptr<Context> honest_;
  bool encrypting_;
  bool lies_;
};

struct RunsTagCode final : Backend {
  RunsTagCode()
      : Backend({.name = "user",
                 .summary = "",
                 .kernels = {{"code", "", all_modes()}},
                 .settings = {Setting::text("file", "", "")},
                 .users_code = UsersCode{.settings = {"file"}, .kernel = "code"}}) {}

  std::shared_ptr<const Backend> load(const Settings&) const override {
    return std::make_shared<RunsTagCode>();
  }
  Device probe(const std::string&, const Settings&) const override { return {.name = "here"}; }
  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    return std::make_unique<TagCode>(request, key, request.settings.text("file") == "liar");
  }
};

Target users_target(const std::string& file) {
  static const Backends backends = [] {
    Backends one;
    one.push_back(std::make_unique<RunsTagCode>());
    return one;
  }();
  return find_target(backends, "user:code", {"user.file=" + file});
}

struct WithTags : testing::TestWithParam<Cipher> {
  Cipher cipher = GetParam();

  std::vector<Target> sound_targets() const {
    std::vector<Target> targets = targets_with(cipher);
    targets.push_back(users_target("honest"));
    return targets;
  }

  // When decrypting, the second message is forged.
  Pass three_messages(Direction direction) const {
    PassShape shape{cipher, direction, {{48, 1}, {592, 0}, {16, 1}}, 1, 2, 3};
    shape.aad_bytes = 8;
    if (direction == Direction::decrypt) shape.forged = 1;
    return {shape, portable_reference};
  }
};

TEST_P(WithTags, CryptorSealsAndGivesNoPlaintextUnderAWrongTag) {
  for (const Target& target : sound_targets()) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      Pass pass({cipher, direction, {{96}}}, portable_reference);
      const Message& message = pass.messages()[0].message;
      Cryptor cryptor(target, cipher, direction, pass.keys()[0]);
      pass.prepare();
      cryptor.process_whole(message);
      pass.burst(0).authentic[0] = 1;
      EXPECT_NO_THROW(pass.check()) << target.name();
      if (direction == Direction::encrypt) continue;
      message.tag[15] ^= 1;
      EXPECT_THROW(cryptor.process_whole(message), AuthenticationError) << target.name();
      EXPECT_EQ(std::count(message.out, message.out + 96, 0), 96) << target.name();
    }
  }
}

TEST_P(WithTags, BurstCryptorGivesEachMessageItsOwnVerdict) {
  for (const Target& target : sound_targets()) {
    for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
      Pass pass = three_messages(direction);
      BurstCryptor cryptor(target, cipher, direction, pass.keys().all());
      pass.prepare();
      const std::vector<bool> verdicts = cryptor.process(pass.messages());
      EXPECT_EQ(verdicts, (std::vector{true, direction == Direction::encrypt, true}));
      std::copy(verdicts.begin(), verdicts.end(), pass.burst(0).authentic.begin());
      EXPECT_NO_THROW(pass.check()) << target.name();
    }
  }
}

TEST_P(WithTags, TheWitnessCatchesAWrongTagAndAForgeryLetThrough) {
  for (const Direction direction : {Direction::encrypt, Direction::decrypt}) {
    Pass pass = three_messages(direction);
    const auto& [second, key] = pass.messages()[1];
    pass.prepare();
    Cryptor alone(users_target("liar"), cipher, direction, pass.keys()[key]);
    EXPECT_THROW(alone.process_whole(second), DeviceError);
    pass.prepare();
    BurstCryptor together(users_target("liar"), cipher, direction, pass.keys().all());
    EXPECT_THROW(together.process(pass.messages()), DeviceError);
    EXPECT_EQ(std::count(second.out, second.out + 592, 0), 592);
  }
}

TEST_P(WithTags, LengthsThatTheCipherForbidsAreBadInput) {
  Pass pass({cipher, Direction::encrypt, {{32}}}, portable_reference);
  Cryptor cryptor(users_target("honest"), cipher, Direction::encrypt, pass.keys()[0]);
  Message message = pass.messages()[0].message;
  message.tag = message.tag.first(3);
  EXPECT_THROW(cryptor.process_whole(message), InputError);
  message = pass.messages()[0].message;
  message.iv = {};
  EXPECT_THROW(cryptor.process_whole(message), InputError);
}

INSTANTIATE_TEST_SUITE_P(Ciphers, WithTags, testing::ValuesIn(ciphers_with_tags()),
                         [](const auto& test) {
                           std::string name = to_string(test.param);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace aesbench
