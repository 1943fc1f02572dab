#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"
#include "verify/vectors.hpp"

namespace aesbench {
namespace {

bool has(std::string_view text, std::string_view word) { return text.find(word) != text.npos; }

std::optional<Mode> mode_named_in(const std::string& text) {
  for (const std::string_view other : {"cfb8", "cfb1", "ccm", "ocb", "siv"}) {
    if (has(text, other) && !has(text, "cfb128")) {
      throw InputError(
          fmt::format("these are {} vectors; aesbench has ECB, CBC, CTR, CFB128, OFB, "
                      "XTS and GCM",
                      other));
    }
  }
  for (const Cipher cipher : all_ciphers()) {
    if (has(text, to_string(cipher.mode))) return cipher.mode;
  }
  return has(text, "counter") ? std::optional(Mode::ctr) : std::nullopt;
}

// Without the quotes and empty cells that a spreadsheet adds, or a trailing comment.
std::string cleaned(std::string_view line) {
  std::string text = lower(line);
  std::erase(text, '"');
  if (const std::size_t comment = text.find('#');
      comment != text.npos && has(text.substr(0, comment), "=")) {
    if (!trim(text).starts_with('#')) text.erase(comment);
  }
  text.erase(text.find_last_not_of(",; \t") + 1);
  return text.erase(0, text.find_first_not_of(",; \t"));
}

class Parser {
 public:
  Parser(const std::string& name, std::optional<Mode> mode) : name_(name), assumed_mode_(mode) {}

  VectorFile parse(std::string_view text) {
    try {
      for (std::size_t number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        read_line(cleaned(text.substr(0, end)), number);
        text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
      }
      finish_record();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", name_, blamed_line_, error.what()));
    }
    if (file_.vectors.empty()) {
      throw InputError(
          fmt::format("{}: no vectors; expected lines such as 'KEY = 00ff...'", name_));
    }
    return std::move(file_);
  }

 private:
  void read_line(const std::string& line, std::size_t number) {
    if (line.empty()) return;
    const std::size_t equals = line.find('=');
    if (line[0] == '[') {
      finish_record();
      if (has(line, "encrypt")) direction_ = Direction::encrypt;
      if (has(line, "decrypt")) direction_ = Direction::decrypt;
    } else if (line == "fail") {
      fields_["fail"] = {"", number};
    } else if (line[0] != '#' && equals != std::string::npos) {
      read_field(std::string(trim(line.substr(0, equals))), line.substr(equals + 1), number);
    } else if (record_line_ == 0) {
      heading_ += line + "\n";
    } else if (line[0] != '#') {
      blamed_line_ = number;
      throw InputError(fmt::format("expected 'NAME = VALUE', not '{:.40}'", line));
    }
  }

  void read_field(std::string name, const std::string& value, std::size_t number) {
    static const std::map<std::string, std::string> aliases = {
        {"pt", "plaintext"}, {"ct", "ciphertext"}, {"i", "iv"}};
    if (const auto alias = aliases.find(name); alias != aliases.end()) name = alias->second;
    if (name == "count" || fields_.contains(name)) finish_record();
    if (fields_.empty()) record_line_ = number;
    fields_[name] = {std::string(trim(value)), number};
  }

  const std::string& field(const std::string& name) {
    const auto found = fields_.find(name);
    blamed_line_ = found == fields_.end() ? record_line_ : found->second.line;
    if (found == fields_.end()) throw InputError(fmt::format("the vector has no {}", name));
    return found->second.text;
  }

  Vector::Data data(const std::string& name) { return parse_hex("the " + name, field(name)); }

  Mode mode() {
    const std::string file_name = lower(std::filesystem::path(name_).filename().string());
    if (!mode_) mode_ = mode_named_in(heading_);
    if (!mode_) mode_ = mode_named_in(file_name);
    if (!mode_) mode_ = assumed_mode_;
    if (!mode_) throw InputError("neither heading nor file name gives the mode; add --cipher");
    return *mode_;
  }

  Vector::Data read_iv(Mode mode) {
    if (mode == Mode::ecb) return {};
    if (!fields_.contains("dataunitseqnumber")) return data("iv");
    Vector::Data tweak(block_bytes);
    const std::uint64_t unit = parse_size(field("dataunitseqnumber"));
    for (int i = 0; i < 8; ++i) tweak[i] = static_cast<std::uint8_t>(unit >> 8 * i);
    return tweak;
  }

  Vector read_vector() {
    Vector vector{fmt::format("{}:{}", name_, record_line_), {mode()}};
    Cipher& cipher = vector.cipher;
    const auto require = [&](bool fits, const char* what, const Vector::Data& value) {
      if (!fits) {
        throw InputError(fmt::format("{} of {} bytes does not suit {}", what, value.size(),
                                     to_string(cipher.mode)));
      }
    };
    const bool gcm = cipher.mode == Mode::gcm;
    vector.key = data("key");
    cipher.key_bits = static_cast<int>(vector.key.size()) * (cipher.mode == Mode::xts ? 4 : 8);
    require(std::count(all_ciphers().begin(), all_ciphers().end(), cipher) == 1, "a key",
            vector.key);
    vector.iv = read_iv(cipher.mode);
    require(gcm ? !vector.iv.empty() : vector.iv.size() == cipher.iv_bytes(), "an IV", vector.iv);
    vector.monte_carlo = !gcm && has(heading_, " mct ");
    vector.ciphertext = data("ciphertext");
    const std::size_t bytes = vector.ciphertext.size();
    require((gcm || bytes >= (cipher.mode == Mode::xts ? block_bytes : 1)) &&
                (!cipher.whole_blocks() || bytes % block_bytes == 0) &&
                (!vector.monte_carlo || (cipher.streams() && bytes == block_bytes)),
            "a ciphertext", vector.ciphertext);
    vector.forged = gcm && fields_.contains("fail");
    vector.plaintext = vector.forged ? Vector::Data(bytes) : data("plaintext");
    if (vector.plaintext.size() != bytes)
      throw InputError("plaintext and ciphertext differ in length");
    if (gcm) {
      if (fields_.contains("aad")) vector.additional_data = data("aad");
      vector.tag = data("tag");
      require(vector.tag.size() >= 4 && vector.tag.size() <= block_bytes, "a tag", vector.tag);
    }
    // Without a section, as in the GCM files, the input is what comes first.
    const bool ciphertext_first =
        vector.forged || fields_["ciphertext"].line < fields_["plaintext"].line;
    vector.direction = ciphertext_first ? Direction::decrypt : Direction::encrypt;
    if (direction_ && !vector.forged) vector.direction = *direction_;
    return vector;
  }

  void finish_record() {
    if (fields_.empty()) return;
    blamed_line_ = record_line_;
    if (fields_.contains("dataunitlen") && parse_size(field("dataunitlen")) % 8 != 0) {
      ++file_.skipped;
    } else {
      file_.vectors.push_back(read_vector());
    }
    fields_.clear();
  }

  struct Field {
    std::string text;
    std::size_t line = 0;
  };

  const std::string& name_;
  std::optional<Mode> assumed_mode_;
  std::optional<Mode> mode_;
  std::optional<Direction> direction_;
  std::string heading_;
  std::map<std::string, Field> fields_;
  std::size_t record_line_ = 0;
  std::size_t blamed_line_ = 0;
  VectorFile file_;
};

}  // namespace

VectorFile parse_response_file(std::string_view text, const std::string& name,
                               std::optional<Mode> mode) {
  return Parser(name, mode).parse(text);
}

}  // namespace aesbench
