// Looks for secrets in the memory that the backend frees. It replaces `new` and `delete`, so it is
// a program of its own.
#include <malloc.h>

#include <cstring>

#include "qpu/design.hpp"
#include "qpu/tests/burst_support.hpp"

namespace {

const aesbench::Block* wanted = nullptr;
int sightings = 0;

void search_and_free(void* memory) {
  if (wanted != nullptr && memory != nullptr) {
    if (memmem(memory, malloc_usable_size(memory), wanted->data(), wanted->size())) ++sightings;
  }
  std::free(memory);
}

}  // namespace

// Zeroed, so that nothing of an earlier owner's is seen.
void* operator new(std::size_t bytes) {
  void* memory = std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) std::abort();
  explicit_bzero(memory, malloc_usable_size(memory));
  return memory;
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return operator new(bytes);
}
void operator delete(void* memory) noexcept { search_and_free(memory); }
void operator delete(void* memory, std::size_t) noexcept { search_and_free(memory); }

namespace aesbench::qpu::test {
namespace {

template <typename Action>
int times_freed(Bytes secret, Action action) {
  Block start;
  std::copy_n(secret.begin(), start.size(), start.begin());
  sightings = 0;
  wanted = &start;
  action();
  wanted = nullptr;
  return sightings;
}

Block encrypted(Bytes key, Bytes plaintext) {
  Block block{};
  EVP_CIPHER_CTX* reference = EVP_CIPHER_CTX_new();
  EVP_EncryptInit(reference, EVP_aes_128_ecb(), key.data(), nullptr);
  int written = 0;
  EVP_EncryptUpdate(reference, block.data(), &written, plaintext.data(), block_bytes);
  EVP_CIPHER_CTX_free(reference);
  return block;
}

// Opens a context, runs some copies of the sample through it, and closes it.
void run_burst(Cipher cipher, Direction direction, const Data& key, const Sample& sample) {
  constexpr std::uint32_t count = 9;
  std::vector<Data> outputs(count, sample.ciphertext);
  Data wrong_tag(sample.tag.size()), authentic(count);
  std::vector<KeyedMessage> messages(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    messages[i] = {{sample.iv, sample.additional_data, sample.ciphertext.data(), outputs[i].data(),
                    outputs[i].size(), wrong_tag},
                   i % 2};
  }
  const Bytes keys[] = {key, key};
  backend()
      .open_bursts(emulated("fixsliced", {}, cipher, direction), keys)
      ->run({messages, authentic});
}

TEST(Wiping, TheSearchFindsWhatIsNotWiped) {
  const Data secret = random_data(16, 1);
  EXPECT_EQ(times_freed(secret, [] { random_data(16, 1); }), 1);
}

TEST(Wiping, KeySchedules) {
  const Data key = random_data(16, 1);
  const std::pair<const char*, const Design*> designs[] = {{"fixsliced", &fixsliced_design},
                                                           {"ttable", &ttable_design},
                                                           {"packed", &packed_design},
                                                           {"naive", &naive_design}};
  for (const auto& [kernel, design] : designs) {
    const Request request = emulated(kernel);
    const KeyWords schedule = design->keys(key, {request.cipher, request.direction});
    EXPECT_EQ(times_freed(bytes_of(schedule), [&] { common::open_lone(backend(), request, key); }),
              0)
        << kernel;
  }
  const Cipher cbc{Mode::cbc, 128};
  const Sample sample = sample_of(cbc, key, {64}, 2);
  const KeyWords schedule = fixsliced_design.keys(key, {cbc, Direction::encrypt});
  EXPECT_EQ(
      times_freed(bytes_of(schedule), [&] { run_burst(cbc, Direction::encrypt, key, sample); }), 0);
}

TEST(Wiping, XtsTweaks) {
  const Cipher xts{Mode::xts, 128};
  const Data key = random_data(32, 1);
  const Sample sample = sample_of(xts, key, {1001}, 2);
  const Block tweak = encrypted(Bytes(key).last(16), sample.iv);
  EXPECT_EQ(times_freed(tweak, [&] { run_burst(xts, Direction::encrypt, key, sample); }), 0);
}

TEST(Wiping, GcmsHashKeyAndTheTagThatAForgeryLacked) {
  const Cipher gcm{Mode::gcm, 128};
  const Data key = random_data(16, 1);
  const Sample sample = sample_of(gcm, key, {100}, 2);
  const auto refuse_forgery = [&] { run_burst(gcm, Direction::decrypt, key, sample); };
  EXPECT_EQ(times_freed(encrypted(key, Block{}), refuse_forgery), 0);
  EXPECT_EQ(times_freed(sample.tag, refuse_forgery), 0);
}

}  // namespace
}  // namespace aesbench::qpu::test
