// What the members of ACVP's tests mean. Lengths there are in bits.
#include "conformance/acvp_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "api/text.hpp"

namespace aesbench {
namespace {

using nlohmann::json;

std::string lower_text_of(const json& object, const char* name) {
  const auto found = object.find(name);
  if (found == object.end()) return "";
  if (found->is_number_float()) return fmt::to_string(found->get<double>());  // 7.0 is 7
  if (found->is_number()) return found->dump();
  return found->is_string() ? lower(trim(found->get_ref<const std::string&>())) : "";
}

// Without the prefix, which the protocol's drafts lacked.
std::string short_algorithm(const AcvpSet& set) {
  const std::string name = set.label("algorithm");
  return name.starts_with("acvp-") ? name.substr(5) : name;
}

// One test. Each of its members stands in the prompt, in its result, or in its group.
class AcvpTest {
 public:
  AcvpTest(const AcvpSet& set, const json& group, const json& test, const json& result)
      : places_{&test, &result, &group},
        mode_(set.mode().value()),
        is_gmac_(short_algorithm(set) == "aes-gmac"),
        origin_(fmt::format("{}: tcId {:.20}", set.file_name, lower_text_of(test, "tcId"))) {}

  const std::string& origin() const { return origin_; }

  bool has_result() const {
    if (has("resultsArray")) return true;
    if (word("direction") == "encrypt") return has(is_gmac_ ? "tag" : "ct");
    return has("testPassed") || (!is_gmac_ && has("pt"));
  }

  // Empty unless the test is sound, but not for aesbench.
  std::string why_passed_over() const {
    const std::string type = word("testType");
    if (type.empty()) throw InputError("the test has no \"testType\"");
    if (type != "aft" && type != "mct" && type != "ctr") {
      return fmt::format("aesbench has no test of the type '{:.20}'", type);
    }
    if (type == "ctr" && is_false("incremental")) return "some counters count down";
    for (const char* length : {"payloadLen", "dataUnitLen", "ivLen", "aadLen", "tagLen"}) {
      if (has(length) && number(length) % 8 != 0) return "some lengths are not whole bytes";
    }
    return "";
  }

  // Throws InputError unless a reference agrees with each.
  std::vector<Vector> vectors() const {
    if (!has_result()) throw InputError("the test has no expected result");
    std::vector<Vector> all = word("testType") == "mct" ? monte_carlo_rounds()
                              : has("dataUnitLen")      ? data_units(whole_message())
                                                        : std::vector{whole_message()};
    if (all.empty()) throw InputError("the test holds no data");
    for (const Vector& vector : all) confirm(vector);
    return all;
  }

 private:
  const json* place_of(const char* name) const {
    const auto holds = [&](const json* place) { return place->contains(name); };
    const auto found = std::ranges::find_if(places_, holds);
    return found == places_.end() ? nullptr : *found;
  }

  bool has(const char* name) const { return place_of(name) != nullptr; }
  std::string word(const char* name) const {
    return has(name) ? lower_text_of(*place_of(name), name) : "";
  }
  bool is_false(const char* name) const { return has(name) && member(name) == false; }

  const json& member(const char* name) const {
    if (!has(name)) throw InputError(fmt::format("the test has no \"{}\"", name));
    return place_of(name)->at(name);
  }

  std::uint64_t number(const char* name) const {
    const std::string digits = word(name);
    if (digits.empty() || digits.find_first_not_of("0123456789") != digits.npos) {
      throw InputError(fmt::format("the test has no whole number as \"{}\"", name));
    }
    return parse_size(digits);
  }

  Vector::Data data(const char* name) const {
    const json& value = member(name);
    const std::string what = fmt::format("\"{}\"", name);
    if (!value.is_string()) throw InputError(what + " is not a string of hex digits");
    return parse_hex(what, value.get_ref<const std::string&>());
  }

  Direction direction() const {
    if (word("direction") == "encrypt") return Direction::encrypt;
    if (word("direction") == "decrypt") return Direction::decrypt;
    throw InputError(R"(its "direction" is neither "encrypt" nor "decrypt")");
  }

