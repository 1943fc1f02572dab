#include "fpga/user/handshakes.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <random>

#include "aesbench/private_openssl.hpp"

namespace aesbench::fpga {
namespace {

using Data = std::vector<std::uint8_t>;

struct Sample {
  std::size_t keys;
  std::size_t text_bytes;
  std::size_t additional_bytes;  // in GCM
};

// It is long enough to fill a core's queues, and asks for nothing that a core may lack.
constexpr Sample plain_sample{.keys = 1, .text_bytes = 64 * block_bytes, .additional_bytes = 0};
constexpr Sample ragged_sample{.keys = 2, .text_bytes = 85, .additional_bytes = 21};
constexpr std::size_t messages_in_a_sample = 8;

struct Record {
  Data iv, additional_data, text, tag;

  bool operator==(const Record&) const = default;
};

// Text with a wrong tag comes back as zeros whatever the core did, so GCM must open real messages.
void seal(Record& record, Bytes key) {
  const std::string name = fmt::format("AES-{}-GCM", 8 * key.size());
  EVP_CIPHER* gcm = EVP_CIPHER_fetch(private_openssl(), name.c_str(), nullptr);
  EVP_CIPHER_CTX* context = EVP_CIPHER_CTX_new();
  int bytes = 0;
  const auto add = [&](std::uint8_t* out, const Data& in) {
    return EVP_EncryptUpdate(context, out, &bytes, in.data(), static_cast<int>(in.size())) == 1;
  };
  const bool sealed =
      EVP_EncryptInit_ex2(context, gcm, key.data(), record.iv.data(), nullptr) == 1 &&
      (record.additional_data.empty() || add(nullptr, record.additional_data)) &&
      add(record.text.data(), record.text) &&
      EVP_EncryptFinal_ex(context, record.tag.data(), &bytes) == 1 &&
      EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, block_bytes, record.tag.data()) == 1;
  EVP_CIPHER_CTX_free(context);
  EVP_CIPHER_free(gcm);
  if (!sealed) throw Error("OpenSSL could not seal a sample for fpga.core");
}

class Trial {
 public:
  Trial(const Sample& sample, Cipher cipher, Direction direction) {
    for (std::size_t i = 0; i < sample.keys; ++i) keys_.push_back(random_data(cipher.key_bytes()));
    const std::size_t left_over = cipher.whole_blocks() ? sample.text_bytes % block_bytes : 0;
    for (std::size_t i = 0; i < messages_in_a_sample; ++i) {
      Record& record = records_.emplace_back();
      record.iv = random_data(cipher.iv_bytes());
      record.text = random_data(sample.text_bytes - left_over);
      // A tweak past 96 bits is a frame of its own, which a core may lack.
      if (cipher.mode == Mode::xts) std::fill(record.iv.begin() + 8, record.iv.end(), 0);
      if (cipher.mode != Mode::gcm) continue;
      record.additional_data = random_data(sample.additional_bytes);
      record.tag.resize(block_bytes);
      if (direction == Direction::decrypt) seal(record, keys_[i % keys_.size()]);
    }
  }

  // The records after one burst, in place.
  std::vector<Record> run(const OpenCore& open, bool pauses) const {
    std::vector<Record> records = records_;
    std::vector<KeyedMessage> messages;
    for (auto& [iv, additional_data, text, tag] : records) {
      const auto key = static_cast<std::uint32_t>(messages.size() % keys_.size());
      messages.push_back({{iv, additional_data, text.data(), text.data(), text.size(), tag}, key});
    }
    Data authentic(messages.size());
    open(std::vector<Bytes>(keys_.begin(), keys_.end()), pauses)->run({messages, authentic});
    return records;
  }

 private:
  Data random_data(std::size_t bytes) {
    Data data(bytes);
    for (std::uint8_t& byte : data) byte = static_cast<std::uint8_t>(random_());
    return data;
  }

  std::minstd_rand random_;
  std::vector<Data> keys_;
  std::vector<Record> records_;
};

void expect_with_pauses(const std::vector<Record>& steady, const Trial& trial,
                        const OpenCore& open) {
  try {
    if (trial.run(open, /*pauses=*/true) != steady) {
      throw DeviceError("broken handshake: the output differs from that of a run without pauses");
    }
  } catch (const Error& error) {  // Even a refusal is a fault, as it took the same burst before.
    throw DeviceError(fmt::format(
        "the core fails when both streams pause and m_axis_tready waits for m_axis_tvalid: {}",
        error.what()));
  }
}

}  // namespace

void check_handshakes(const OpenCore& open, Cipher cipher, Direction direction) {
  const Trial plain(plain_sample, cipher, direction);
  expect_with_pauses(plain.run(open, /*pauses=*/false), plain, open);

  const Trial ragged(ragged_sample, cipher, direction);
  std::vector<Record> steady;
  try {
    steady = ragged.run(open, /*pauses=*/false);
  } catch (const Error&) {
    return;  // The core lacks one of these corners, which only the rows that need it will say.
  }
  expect_with_pauses(steady, ragged, open);
}

}  // namespace aesbench::fpga
