#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "aesbench/new_file.hpp"
#include "api/selection.hpp"
#include "api/suspect.hpp"
#include "api/text.hpp"
#include "cli/enc.hpp"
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

std::optional<Target> witness_for(const Backends& backends, const Target& target) {
  if (!runs_users_code(target)) return std::nullopt;
  for (const auto& backend : backends) {
    if (backend->info().wraps_reference) return find_target(backends, backend->info().name);
  }
  warn("this build has no reference backend, so your program's output is not checked");
  return std::nullopt;
}

EncJob job_of(const Backends& backends, const EncOptions& options) {
  EncJob job;
  job.cipher = parse_cipher(options.cipher);
  if (job.cipher.mode == Mode::gcm) {
    throw InputError(
        fmt::format("enc, like `openssl enc`, does not take '{}'; it takes every mode but GCM",
                    options.cipher));
  }
  job.key = parse_hex("--key", options.key);
  job.direction = options.decrypt ? Direction::decrypt : Direction::encrypt;
  job.target = find_target(backends, options.backend, options.settings);
  job.witness = witness_for(backends, job.target);
  return job;
}

}  // namespace

void require_witnessed(Bytes output, Bytes of_witness) {
  if (!std::ranges::equal(output, of_witness)) {
    throw DeviceError("your program's output is not that of this cipher; try `aesbench verify`");
  }
}

int enc_command(const Backends& backends, const EncOptions& options) {
  const EncJob job = job_of(backends, options);
  const Suspect suspect(job.target.name());
  const std::unique_ptr<PieceCipher> cipher =
      job.cipher.mode == Mode::xts ? sector_cipher(job, options) : stream_cipher(job, options);

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> in(
      options.in == "-" ? stdin : std::fopen(options.in.c_str(), "rb"));
  if (!in) throw_file_error("read", options.in);
  std::optional<NewFile> out;
  if (options.out != "-") out.emplace(options.out);

  std::vector<std::uint8_t> piece;
  for (bool more = true; more;) {
    more = read_piece(in.get(), options.in, piece);
    cipher->transform(piece, !more);
    const std::string_view result(reinterpret_cast<const char*>(piece.data()), piece.size());
    out ? out->write(result) : print(result);
  }
  if (out) out->commit();
  return status_ok;
}

}  // namespace aesbench