  Cipher cipher_for(Bytes key) const {
    for (const Cipher cipher : all_ciphers()) {
      if (cipher.mode == mode_ && cipher.key_bytes() == key.size()) return cipher;
    }
    throw InputError(
        fmt::format("a key of {} bytes does not suit AES in {}", key.size(), to_string(mode_)));
  }

  Vector::Data iv() const {
    if (mode_ == Mode::ecb) return {};
    if (mode_ != Mode::xts) return data("iv");
    if (word("tweakMode") != "number") return data("tweakValue");
    Vector::Data tweak(block_bytes);
    const std::uint64_t unit = number("sequenceNumber");
    for (int i = 0; i < 8; ++i) tweak[i] = static_cast<std::uint8_t>(unit >> 8 * i);
    return tweak;
  }

  // CCM and GCM-SIV have it at the ciphertext's end.
  Vector::Data take_tag(Vector::Data& ciphertext) const {
    if (mode_ == Mode::gcm) return data("tag");
    const std::uint64_t bytes = mode_ == Mode::ccm ? number("tagLen") / 8 : block_bytes;
    if (bytes > ciphertext.size()) throw InputError("\"ct\" is too short to end with the tag");
    Vector::Data tag(ciphertext.end() - static_cast<std::ptrdiff_t>(bytes), ciphertext.end());
    ciphertext.resize(ciphertext.size() - tag.size());
    return tag;
  }

  Vector whole_message() const {
    Vector vector{.origin = origin_, .cipher = {}, .direction = direction(), .key = data("key")};
    vector.cipher = cipher_for(vector.key);
    vector.iv = iv();
    if (!is_gmac_) vector.ciphertext = data("ct");
    if (vector.cipher.authenticates()) {
      if (has("aad")) vector.additional_data = data("aad");
      vector.tag = take_tag(vector.ciphertext);
      vector.forged = vector.direction == Direction::decrypt && is_false("testPassed");
    }
    // Results may leave out an empty plaintext.
    const bool lacks_plaintext = vector.forged || (vector.ciphertext.empty() && !has("pt"));
    vector.plaintext = lacks_plaintext ? Vector::Data(vector.ciphertext.size()) : data("pt");
    if (vector.plaintext.size() != vector.ciphertext.size()) {
      throw InputError("plaintext and ciphertext differ in length");
    }
    return vector;
  }

  // Each round states its own key, IV and input, as a vector of CAVP's Monte Carlo files does.
  std::vector<Vector> monte_carlo_rounds() const {
    const json& rounds = member("resultsArray");
    if (!rounds.is_array()) throw InputError("\"resultsArray\" is not an array");
    std::vector<Vector> all;
    for (const json& round : rounds) {
      AcvpTest part = *this;
      part.places_ = {&round, &round, places_.back()};
      part.origin_ += fmt::format(", round {}", all.size());
      all.push_back(part.whole_message());
      all.back().monte_carlo = true;
    }
    return all;
  }

  // From revision 2.0 an XTS payload may hold several units, whose tweaks count up.
  std::vector<Vector> data_units(Vector whole) const {
    const std::uint64_t unit_bytes = number("dataUnitLen") / 8;
    if (mode_ != Mode::xts || unit_bytes >= whole.plaintext.size()) return {whole};
    if (unit_bytes < block_bytes) throw InputError("\"dataUnitLen\" is less than a block");
    const Vector::Data plaintext = std::exchange(whole.plaintext, {});
    const Vector::Data ciphertext = std::exchange(whole.ciphertext, {});
    std::vector<Vector> units;
    for (std::size_t start = 0; start < plaintext.size(); start += unit_bytes) {
      const auto bytes = std::min<std::size_t>(unit_bytes, plaintext.size() - start);
      Vector& unit = units.emplace_back(whole);
      unit.origin += fmt::format(", unit {}", units.size() - 1);
      unit.plaintext.assign(&plaintext[start], &plaintext[start] + bytes);
      unit.ciphertext.assign(&ciphertext[start], &ciphertext[start] + bytes);
      for (std::uint8_t& byte : whole.iv) {
        if (++byte != 0) break;
      }
    }
    return units;
  }

