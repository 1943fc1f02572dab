// GCM and XTS.
#include "test_support.hpp"

namespace aesbench::test {
namespace {

struct GcmCase {
  Data key, iv, additional_data, text;
  Data tag;  // to decrypt
  bool tag_is_late = false;
};

// Gives the data in one call or several, in place or not, and may change to a copy of the context.
Data feed(EvpContext& context, Data data, bool is_text, std::mt19937& random) {
  const bool at_once = random() % 2 == 0, in_place = random() % 2 == 0;
  Data separate(data.size());
  Data& out = in_place ? data : separate;
  for (std::size_t done = 0; done < data.size();) {
    const std::size_t rest = data.size() - done;
    const int bytes = static_cast<int>(at_once ? rest : random() % (rest + 1));
    int written = 0;
    unsigned char* to = is_text ? &out[done] : nullptr;
    EXPECT_EQ(EVP_CipherUpdate(context.get(), to, &written, &data[done], bytes), 1)
        << error_stack();
    EXPECT_EQ(written, bytes);
    done += bytes;
    if (random() % 4 == 0) context = copy_of(context);
  }
  return out;
}

// The text, the verdict and the tag.
std::tuple<Data, bool, Data> run_gcm(EvpContext& context, GcmCase work, std::mt19937& random) {
  const bool encrypting = work.tag.empty();
  const auto control = [&](int command, Data& data, unsigned char* pointer) {
    EXPECT_EQ(EVP_CIPHER_CTX_ctrl(context.get(), command, data.size(), pointer), 1);
  };
  control(EVP_CTRL_AEAD_SET_IVLEN, work.iv, nullptr);
  EVP_CipherInit_ex2(context.get(), nullptr, work.key.data(), work.iv.data(), encrypting, nullptr);
  if (!encrypting && !work.tag_is_late) control(EVP_CTRL_AEAD_SET_TAG, work.tag, work.tag.data());
  feed(context, work.additional_data, false, random);
  const Data out = feed(context, work.text, true, random);
  if (!encrypting && work.tag_is_late) control(EVP_CTRL_AEAD_SET_TAG, work.tag, work.tag.data());
  int written = 0;
  const bool authentic = EVP_CipherFinal_ex(context.get(), nullptr, &written) == 1;
  Data tag(encrypting ? 16 : 0);
  if (encrypting) control(EVP_CTRL_AEAD_GET_TAG, tag, tag.data());
  return {out, authentic, tag};
}

void expect_gcm_like_default(EvpContext& ours, EvpContext& theirs, GcmCase work,
                             std::mt19937& random) {
  const auto sealed = run_gcm(theirs, work, random);
  ASSERT_EQ(run_gcm(ours, work, random), sealed);
  work.text = std::get<0>(sealed);
  work.tag = std::get<2>(sealed);
  if (random() % 4 == 0) work.tag.resize(1 + random() % 16);
  const bool forged = random() % 3 == 0;
  if (forged) work.tag.back() ^= 1;
  work.tag_is_late = random() % 3 == 0;
  const auto opened = run_gcm(ours, work, random);
  ASSERT_EQ(opened, run_gcm(theirs, work, random));
  ASSERT_EQ(std::get<1>(opened), !forged);
}

TEST(ProviderGcm, GivesTheDefaultOnesResultsHoweverAMessageIsCut) {
  std::mt19937 random(1);
  const auto up_to = [&](std::size_t most) {
    return random_bytes(random() % 4 == 0 ? 0 : random() % most, random);
  };
  for (const char* options : {"", "backend = native:ttable\nmin_bytes = 64\n"}) {
    const Library library(options);
    for (const char* name : {"AES-128-GCM", "AES-192-GCM", "AES-256-GCM"}) {
      auto ours = library.open("aesbench", name, true);
      auto theirs = library.open("default", name, true);
      ASSERT_TRUE(ours) << error_stack();
      for (int i = 0; i < 100; ++i) {
        const Data iv = random_bytes(random() % 2 == 0 ? 12 : 1 + random() % 128, random);
        expect_gcm_like_default(ours, theirs,
                                {random_bytes(32, random), iv, up_to(70), up_to(400), {}}, random);
      }
    }
  }
}

// Under the key of zeros, this IV gives a first counter that ends in ff ff ff fd.
TEST(ProviderGcm, CountsInOnly32Bits) {
  std::mt19937 random(1);
  const Library library("");
  auto ours = library.open("aesbench", "AES-128-GCM", true);
  auto theirs = library.open("default", "AES-128-GCM", true);
  const Data iv = {0x9a, 0x87, 0x67, 0xb3, 0x1a, 0xbe, 0x65, 0x5b,
                   0xc5, 0x58, 0x0,  0x91, 0xf8, 0xd,  0x2d, 0x98};
  for (int i = 0; i < 40; ++i) {
    expect_gcm_like_default(ours, theirs, {Data(16), iv, {}, random_bytes(100, random), {}},
                            random);
  }
}

TEST(ProviderGcm, TakesMoreAdditionalDataThanItWouldCopy) {
  std::mt19937 random(1);
  const Library library("");
  auto ours = library.open("aesbench", "AES-128-GCM", true);
  auto theirs = library.open("default", "AES-128-GCM", true);
  expect_gcm_like_default(ours, theirs, {Data(16), Data(12), Data((16 << 20) + 5, 3), Data(9), {}},
                          random);
}

TEST(ProviderGcm, RefusesMisuseAsTheDefaultOneDoes) {
  const Library library("");
  for (const char* provider : {"default", "aesbench"}) {
    SCOPED_TRACE(provider);
    Data data(32);
    int written = 0;
    const auto sealing = library.open(provider, "AES-128-GCM", true);
    EXPECT_LE(EVP_CIPHER_CTX_ctrl(sealing.get(), EVP_CTRL_AEAD_GET_TAG, 16, data.data()), 0);
    EXPECT_LE(EVP_CIPHER_CTX_ctrl(sealing.get(), EVP_CTRL_AEAD_SET_TAG, 16, data.data()), 0);
    EXPECT_EQ(EVP_CipherUpdate(sealing.get(), data.data(), &written, data.data(), 5), 1);
    EXPECT_EQ(EVP_CipherUpdate(sealing.get(), nullptr, &written, data.data(), 5), 0);
    EVP_CipherFinal_ex(sealing.get(), data.data(), &written);
    EXPECT_EQ(EVP_CipherUpdate(sealing.get(), data.data(), &written, data.data(), 5), 0);

    const auto opening = library.open(provider, "AES-128-GCM", false);
    EXPECT_LE(EVP_CIPHER_CTX_ctrl(opening.get(), EVP_CTRL_AEAD_SET_TAG, 17, data.data()), 0);
    EXPECT_EQ(EVP_CipherFinal_ex(opening.get(), data.data(), &written), 0);
    ERR_clear_error();
  }
}

bool control(const EvpContext& context, int command, int number, Data& data) {
  return EVP_CIPHER_CTX_ctrl(context.get(), command, number, data.data()) > 0;
}

// As libssl gives a record of TLS 1.2: 8 bytes of nonce, the text, and the tag.
bool run_record(const EvpContext& context, Data& record) {
  Data header(13, 1);
  header[11] = 0;
  header[12] = record.size() - (EVP_CIPHER_CTX_is_encrypting(context.get()) == 1 ? 16 : 0);
  EXPECT_TRUE(control(context, EVP_CTRL_AEAD_TLS1_AAD, 13, header));
  int written = 0;
  const int bytes = static_cast<int>(record.size());
  return EVP_CipherUpdate(context.get(), record.data(), &written, record.data(), bytes) == 1;
}

TEST(ProviderGcm, CountsNoncesAndRejectsAnyChangeToATlsRecord) {
  std::mt19937 random(1);
  const Library library("");
  const auto open = [&](const char* provider, bool encrypting) {
    auto context = library.open(provider, "AES-128-GCM", encrypting);
    Data whole_iv(12, 0xff);
    whole_iv.back() = 0xfe;  // so that the count wraps
    EXPECT_TRUE(control(context, EVP_CTRL_GCM_SET_IV_FIXED, -1, whole_iv));
    return context;
  };
  const auto ours = open("aesbench", true), theirs = open("default", true);
  const auto opening = open("aesbench", false);
  for (const std::size_t text_bytes : {0, 1, 16, 45}) {
    const Data plain = random_bytes(8 + text_bytes + 16, random);
    const auto text_of = [](const Data& record) {
      return Data(record.begin() + 8, record.end() - 16);
    };
    Data sealed = plain, expected = plain;
    ASSERT_TRUE(run_record(ours, sealed) && run_record(theirs, expected));
    ASSERT_EQ(sealed, expected);
    for (std::size_t i = 0; i < sealed.size(); ++i) {
      Data forged = sealed;
      forged[i] ^= 1;
      EXPECT_FALSE(run_record(opening, forged));
      EXPECT_EQ(text_of(forged), Data(text_bytes));
    }
    EXPECT_TRUE(run_record(opening, sealed));
    EXPECT_EQ(text_of(sealed), text_of(plain));
  }
}

TEST(ProviderGcm, DoesNotFinishWhileATlsRecordIsDue) {
  const Library library("");
  for (const char* provider : {"default", "aesbench"}) {
    const auto context = library.open(provider, "AES-128-GCM", true);
    Data header(13, 1);
    int written = 0;
    EXPECT_TRUE(control(context, EVP_CTRL_AEAD_TLS1_AAD, 13, header));
    EXPECT_EQ(EVP_CipherFinal_ex(context.get(), nullptr, &written), 0) << provider;
    ERR_clear_error();
  }
}

TEST(ProviderXts, NeverEncryptsUnderEqualHalves) {
  const Data key(32, 5);
  for (const char* options : {"", "min_bytes = 1K\n", "backend = openssl\n"}) {
    const Library library(options);
    const auto context = library.open("aesbench", "AES-128-XTS", true);
    const auto init = [&](const unsigned char* new_key, bool encrypting) {
      return EVP_CipherInit_ex2(context.get(), nullptr, new_key, nullptr, encrypting, nullptr);
    };
    const auto update = [&] {
      Data data(16);
      int written = 0;
      return EVP_CipherUpdate(context.get(), data.data(), &written, data.data(), 16);
    };
    EXPECT_EQ(init(key.data(), true), 0);
    EXPECT_EQ(update(), 0);
    EXPECT_EQ(init(key.data(), false), 1);
    EXPECT_EQ(update(), 1);
    EXPECT_EQ(init(nullptr, true), 0);
    EXPECT_EQ(update(), 0);
    EXPECT_NE(error_stack().find("halves"), std::string::npos);
  }
}

TEST(ProviderXts, TakesEachUpdateAsADataUnit) {
  std::mt19937 random(1);
  const Library library("min_bytes = 64\n");
  for (const char* name : {"AES-128-XTS", "AES-256-XTS"}) {
    for (const bool encrypting : {true, false}) {
      auto ours = library.open("aesbench", name, encrypting);
      const auto theirs = library.open("default", name, encrypting);
      for (int bytes = 1; bytes < 200; ++bytes) {
        const Data in = random_bytes(bytes, random), tweak = random_bytes(16, random);
        const auto run = [&](const EvpContext& context) {
          if (bytes % 3 == 0) {
            EVP_CipherInit_ex2(context.get(), nullptr, nullptr, tweak.data(), -1, nullptr);
          }
          Data out = in;
          int written = 0;
          out.push_back(EVP_CipherUpdate(context.get(), out.data(), &written, out.data(), bytes));
          return out;
        };
        ASSERT_EQ(run(ours), run(theirs)) << name << " " << bytes;
        if (bytes % 7 == 0) ours = copy_of(ours);
      }
    }
  }
  ERR_clear_error();
}

}  // namespace
}  // namespace aesbench::test
