#include "conformance/response_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "aesbench/error.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

constexpr std::size_t max_records = 1'000'000;

bool has(std::string_view text, std::string_view word) { return text.find(word) != text.npos; }

// Without the quotes and empty cells that a spreadsheet adds.
std::string cleaned(std::string_view line) {
  std::string text = lower(line);
  std::erase(text, '"');
  // Each of several joined files may bring its own byte order mark.
  if (const std::size_t mark = text.find("\xef\xbb\xbf"); mark != text.npos) text.erase(mark, 3);
  text.erase(text.find_last_not_of(",; \t") + 1);
  return text.erase(0, text.find_first_not_of(",; \t"));
}

// BoringSSL's files may give a message or its additional data as text: IN= "Hello".
std::string with_text_as_hex(std::string_view line) {
  const std::size_t equals = std::min(line.find('='), line.size());
  const std::string name = lower(trim(line.substr(0, equals)));
  const std::string_view value = trim(line.substr(std::min(equals + 1, line.size())));
  const bool is_quoted = value.size() >= 2 && value.front() == '"' && value.back() == '"';
  if (!is_quoted || (name != "in" && name != "ad")) return std::string(line);
  const std::vector<std::uint8_t> bytes(value.begin() + 1, value.end() - 1);
  return fmt::format("{}={:02x}", name, fmt::join(bytes, ""));
}

// Empty for a field that no vector of ours needs, such as "Intermediate Value CIPHERTEXT".
std::string field_name(const std::string& written) {
  static const std::map<std::string, std::string> aliases = {
      {"pt", "plaintext"}, {"ct", "ciphertext"}, {"i", "iv"},         {"payload", "plaintext"},
      {"nonce", "iv"},     {"adata", "aad"},     {"in", "plaintext"}, {"ad", "aad"}};
  static const std::set<std::string> known = {
      "count",     "cipher",     "operation", "result", "key",         "iv",
      "plaintext", "ciphertext", "aad",       "tag",    "dataunitlen", "dataunitseqnumber"};
  if (const auto alias = aliases.find(written); alias != aliases.end()) return alias->second;
  return known.contains(written) ? written : "";
}

bool is_a_length(std::string_view name) {
  return name == "alen" || name == "plen" || name == "tlen";
}

class Splitter {
 public:
  explicit Splitter(const std::string& name) : name_(name) {}

  std::vector<Part> split(std::string_view text) {
    for (line_ = 1; !text.empty(); ++line_) {
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      const std::string line = with_text_as_hex(text.substr(0, end));
      const std::size_t comment = std::min(line.find('#'), line.size());
      read_line(cleaned(line.substr(0, comment)));
      read_comment(line.substr(comment));
      text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    }
    return std::move(parts_);
  }

 private:
  void read_comment(std::string_view comment) {
    heading_.add(comment);
    const bool may_begin_a_file = !shared_.empty() && CipherWords(comment).names_a_mode();
    if (may_begin_a_file) shared_.clear();
  }

  void read_line(const std::string& line) {
    if (line.empty()) return;
    if (line[0] == '[') return read_section(line);
    if (line == "fail") return add_field(line, "");
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) return read_title(line);
    const std::string written(trim(line.substr(0, equals)));
    const std::string name = field_name(written);
    const std::string value(trim(line.substr(equals + 1)));
    if (name == "cipher") return read_cipher(value);
    if (is_a_length(written)) return share(written, value);
    // After the lengths, a key or nonce that is in no vector is that of the following ones.
    const bool is_loose = record_ == nullptr && shared_.contains("tlen");
    if (is_loose && (name == "key" || name == "iv")) return share(name, value);
    if (!name.empty()) add_field(name, value);
  }

  void share(const std::string& name, std::string value) {
    record_ = nullptr;
    // Each vector gets a copy. What is cut here was too long to be right.
    constexpr std::size_t longest = 200;
    value.resize(std::min(value.size(), longest));
    shared_[name] = {std::move(value), line_};
  }

  // It is a vector's first line, or its second after a count.
  void read_cipher(const std::string& name) {
    if (record_ != nullptr && record_->fields.size() == 1 && record_->fields.contains("count")) {
      parts_.back().records.pop_back();
      if (parts_.back().records.empty()) parts_.pop_back();
    }
    begin_record(name);
  }

  void read_section(const std::string& line) {
    if (record_ != nullptr && !record_->fields.empty()) record_ = nullptr;
    heading_.add(line);
    for (const std::string& item : aesbench::split(line, "[],")) {
      const std::vector<std::string> sides = aesbench::split(item, "=");
      if (sides.size() == 2 && is_a_length(sides[0])) share(sides[0], sides[1]);
    }
    if (has(line, "encrypt")) new_direction_ = Direction::encrypt;
    if (has(line, "decrypt")) new_direction_ = Direction::decrypt;
    // The section may stand between `Cipher =` and the first vector.
    if (record_ != nullptr && new_direction_) record_->direction = new_direction_;
  }

  // Within a vector, plain text that names no mode is more likely a broken field.
  void read_title(const std::string& line) {
    heading_.add(line);
    if (record_ == nullptr || record_->stray_line || CipherWords(line).names_a_mode()) return;
    record_->stray_line = {line, line_};
  }

  void add_field(const std::string& name, std::string value) {
    const bool follows_cipher = record_ != nullptr && record_->fields.empty();
    if (!follows_cipher &&
        (record_ == nullptr || name == "count" || record_->fields.contains(name))) {
      begin_record("");
    }
    record_->fields[name] = {std::move(value), line_};
  }

  void begin_record(const std::string& cipher) {
    if (++records_ > max_records) {
      throw InputError(
          fmt::format("'{}' is past the limit of {} vectors; split it", name_, max_records));
    }
    if (!cipher.empty()) {
      if (parts_.empty() || parts_.back().stated_cipher != cipher)
        parts_.push_back({{}, cipher, {}});
    } else if (parts_.empty() || heading_.names_a_mode()) {
      // A file without sections, as GCM's are, does not go on in the last one of another mode.
      if (!parts_.empty() && parts_.back().heading.modes != heading_.modes) direction_.reset();
      parts_.push_back({heading_, "", {}});
    }
    parts_.back().heading.monte_carlo |= std::exchange(heading_, {}).monte_carlo;
    if (new_direction_) direction_ = std::exchange(new_direction_, std::nullopt);
    record_ = &parts_.back().records.emplace_back(Record{line_, {}, direction_, {}, shared_});
  }

  const std::string& name_;
  std::size_t line_ = 0;
  std::size_t records_ = 0;
  CipherWords heading_;  // since the last record began
  std::optional<Direction> direction_, new_direction_;
  Record* record_ = nullptr;  // the one that is still open
  std::vector<Part> parts_;
  // NIST's files for CCM give some fields once, for all the vectors that follow.
  std::map<std::string, Record::Field> shared_;
};

}  // namespace

std::vector<Part> split_response_file(std::string_view text, const std::string& name) {
  return Splitter(name).split(text);
}

}  // namespace aesbench
