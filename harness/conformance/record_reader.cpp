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
  // CCM checks its tag in the one call that takes the text.
  const bool tag_error =
      says(record, "result", "cipherfinal_error") ||
      (says(record, "result", "cipherupdate_error") && says(record, "operation", "decrypt"));
  const auto result = record.fields.find("result");
  const bool fails = result != record.fields.end() && result->second.text.starts_with("fail");
  return fails || record.fields.contains("fail") || says(record, "operation", "invaliddecrypt") ||
         (tag_error && record.fields.contains("tag"));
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
    vector_.ciphertext = data("ciphertext");
    if (vector_.cipher.authenticates()) read_additional_data_and_tag();
    read_plaintext();
    vector_.direction = direction();
    return std::move(vector_);
  }

 private:
  bool has(const std::string& name) const {
    return record_.fields.contains(name) || record_.shared.contains(name);
  }

  const std::string& field(const std::string& name) {
    blamed_line_ = record_.line;
    if (!has(name)) throw InputError(fmt::format("the vector has no {}", name));
    const Record::Field& found =
        (record_.fields.contains(name) ? record_.fields : record_.shared).at(name);
    blamed_line_ = found.line;
    return found.text;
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
    if (cipher->iv_bytes() == 0) return;
    vector_.iv = has("dataunitseqnumber") ? numbered_tweak() : data("iv");
    require(cipher->info().iv.includes(vector_.iv.size()), "an IV", vector_.iv);
  }

  Vector::Data numbered_tweak() {
    Vector::Data tweak(block_bytes);
    const std::uint64_t unit = parse_size(field("dataunitseqnumber"));
    for (int i = 0; i < 8; ++i) tweak[i] = static_cast<std::uint8_t>(unit >> 8 * i);
    return tweak;
  }

  // NIST's files for CCM state the lengths, and write an empty value as 00.
  Vector::Data data_of_length(const std::string& name, const std::string& length) {
    if (has(length) && field(length) == "0" && field(name) == "00") return {};
    return data(name);
  }

  void read_additional_data_and_tag() {
    if (has("aad")) vector_.additional_data = data_of_length("aad", "alen");
    // Those files also put the tag at the ciphertext's end.
    if (!has("tag") && has("tlen")) {
      Vector::Data& text = vector_.ciphertext;
      const std::uint64_t tag_bytes = parse_size(field("tlen"));
      require(tag_bytes <= text.size(), "a ciphertext", text);
      vector_.tag.assign(text.end() - tag_bytes, text.end());
      text.resize(text.size() - tag_bytes);
    } else {
      vector_.tag = data("tag");
    }
    require(vector_.cipher.info().tag.includes(vector_.tag.size()), "a tag", vector_.tag);
  }

  void read_plaintext() {
    const std::size_t bytes = vector_.ciphertext.size();
    field("ciphertext");  // to blame its line
    require(why_unfit(vector_.cipher, bytes, vector_.iv.size(), vector_.tag.size()).empty(),
            "a ciphertext", vector_.ciphertext);
    vector_.forged = vector_.cipher.authenticates() && is_forgery(record_);
    vector_.plaintext = vector_.forged ? Vector::Data(bytes) : data_of_length("plaintext", "plen");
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
