#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace aesbench {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_file(const std::string& name);

// A file or a pipe, read once from its start. Errors are InputError.
class InputFile {
 public:
  enum class Gzip { keep, unpack };

  explicit InputFile(std::string name, Gzip gzip = Gzip::keep);

  const std::string& name() const { return name_; }
  std::FILE* stream() const { return stream_.get(); }
  // For a library that takes the stream over.
  void release() { static_cast<void>(stream_.release()); }

  // Up to four bytes, which are then still to be read.
  std::string head();

  // Once the stream has ended: whether that was in the middle of gzip's data. Throws if the stream
  // ended on an error.
  bool ended_early() const;

  // Refuses a file past `max_bytes`, before reading any of it.
  void check_size(std::uint64_t max_bytes) const;

  // All of it, as UTF-8 without a byte order mark. It may be in UTF-16, with one.
  std::string text(std::size_t max_bytes);

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  struct Unpacker;

  void open_through_zlib();

  std::string name_;
  std::shared_ptr<Unpacker> unpacker_;  // what `stream_` reads from, if it unpacks
  std::unique_ptr<std::FILE, Close> stream_;
};

}  // namespace aesbench
