#include "aesbench/cryptor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace aesbench {
namespace {

void check_apart_or_same(const std::uint8_t* in, const std::uint8_t* out, std::size_t bytes) {
  const auto from = reinterpret_cast<std::uintptr_t>(in);
  const auto to = reinterpret_cast<std::uintptr_t>(out);
  if (from != to && std::max(from, to) - std::min(from, to) < bytes) {
    throw InputError("input and output overlap in part; use one buffer or two separate ones");
  }
}

void check_iv(Cipher cipher, Bytes iv) {
  if (cipher.mode == Mode::gcm ? iv.empty() : iv.size() != cipher.iv_bytes()) {
    throw InputError(fmt::format("the IV has {} bytes; {} takes {} ({} hex digits)", iv.size(),
                                 to_string(cipher), cipher.iv_bytes(), 2 * cipher.iv_bytes()));
  }
}

}  // namespace

Cryptor::Cryptor(const Target& target, Cipher cipher, Direction direction, Bytes key)
    : cipher_(cipher) {
  target.probe();
  context_ = target.open(cipher, direction, key);
}

Cryptor::~Cryptor() { explicit_bzero(keystream_.data(), keystream_.size()); }

void Cryptor::start(Bytes iv) {
  if (!cipher_.streams()) throw InputError(to_string(cipher_) + " takes whole messages only");
  check_iv(cipher_, iv);
  Block block{};
  std::copy(iv.begin(), iv.end(), block.begin());
  context_->start(block);
  started_ = true;
  keystream_left_ = 0;
}

void Cryptor::update(Bytes in, std::span<std::uint8_t> out) {
  if (!started_) throw InputError("no message is open; call start() first");
  if (out.size() < in.size()) throw InputError("the output is shorter than the input");
  check_apart_or_same(in.data(), out.data(), in.size());
  if (cipher_.whole_blocks() && in.size() % block_bytes != 0) {
    throw InputError(
        fmt::format("{} takes whole 16-byte blocks, not {} bytes", to_string(cipher_), in.size()));
  }
  std::size_t done = 0;
  const auto spend_keystream = [&] {
    for (; keystream_left_ > 0 && done < in.size(); ++done) {
      out[done] = in[done] ^ keystream_[block_bytes - keystream_left_--];
    }
  };
  spend_keystream();
  if (const std::size_t whole = (in.size() - done) / block_bytes * block_bytes; whole > 0) {
    context_->process(&in[done], &out[done], whole);
    done += whole;
  }
  if (done == in.size()) return;
  keystream_ = {};
  context_->process(keystream_.data(), keystream_.data(), block_bytes);
  keystream_left_ = block_bytes;
  spend_keystream();
  started_ = cipher_.mode != Mode::cfb;
}

void Cryptor::process_whole(const Message& message) {
  constexpr std::size_t max_xts_bytes = block_bytes << 20;    // SP 800-38E
  constexpr std::uint64_t max_gcm_bytes = (1ULL << 36) - 32;  // SP 800-38D
  if (cipher_.streams()) throw InputError(to_string(cipher_) + " takes start() and update()");
  check_iv(cipher_, message.iv);
  check_apart_or_same(message.in, message.out, message.bytes);
  if (cipher_.mode == Mode::xts && (message.bytes < block_bytes || message.bytes > max_xts_bytes)) {
    throw InputError(fmt::format("an XTS data unit has 16 B to 16 MiB, not {} B", message.bytes));
  }
  if (cipher_.mode == Mode::gcm) {
    if (message.tag.size() < 4 || message.tag.size() > block_bytes) {
      throw InputError(fmt::format("a GCM tag has 4 to 16 bytes, not {}", message.tag.size()));
    }
    if (std::uint64_t{message.bytes} > max_gcm_bytes) {
      throw InputError("a GCM message must be under 64 GiB");
    }
  }
  if (!context_->process_whole(message)) {
    std::fill_n(message.out, message.bytes, 0);
    throw AuthenticationError("the tag does not match: wrong key, or altered data");
  }
}

}  // namespace aesbench
