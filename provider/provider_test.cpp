#include <openssl/async.h>

#include <functional>
#include <thread>

#include "test_support.hpp"

namespace aesbench::test {
namespace {

// Everything that a caller can see of a random sequence of calls.
std::vector<Data> transcript(EvpContext context, unsigned seed) {
  std::mt19937 random(seed);
  const auto bytes = [&](std::size_t count) { return random_bytes(count, random); };
  std::vector<Data> seen;
  const auto finish_and_restart = [&] {
    Data out(16);
    int written = 0;
    const bool finished = EVP_CipherFinal_ex(context.get(), out.data(), &written) == 1;
    out.resize(finished ? written : 0);
    out.push_back(finished);
    seen.push_back(out);
    const Data key = bytes(32), iv = bytes(16);
    const bool new_key = random() % 2, new_iv = random() % 2;
    EVP_CipherInit_ex2(context.get(), nullptr, new_key ? key.data() : nullptr,
                       new_iv ? iv.data() : nullptr, new_key ? static_cast<int>(random() % 2) : -1,
                       nullptr);
    EVP_CIPHER_CTX_set_padding(context.get(), static_cast<int>(random() % 2));
  };
  for (int call = 0; call < 300; ++call) {
    if (const unsigned kind = random() % 8; kind == 0) {
      finish_and_restart();
    } else if (kind == 1) {
      context = copy_of(context);
    } else {
      const Data in = bytes(kind < 5 ? 16 * (1 + random() % 12) : 1 + random() % 200);
      Data out(in.size() + 16);
      int written = 0;
      EXPECT_EQ(EVP_CipherUpdate(context.get(), out.data(), &written, in.data(), in.size()), 1);
      out.resize(written);
      seen.push_back(out);
    }
    Data iv(EVP_CIPHER_CTX_get_iv_length(context.get()));
    if (!iv.empty()) EVP_CIPHER_CTX_get_updated_iv(context.get(), iv.data(), iv.size());
    iv.push_back(EVP_CIPHER_CTX_get_num(context.get()));
    seen.push_back(iv);
  }
  ERR_clear_error();
  return seen;
}

void expect_like_default(const Library& library, unsigned seed) {
  for (const char* name :
       {"AES-128-ECB", "AES-192-CBC", "AES-256-CBC", "AES-128-CTR", "AES-256-CTR"}) {
    auto ours = library.open("aesbench", name, seed % 2);
    ASSERT_TRUE(ours) << error_stack();
    EXPECT_EQ(transcript(std::move(ours), seed),
              transcript(library.open("default", name, seed % 2), seed))
        << name;
  }
}

TEST(Provider, BehavesLikeTheDefaultOneOnEitherSideOfMinBytes) {
  for (const char* options : {"", "backend = native:ttable\nmin_bytes = 64\n"}) {
    for (unsigned seed = 0; seed < 6; ++seed) expect_like_default(Library(options), seed);
  }
}

TEST(Provider, ServesSeveralThreads) {
  const Library library("");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned seed = 0; seed < 4; ++seed)
    threads.emplace_back(expect_like_default, std::cref(library), seed);
}

void run_as_a_job(std::function<void()> work) {
  const auto run = [](void* argument) {
    (**static_cast<std::function<void()>**>(argument))();
    return 1;
  };
  ASYNC_JOB* job = nullptr;
  int result = 0;
  auto* argument = &work;
  EXPECT_EQ(
      ASYNC_start_job(&job, nullptr, &result, run, static_cast<void*>(&argument), sizeof(void*)),
      ASYNC_FINISH);
}

// Whether the work changes the stack between 16 and 24 KiB below this call.
[[gnu::noinline]] bool goes_deep(const std::function<void()>& work) {
  constexpr std::size_t watched_bytes = 8 << 10;
  constexpr char paint = 0x5a;
  volatile char* const watched = static_cast<char*>(__builtin_frame_address(0)) - (24 << 10);
  for (std::size_t i = 0; i < watched_bytes; ++i) watched[i] = paint;
  work();
  for (std::size_t i = 0; i < watched_bytes; ++i) {
    if (watched[i] != paint) return true;
  }
  return false;
}

TEST(Provider, LeavesAJobHalfOfItsStack) {
#if defined(AESBENCH_SANITIZE)
  GTEST_SKIP() << "ASan makes the frames far larger";
#endif
  const Library library("backend = native:bitsliced\nsettings = native.avx=off\n");
  const auto seal_with = [&](const char* provider) {
    const auto context = library.open(provider, "AES-256-GCM", true);
    Data text(1500);
    int written = 0;
    EXPECT_EQ(EVP_CipherUpdate(context.get(), text.data(), &written, text.data(), text.size()), 1);
    return text;
  };
  const Data expected = seal_with("default");
  const auto work = [&] { EXPECT_EQ(seal_with("aesbench"), expected); };
  EXPECT_TRUE(goes_deep(work));
  run_as_a_job([&] { EXPECT_FALSE(goes_deep(work)); });
}

TEST(Provider, ReportsAnErrorFromInsideAJob) {
#if defined(AESBENCH_SANITIZE)
  GTEST_SKIP() << "ASan cannot follow an exception on another stack";
#endif
  const Library library("min_bytes = lots\n");
  run_as_a_job([&] { EXPECT_FALSE(library.open("aesbench", "AES-128-ECB", true)); });
  EXPECT_NE(error_stack().find("min_bytes"), std::string::npos);
}

TEST(Provider, UpdatesInPlaceAfterAPartOfABlock) {
  const Library library("");
  Data ours(96, 1), theirs(96);
  const Data in = ours;
  int written = 0;
  const auto one = library.open("aesbench", "AES-128-CBC", true);
  const auto other = library.open("default", "AES-128-CBC", true);
  ours[20] = 9;
  const Data second = ours;
  EVP_CipherUpdate(one.get(), ours.data(), &written, in.data(), 5);
  EVP_CipherUpdate(other.get(), theirs.data(), &written, in.data(), 5);
  EVP_CipherUpdate(one.get(), ours.data(), &written, ours.data(), 91);
  EVP_CipherUpdate(other.get(), theirs.data(), &written, second.data(), 91);
  EXPECT_EQ(ours, theirs);
}

// A kernel of the other architecture can never run, which shows where each call went.
TEST(Provider, SendsOnlyLargeCallsToTheBackend) {
#ifdef __x86_64__
  const Library library("backend = native:armv8\nmin_bytes = 1K\n");
#else
  const Library library("backend = native:aesni\nmin_bytes = 1K\n");
#endif
  const auto context = library.open("aesbench", "AES-128-CTR", true);
  Data data(1024);
  int written = 0;
  EXPECT_EQ(EVP_CipherUpdate(context.get(), data.data(), &written, data.data(), 1008), 1);
  EXPECT_EQ(EVP_CipherUpdate(context.get(), data.data(), &written, data.data(), 1024), 0);
  EXPECT_NE(error_stack().find("needs a CPU with"), std::string::npos);
}

TEST(Provider, PutsMistakesInItsOptionsOnTheErrorStack) {
  for (const auto& [options, complaint] : {std::pair{"backend = natvie\n", "did you mean 'native'"},
                                           {"min_bytes = lots\n", "min_bytes"}}) {
    const Library library(options);
    EXPECT_FALSE(library.open("aesbench", "AES-128-ECB", true));
    EXPECT_NE(error_stack().find(complaint), std::string::npos);
  }
}

}  // namespace
}  // namespace aesbench::test
