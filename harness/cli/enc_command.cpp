#include <fmt/format.h>

#include <cstdio>

#include "aesbench/new_file.hpp"
#include "api/suspect.hpp"
#include "api/text.hpp"
#include "cli/enc.hpp"
#include "cli/key_file.hpp"
#include "plan/user_files.hpp"
#include "system/files.hpp"

namespace aesbench {
namespace {

// Tells whether the file goes on after this piece.
bool read_piece(std::FILE* file, const std::string& name, std::vector<std::uint8_t>& piece) {
  piece.resize(PieceCipher::piece_bytes);
  piece.resize(std::fread(piece.data(), 1, piece.size(), file));
  const bool more = std::ungetc(std::fgetc(file), file) != EOF;
  if (std::ferror(file) != 0) throw_file_error("read", name);
  return more;
}

std::vector<std::uint8_t> key_of(const EncOptions& options, Cipher cipher) {
  if (options.key.empty() == options.key_file.empty()) {
    throw InputError("enc needs one key: give --key-file FILE, or --key with its hex digits");
  }
  if (options.in == "-" && (options.key_file == "-" || options.key_file == "/dev/stdin")) {
    throw InputError("the key and the data cannot both come from standard input; add --in FILE");
  }
  return options.key.empty() ? read_key_file(options.key_file, cipher)
                             : parse_hex("--key", options.key);
}

EncJob job_of(const Backends& backends, const EncOptions& options) {
  if (options.cipher.empty()) {
    throw InputError("enc needs --cipher, such as aes-256-ctr, or aes-256-xts for a disk");
  }
  EncJob job;
  job.cipher = parse_cipher(options.cipher);
  if (job.cipher.authenticates()) {
    throw InputError(
        fmt::format("enc, like `openssl enc`, does not take '{}'; choose a cipher that has no tag, "
                    "such as aes-256-ctr",
                    options.cipher));
  }
  job.key = key_of(options, job.cipher);
  job.direction = options.decrypt ? Direction::decrypt : Direction::encrypt;
  job.target = find_target(backends, options.backend, options.settings);
  return job;
}

std::unique_ptr<PieceCipher> open_cipher(const EncJob& job, const EncOptions& options) {
  job.target.probe();  // it may compile a user's core, which is not under the time limit
  const Suspect suspect(job.target.name(), work_seconds(job.target, 0));
  return job.cipher.info().for_disks ? sector_cipher(job, options) : stream_cipher(job, options);
}

}  // namespace

int enc_command(const Backends& backends, const EncOptions& options) {
  const EncJob job = job_of(backends, options);
  // The time limit must not run while we wait for input, so only the work has one.
  const Suspect suspect(job.target.name());
  const std::unique_ptr<PieceCipher> cipher = open_cipher(job, options);

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> in(
      options.in == "-" ? stdin : std::fopen(options.in.c_str(), "rb"));
  if (!in) throw_file_error("read", options.in);
  std::optional<NewFile> out;
  if (options.out != "-") out.emplace(options.out, fileno(in.get()));

  std::vector<std::uint8_t> piece;
  for (bool more = true; more;) {
    more = read_piece(in.get(), options.in, piece);
    {
      const Suspect at_work(job.target.name(),
                            work_seconds(job.target, static_cast<double>(piece.size())));
      cipher->transform(piece, !more);
    }
    const std::string_view result(reinterpret_cast<const char*>(piece.data()), piece.size());
    out ? out->write(result) : print(result);
  }
  if (out) out->commit();
  return status_ok;
}

}  // namespace aesbench
