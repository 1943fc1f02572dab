#include "system/input_file.hpp"

#include <fmt/format.h>
#ifdef AESBENCH_ZLIB
#include <zlib.h>
#endif

#include <array>
#include <filesystem>

#include "aesbench/error.hpp"
#include "api/sizes.hpp"
#include "system/files.hpp"

namespace aesbench {
namespace {

[[noreturn]] void refuse_size(const std::string& name, std::uint64_t max_bytes) {
  throw InputError(
      fmt::format("'{}' is past the limit of {}; split it", name, format_size(max_bytes)));
}

void refuse_early_end(const InputFile& file) {
  if (!file.ended_early()) return;
  throw InputError(fmt::format("'{}' is compressed, and its end is missing", file.name()));
}

// The bytes begin with their mark. A path converts with no module, which iconv would have to load.
std::string from_utf16(std::string_view bytes, const std::string& name) {
  const std::size_t high = bytes.starts_with("\xfe\xff") ? 0 : 1;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  std::u16string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    units.push_back(static_cast<char16_t>(byte(at + high) << 8 | byte(at + 1 - high)));
  }
  const auto refusal = [&] {
    return InputError(fmt::format("cannot read '{}' as UTF-16; save it as UTF-8 text", name));
  };
  if (bytes.size() % 2 != 0) throw refusal();
  try {
    return std::filesystem::path(units).string();
  } catch (const std::filesystem::filesystem_error&) {
    throw refusal();
  }
}

}  // namespace

bool is_file(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::exists(name, ignored) && !std::filesystem::is_directory(name, ignored);
}

InputFile::InputFile(std::string name, Gzip gzip) : name_(std::move(name)) {
  if (gzip == Gzip::unpack) {
    open_through_zlib();
  } else {
    stream_.reset(std::fopen(name_.c_str(), "rbe"));
  }
  if (!stream_) throw_file_error("read", name_);
}

#ifdef AESBENCH_ZLIB

struct InputFile::Unpacker {
  ~Unpacker() { gzclose(file); }

  ssize_t read(char* bytes, std::size_t count) {
    const std::size_t got = gzfread(bytes, 1, count, file);
    // From version 1.3.2, the next read forgets that the data was cut short.
    if (status == Z_OK) cause = gzerror(file, &status);
    return static_cast<ssize_t>(got);
  }

  gzFile file = nullptr;
  int status = Z_OK;
  std::string cause;
};

// zlib passes on a file that is not compressed as it is.
void InputFile::open_through_zlib() {
  unpacker_ = std::make_shared<Unpacker>();
  unpacker_->file = gzopen(name_.c_str(), "rbe");
  if (unpacker_->file == nullptr) return;
  cookie_io_functions_t calls{};
  calls.read = [](void* unpacker, char* bytes, std::size_t count) {
    return static_cast<Unpacker*>(unpacker)->read(bytes, count);
  };
  stream_.reset(fopencookie(unpacker_.get(), "r", calls));
}

bool InputFile::ended_early() const {
  const int status = unpacker_ ? unpacker_->status : Z_OK;
  if (status == Z_ERRNO) throw_file_error("read", name_);
  if (status != Z_OK && status != Z_BUF_ERROR) {
    throw InputError(fmt::format("the compressed data is damaged: {}", unpacker_->cause));
  }
  return status == Z_BUF_ERROR;
}

#else

void InputFile::open_through_zlib() {
  stream_.reset(std::fopen(name_.c_str(), "rbe"));
  if (stream_ && head().starts_with("\x1f\x8b")) {
    throw InputError(fmt::format(
        "'{}' is compressed; unpack it first, or install zlib1g-dev and build again", name_));
  }
}

bool InputFile::ended_early() const {
  if (stream_ && std::ferror(stream()) != 0) throw_file_error("read", name_);
  return false;
}

#endif

std::string InputFile::head() {
  std::string bytes(4, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream()));
  if (std::ferror(stream()) != 0) throw_file_error("read", name_);
  if (bytes.empty()) refuse_early_end(*this);
  // A pipe cannot seek. glibc and musl both take this many back.
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    std::ungetc(static_cast<unsigned char>(*byte), stream());
  }
  return bytes;
}

void InputFile::check_size(std::uint64_t max_bytes) const {
  std::error_code not_a_plain_file;
  const std::uintmax_t bytes = std::filesystem::file_size(name_, not_a_plain_file);
  if (!not_a_plain_file && bytes > max_bytes) refuse_size(name_, max_bytes);
}

std::string InputFile::text(std::size_t max_bytes) {
  check_size(max_bytes);
  std::string text;
  std::array<char, 65536> piece{};
  while (const std::size_t bytes = std::fread(piece.data(), 1, piece.size(), stream())) {
    text.append(piece.data(), bytes);
    if (text.size() > max_bytes) refuse_size(name_, max_bytes);
  }
  if (std::ferror(stream()) != 0) throw_file_error("read", name_);
  refuse_early_end(*this);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = from_utf16(text, name_);
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format(
        "'{}' is binary, or UTF-16 without a byte order mark; save it as UTF-8 text", name_));
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace aesbench
