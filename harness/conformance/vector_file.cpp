// A file's words only propose a mode. A reference decides, so that a kernel is never given a vector
// that AES itself would fail.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "aesbench/error.hpp"
#include "api/cipher_hint.hpp"
#include "api/text.hpp"
#include "conformance/record_reader.hpp"

namespace aesbench {
namespace {

// One part of a file, taken as one mode.
struct Reading {
  Mode mode = Mode::ecb;
  std::vector<Vector> vectors = {};
  std::size_t answers = 0;  // vectors but forgeries, since any other cipher's look forged
  std::size_t not_whole_bytes = 0;
  std::size_t openssl_errors = 0;
  std::size_t faults = 0;
  std::string first_fault = {};

  bool fits() const { return answers > 0 || faults == 0; }
};

class FileReader {
 public:
  FileReader(const std::string& name, std::optional<Mode> option)
      : name_(name),
        file_words_(std::filesystem::path(name).filename().string()),
        option_(option) {}

  VectorFile read(std::string_view text) {
    const std::vector<Part> parts = split_response_file(text, name_);
    if (parts.empty()) {
      file_.complaints.push_back(
          fmt::format("{}: no vectors; expected lines such as 'KEY = 00ff...', or JSON with "
                      "nothing before it; passing over the file",
                      name_));
    }
    for (const Part& part : parts) {
      monte_carlo_ |= part.heading.monte_carlo || file_words_.monte_carlo;
      try {
        accept(part.stated_cipher.empty() ? best_reading(part) : stated_reading(part), part);
      } catch (const InputError& error) {
        file_.pass_over(error.what(), part.records.size());
      }
    }
    return std::move(file_);
  }

 private:
  void accept(Reading reading, const Part& part) {
    // Where the file states its cipher, vectors that do not fit cannot be another cipher's.
    if (!reading.fits() && part.stated_cipher.empty()) {
      return file_.pass_over(reading.first_fault, part.records.size());
    }
    if (reading.faults > 0) {
      file_.pass_over(reading.first_fault, reading.faults);
      file_.damaged = true;
    }
    if (reading.not_whole_bytes > 0) {
      file_.pass_over(name_ + ": some data units are not whole bytes", reading.not_whole_bytes);
    }
    if (reading.openssl_errors > 0) {
      file_.pass_over(name_ + ": some cases expect an error of OpenSSL's own",
                      reading.openssl_errors);
    }
    std::ranges::move(reading.vectors, std::back_inserter(file_.vectors));
    last_mode_ = reading.mode;
  }

  Reading stated_reading(const Part& part) const {
    const std::optional<Cipher> cipher = cipher_of_openssl(part.stated_cipher);
    const std::string place = fmt::format("{}:{}", name_, part.records[0].line);
    if (!cipher) {
      throw InputError(
          fmt::format("{}: aesbench has no cipher '{:.40}'", place, part.stated_cipher));
    }
    if (cipher->info().hashes_packet) {
      throw InputError(
          fmt::format("{}: OpenSSL's '{}' authenticates before it encrypts, as TLS does, but "
                      "aesbench's encrypts first, as ESP does",
                      place, to_string(*cipher)));
    }
    return read_as(cipher->mode, part);
  }

  // Of equally good readings, that of the mode with the best claim.
  Reading best_reading(const Part& part) const {
    const CipherWords& words = part.heading.names_a_mode() ? part.heading : file_words_;
    if (words.modes.empty() && !words.foreign_mode.empty()) {
      throw InputError(
          fmt::format("{}:{}: {}", name_, part.records[0].line, lacks_mode(words.foreign_mode)));
    }
    const std::vector<Mode> modes = proposed_modes(words);
    if (modes.empty()) return only_reading(part);
    Reading best = read_as(modes[0], part);
    for (std::size_t i = 1; i < modes.size() && best.faults > 0; ++i) {
      Reading other = read_as(modes[i], part);
      if (other.answers > best.answers || (other.fits() && !best.fits())) best = std::move(other);
    }
    return best;
  }

  std::vector<Mode> proposed_modes(const CipherWords& words) const {
    std::vector<Mode> modes;
    const auto propose = [&](std::optional<Mode> mode) {
      if (mode && std::ranges::count(modes, *mode) == 0) modes.push_back(*mode);
    };
    if (std::ranges::count(words.modes, option_) > 0) propose(option_);
    for (const Mode mode : words.modes) propose(mode);
    propose(option_);
    // A comment between vectors may only have mentioned another mode.
    propose(last_mode_);
    for (const Mode mode : file_words_.modes) propose(mode);
    return modes;
  }

  // With nothing to go by. One block fits CTR, CFB and OFB alike, so there may be no telling.
  Reading only_reading(const Part& part) const {
    std::vector<Reading> fitting;
    for (const Mode mode : all_modes()) {
      Reading reading = read_as(mode, part, 1);
      if (reading.answers > 0 && reading.faults == 0) fitting.push_back(std::move(reading));
    }
    if (fitting.size() == 1) return std::move(fitting[0]);
    throw InputError(fmt::format(
        "{}:{}: neither heading nor file name gives the mode, and {}", name_, part.records[0].line,
        fitting.empty()
            ? "no mode of AES fits the vectors; if this is AES, add --cipher to see what is wrong"
            : "several fit; add --cipher"));
  }

  Reading read_as(Mode mode, const Part& part, std::size_t most_faults = SIZE_MAX) const {
    Reading reading{mode};
    const std::optional<Cipher> stated = cipher_of_openssl(part.stated_cipher);
    for (const Record& record : part.records) {
      try {
        if (expects_openssl_error(record)) {
          ++reading.openssl_errors;
        } else if (std::optional<Vector> vector = read_vector(record, mode, name_)) {
          if (stated && vector->cipher != *stated) {
            throw InputError(fmt::format("{}: a key of {} bytes does not suit {}", vector->origin,
                                         vector->key.size(), to_string(*stated)));
          }
          confirm(*vector);
          reading.answers += vector->forged ? 0 : 1;
          reading.vectors.push_back(std::move(*vector));
        } else {
          ++reading.not_whole_bytes;
        }
      } catch (const InputError& error) {
        if (reading.faults++ == 0) reading.first_fault = error.what();
        if (reading.faults == most_faults) break;
      }
    }
    return reading;
  }

  void confirm(Vector& vector) const {
    if (a_reference_agrees(vector)) return;
    vector.monte_carlo = monte_carlo_;
    if (vector.monte_carlo && a_reference_agrees(vector)) return;
    throw InputError(
        fmt::format("{}: the reference disagrees with this vector in {}, so it is damaged, or is "
                    "for another cipher or mode",
                    vector.origin, to_string(vector.cipher)));
  }

  const std::string& name_;
  CipherWords file_words_;
  std::optional<Mode> option_;
  std::optional<Mode> last_mode_;
  bool monte_carlo_ = false;  // whether the file has spoken of that test so far
  VectorFile file_;
};

}  // namespace

void VectorFile::pass_over(std::string_view cause, std::size_t lost) {
  complaints.push_back(fmt::format("{}; passing over {}", cause, counted(lost, "vector")));
}

VectorFile read_vector_file(std::string_view text, const std::string& name,
                            std::optional<Mode> mode) {
  return FileReader(name, mode).read(text);
}

}  // namespace aesbench