  static void confirm(const Vector& vector) {
    const std::string unfit =
        why_unfit(vector.cipher, vector.ciphertext.size(), vector.iv.size(), vector.tag.size());
    if (!unfit.empty()) throw InputError(unfit);
    if (a_reference_agrees(vector)) return;
    throw InputError(
        fmt::format("the reference disagrees with this test in {}, so it is damaged, or its result "
                    "belongs to another set",
                    to_string(vector.cipher)));
  }

  std::array<const json*, 3> places_;
  Mode mode_;
  bool is_gmac_;
  std::string origin_;
};

// A tcId is unique in its set.
std::map<std::string, const json*> tests_by_id(const AcvpSet& set) {
  std::map<std::string, const json*> tests;
  for (const json& group : set.json.at("testGroups")) {
    for (const json& test : group.at("tests")) tests.emplace(lower_text_of(test, "tcId"), &test);
  }
  return tests;
}

}  // namespace

std::string AcvpSet::label(const char* name) const { return lower_text_of(json, name); }

std::optional<Mode> AcvpSet::mode() const {
  static const std::map<std::string, Mode> modes = {
      {"aes-ecb", Mode::ecb},        {"aes-cbc", Mode::cbc},  {"aes-ctr", Mode::ctr},
      {"aes-cfb128", Mode::cfb},     {"aes-ofb", Mode::ofb},  {"aes-xts", Mode::xts},
      {"aes-gcm", Mode::gcm},        {"aes-gmac", Mode::gcm}, {"aes-ccm", Mode::ccm},
      {"aes-gcm-siv", Mode::gcm_siv}};
  const auto found = modes.find(short_algorithm(*this));
  // ACVP's "mode" names a variant, such as ECMA-368's CCM.
  if (found == modes.end() || !label("mode").empty()) return std::nullopt;
  return found->second;
}

bool AcvpSet::is_prompt() const {
  const auto sets_tests = [](const auto& group) {
    return group.contains("testType") || group.contains("direction");
  };
  const auto& groups = json.at("testGroups");
  return std::any_of(groups.begin(), groups.end(), sets_tests);
}

bool AcvpSet::holds_its_results() const {
  for (const auto& group : json.at("testGroups")) {
    for (const auto& test : group.at("tests")) {
      if (AcvpTest(*this, group, test, test).has_result()) return true;
    }
  }
  return false;
}

std::size_t AcvpSet::count_tests() const {
  std::size_t count = 0;
  for (const auto& group : json.at("testGroups")) count += group.at("tests").size();
  return count;
}

void read_acvp_set(const AcvpSet& prompt, const AcvpSet& results, VectorFile& file) {
  const std::map<std::string, const json*> answers = tests_by_id(results);
  std::map<std::string, std::size_t> passed_over;  // by the cause
  std::string first_fault;
  std::size_t faults = 0;
  for (const json& group : prompt.json.at("testGroups")) {
    for (const json& asked : group.at("tests")) {
      const auto answer = answers.find(lower_text_of(asked, "tcId"));
      const bool answered_apart = &results != &prompt && answer != answers.end();
      const AcvpTest test(prompt, group, asked, answered_apart ? *answer->second : asked);
      try {
        if (const std::string cause = test.why_passed_over(); !cause.empty()) {
          ++passed_over[cause];
        } else {
          std::ranges::move(test.vectors(), std::back_inserter(file.vectors));
        }
      } catch (const InputError& error) {
        if (faults++ == 0) first_fault = fmt::format("{}: {}", test.origin(), error.what());
      }
    }
  }
  if (faults > 0) file.pass_over(first_fault, faults);
  file.damaged |= faults > 0;
  for (const auto& [cause, count] : passed_over) {
    file.pass_over(fmt::format("{}: {}", prompt.file_name, cause), count);
  }
}

}  // namespace aesbench
