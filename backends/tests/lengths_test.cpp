// Lengths that a library might cut short or turn away.
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support.hpp"

namespace aesbench::test {
namespace {

constexpr Cipher gcm{Mode::gcm, 128};
const Data key(16, 7);
const Data iv(12, 9);

TEST(Lengths, EveryTagFromFourBytesIsWrittenAndChecked) {
  const Data plaintext(37, 1);
  const Sealed sealed = openssl_encrypt(gcm, key, iv, plaintext);
  for (const Target& target : targets_for(gcm)) {
    Cryptor sealer(target, gcm, Direction::encrypt, key);
    Cryptor opener(target, gcm, Direction::decrypt, key);
    for (std::size_t bytes = 4; bytes <= block_bytes; ++bytes) {
      const bool is_in_the_standard = bytes >= 12 || bytes % 4 == 0;
      if (target.backend_name() == "linux" && !is_in_the_standard) continue;
      SCOPED_TRACE(target.name() + " " + std::to_string(bytes));
      Data tag(bytes), out(plaintext.size());
      sealer.process_whole({iv, {}, plaintext.data(), out.data(), out.size(), tag});
      EXPECT_EQ(tag, Data(sealed.tag.begin(), sealed.tag.begin() + bytes));
      const Message message{iv, {}, sealed.ciphertext.data(), out.data(), out.size(), tag};
      EXPECT_NO_THROW(opener.process_whole(message));
      tag.back() ^= 1;
      EXPECT_THROW(opener.process_whole(message), AuthenticationError);
    }
  }
}

TEST(Lengths, ARefusedIvIsRefusedAgain) {
  const Data long_iv(129, 9);
  for (const Target& target : targets_for(gcm)) {
    Cryptor sealer(target, gcm, Direction::encrypt, key);
    const auto outcome = [&] {
      Data tag(block_bytes);
      try {
        sealer.process_whole({long_iv, {}, nullptr, nullptr, 0, tag});
      } catch (const Unsupported&) {
        tag.clear();
      }
      return tag;
    };
    const Data first = outcome();
    EXPECT_EQ(outcome(), first) << target.name();
  }
}

#if SIZE_MAX > UINT32_MAX

constexpr std::size_t window_bytes = 4 << 20;
constexpr std::size_t huge_bytes = (std::size_t{1} << 32) + window_bytes;

// Over 4 GiB of addresses, with little memory behind them.
class HugeRange {
 public:
  // Zeros, but for the first bit.
  HugeRange() {
    EXPECT_EQ(mprotect(data, 1, PROT_READ | PROT_WRITE), 0);
    data[0] = 0x80;
  }
  HugeRange(const HugeRange&) = delete;
  HugeRange& operator=(const HugeRange&) = delete;
  ~HugeRange() { munmap(data, huge_bytes); }

  // Writable, as one window over and over.
  void fold() const {
    const int window = memfd_create("window", MFD_CLOEXEC);
    ASSERT_EQ(ftruncate(window, window_bytes), 0);
    for (std::size_t at = 0; at < huge_bytes; at += window_bytes) {
      ASSERT_NE(
          mmap(data + at, window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, window, 0),
          MAP_FAILED);
    }
    close(window);
  }

  std::uint8_t* const data = static_cast<std::uint8_t*>(
      mmap(nullptr, huge_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

// GCM's field, as SP 800-38D writes it: a block read big-endian, whose first bit is the unit.
__extension__ using Element = unsigned __int128;
constexpr Element unit = Element{1} << 127;

Element multiply(Element one, Element other) {
  Element product = 0;
  for (Element bit = unit; bit != 0; bit >>= 1) {
    if ((one & bit) != 0) product ^= other;
    other = other >> 1 ^ (other & 1) * (Element{0xe1} << 120);
  }
  return product;
}

Element power(Element base, std::uint64_t exponent) {
  if (exponent == 0) return unit;
  return multiply(power(multiply(base, base), exponent / 2), exponent % 2 == 1 ? base : unit);
}

Element element_of(Bytes block) {
  Element element = 0;
  for (const std::uint8_t byte : block) element = element << 8 | byte;
  return element;
}

Data block_of(Element element) {
  Data block(block_bytes);
  for (std::size_t i = 0; i < block_bytes; ++i) {
    block[i] = static_cast<std::uint8_t>(element >> (120 - 8 * i));
  }
  return block;
}

Element aes(Element block) {
  return element_of(openssl_encrypt({Mode::ecb, 128}, key, {}, block_of(block)).ciphertext);
}

Element keystream(std::uint64_t counter) { return aes(element_of(iv) << 32 | counter); }

// The tag over one HugeRange: of all that is hashed, only its first block and the lengths count.
Data huge_tag(Element bit_lengths) {
  const Element h = aes(0);
  return block_of(power(h, huge_bytes / block_bytes + 1) ^ multiply(bit_lengths, h) ^ keystream(1));
}

// The backends that must cut a long message into pieces for their library.
std::vector<Target> targets_that_split() {
  std::vector<Target> targets = targets_for(gcm);
  std::erase_if(targets, [](const Target& target) {
    return target.name() != "openssl:evp" && target.name() != "gcrypt:cipher";
  });
  return targets;
}

TEST(LengthsSlow, AMessagePast4GiB) {
  const HugeRange in, out;
  out.fold();
  Data tag = huge_tag(Element{8} * huge_bytes);
  for (const Target& target : targets_that_split()) {
    std::fill_n(out.data, window_bytes, 0);
    Cryptor opener(target, gcm, Direction::decrypt, key);
    ASSERT_NO_THROW(opener.process_whole({iv, {}, in.data, out.data, huge_bytes, tag}))
        << target.name();
    EXPECT_EQ(Data(out.data + huge_bytes - block_bytes, out.data + huge_bytes),
              block_of(keystream(huge_bytes / block_bytes + 1)));
  }
}

TEST(LengthsSlow, AdditionalDataPast4GiB) {
  const HugeRange extra;
  for (const Target& target : targets_that_split()) {
    Data tag(block_bytes);
    Cryptor(target, gcm, Direction::encrypt, key)
        .process_whole({iv, {extra.data, huge_bytes}, nullptr, nullptr, 0, tag});
    EXPECT_EQ(tag, huge_tag(Element{8} * huge_bytes << 64)) << target.name();
  }
}

TEST(LengthsSlow, AnIvPast4GiBIsNotTakenForAShortOne) {
  const HugeRange range;
  const Bytes huge_iv(range.data, (std::size_t{1} << 32) + 12);
  for (const Target& target : targets_that_split()) {
    Data tag(block_bytes);
    Cryptor sealer(target, gcm, Direction::encrypt, key);
    EXPECT_THROW(sealer.process_whole({huge_iv, {}, nullptr, nullptr, 0, tag}), Unsupported)
        << target.name();
  }
}

#endif

}  // namespace
}  // namespace aesbench::test
