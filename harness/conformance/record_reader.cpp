#include "conformance/record_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

bool says(const Record& record, const std::string& name, std::string_view value) {
  const auto found = record.fields.find(name);
  return found != record.fields.end() && found->second.text == value;
}

// As NIST, OpenSSL and BoringSSL mark it.
bool is_forgery(const Record& record) {
  const bool final_error = says(record, "result", "cipherfinal_error");
  return record.fields.contains("fail") || says(record, "operation", "invaliddecrypt") ||
         (final_error && record.fields.contains("tag"));
}

class RecordReader {
 public:
  RecordReader(const Record& record, Mode mode)
      : record_(record), mode_(mode), blamed_line_(record.line) {}

  std::size_t blamed_line() const { return blamed_line_; }

  std::optional<Vector> read() {
    if (record_.stray_line) {
      blamed_line_ = record_.stray_line->line;
      throw InputError("expected 'NAME = VALUE'");
    }
    if (has("dataunitlen") && parse_size(field("dataunitlen")) % 8 != 0) return std::nullopt;
    read_key_and_iv();
    read_texts();
    if (mode_ == Mode::gcm) {
      if (has("aad")) vector_.additional_data = data("aad");
      vector_.tag = data("tag");
      require(vector_.tag.size() >= 4 && vector_.tag.size() <= block_bytes, "a tag", vector_.tag);
    }
    vector_.direction = direction();
    return std::move(vector_);
  }

 private:
  bool has(const std::string& name) const { return record_.fields.contains(name); }

  const std::string& field(const std::string& name) {
    blamed_line_ = has(name) ? record_.fields.at(name).line : record_.line;
    if (!has(name)) throw InputError(fmt::format("the vector has no {}", name));
    return record_.fields.at(name).text;
  }

  Vector::Data data(const std::string& name) { return parse_hex("the " + name, field(name)); }

  void require(bool fits, const char* what, const Vector::Data& value) const {
    if (fits) return;
    throw InputError(fmt::format("{} of {} bytes does not suit AES in {}", what, value.size(),
                                 to_string(mode_)));
  }

  void read_key_and_iv() {
    vector_.key = data("key");
    const auto cipher = std::ranges::find_if(all_ciphers(), [&](Cipher known) {
      return known.mode == mode_ && known.key_bytes() == vector_.key.size();
    });
    require(cipher != all_ciphers().end(), "a key", vector_.key);
    vector_.cipher = *cipher;
    if (mode_ == Mode::ecb) return;
    vector_.iv = has("dataunitseqnumber") ? numbered_tweak() : data("iv");
    require(mode_ == Mode::gcm ? !vector_.iv.empty() : vector_.iv.size() == cipher->iv_bytes(),
            "an IV", vector_.iv);
  }

  Vector::Data numbered_tweak() {
    Vector::Data tweak(block_bytes);
    const std::uint64_t unit = parse_size(field("dataunitseqnumber"));
    for (int i = 0; i < 8; ++i) tweak[i] = static_cast<std::uint8_t>(unit >> 8 * i);
    return tweak;
  }

  void read_texts() {
    vector_.ciphertext = data("ciphertext");
    const std::size_t bytes = vector_.ciphertext.size();
    const std::size_t least = mode_ == Mode::gcm ? 0 : mode_ == Mode::xts ? block_bytes : 1;
    require(bytes >= least && (!vector_.cipher.whole_blocks() || bytes % block_bytes == 0),
            "a ciphertext", vector_.ciphertext);
    vector_.forged = mode_ == Mode::gcm && is_forgery(record_);
    vector_.plaintext = vector_.forged ? Vector::Data(bytes) : data("plaintext");
    if (vector_.plaintext.size() != bytes) {
      throw InputError("plaintext and ciphertext differ in length");
    }
  }

  Direction direction() const {
    if (vector_.forged || says(record_, "operation", "decrypt")) return Direction::decrypt;
    if (says(record_, "operation", "encrypt")) return Direction::encrypt;
    // Without a section, as in the GCM files, the input is what comes first.
    const bool ciphertext_first =
        record_.fields.at("ciphertext").line < record_.fields.at("plaintext").line;
    return record_.direction.value_or(ciphertext_first ? Direction::decrypt : Direction::encrypt);
  }

  const Record& record_;
  Mode mode_;
  std::size_t blamed_line_;
  Vector vector_;
};

}  // namespace

bool expects_openssl_error(const Record& record) {
  const auto result = record.fields.find("result");
  return result != record.fields.end() && result->second.text.ends_with("error") &&
         !is_forgery(record);
}

std::optional<Vector> read_vector(const Record& record, Mode mode, const std::string& file_name) {
  RecordReader reader(record, mode);
  try {
    std::optional<Vector> vector = reader.read();
    if (vector) vector->origin = fmt::format("{}:{}", file_name, record.line);
    return vector;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", file_name, reader.blamed_line(), error.what()));
  }
}

}  // namespace aesbench
