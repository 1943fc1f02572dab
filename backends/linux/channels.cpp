#include "linux/channels.hpp"

#include <fmt/format.h>

#include <system_error>

#include "aesbench/chain.hpp"
#include "aesbench/sign_of_life.hpp"
#include "common/wipe.hpp"

namespace aesbench::linux {
namespace {

// Of a message that may be cut. Longer requests gain little, and not every driver survives their
// many pages: Linux 6.1's virtio_crypto never answers one of 128 KiB.
constexpr std::size_t most_piece_bytes = 64 << 10;

// authenc() takes a netlink attribute that gives the length of the AES key, then the HMAC's key,
// then that one. The attribute's header is in the host's order, and its value is big-endian.
void set_authenc_key(const Socket& socket, Bytes aes_key, Bytes mac_key) {
  std::array<std::uint8_t, 8 + 2 * 32> blob = {8, 0, 1, 0};
  blob[7] = aes_key.size();
  const auto end = std::ranges::copy(aes_key, std::ranges::copy(mac_key, blob.begin() + 8).out).out;
  const auto wipe = [](decltype(blob)* secret) { common::wipe(secret, sizeof *secret); };
  const std::unique_ptr<decltype(blob), decltype(wipe)> wiper(&blob, wipe);
  socket.set_key({blob.begin(), end});
}

// Linux wants CCM's first counter block: the length of the count less one, then the nonce.
Block ccm_counter(Bytes nonce) {
  Block counter = {static_cast<std::uint8_t>(14 - nonce.size())};
  std::ranges::copy(nonce, counter.begin() + 1);
  return counter;
}

// authenc() does not hash its IV, so ESP puts a copy at the end of the additional data.
Bytes hashed_iv(Cipher cipher, const Message& message) {
  return cipher.info().hashes_packet ? message.iv : Bytes();
}

void run_untagged(const Socket& socket, const Operation& operation, Bytes in, std::uint8_t* out) {
  // With no tag to be wrong, that answer is a failure like any other.
  if (!socket.run(operation, {in}, {out, in.size()})) {
    throw std::system_error(std::make_error_code(std::errc::bad_message));
  }
}

[[noreturn]] void refuse_key(const std::system_error& error, const Driver& driver, Cipher cipher,
                             std::size_t keys_open) {
  if (error.code() == std::errc::too_many_files_open) {
    throw Unsupported(
        "this process has no file descriptor left: each key takes one for each thread and each "
        "burst in flight; raise `ulimit -Hn`, or use fewer keys");
  }
  const std::string cause = error.code().message();
  if (keys_open == 0) {
    throw Unsupported(fmt::format(
        "{} refuses the key for {} ({}): it lacks that key size, or has no room for another key",
        driver.name, to_string(cipher), cause));
  }
  throw Unsupported(fmt::format("{} refuses a further key after {} ({}); use fewer keys or threads",
                                driver.name, keys_open, cause));
}

}  // namespace

Channels::Channels(const Route& route, const Request& request, std::span<const Bytes> keys)
    : route_(route),
      cipher_(request.cipher),
      direction_(request.direction),
      keys_(keys),
      lanes_(request.demand.depth) {
  const std::size_t tag_bytes = cipher_.info().tag.most;
  known_tag_bytes_ = {tag_bytes};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    try {
      const Socket key = open_key(keys[i], tag_bytes);
      for (Lane& lane : lanes_) {
        lane.channels.push_back({key.accept(), tag_bytes});
        longest_request_ = lane.channels.back().socket.enlarge_buffers();
      }
    } catch (const std::system_error& error) {
      refuse_key(error, route_.driver, cipher_, i);
    }
  }
}

Socket Channels::open_key(Bytes key, std::size_t tag_bytes) const {
  Socket socket = Socket::bound_to(route_.address);
  if (const std::size_t mac_key_bytes = cipher_.info().mac_key_bytes; mac_key_bytes > 0) {
    set_authenc_key(socket, key.first(key.size() - mac_key_bytes), key.last(mac_key_bytes));
  } else {
    socket.set_key(key);
  }
  if (tag_bytes > 0) socket.set_tag_bytes(tag_bytes);
  return socket;
}

void Channels::check_lengths(const Message& message) const {
  if (cipher_.mode == Mode::gcm && message.iv.size() != usual_gcm_iv_bytes) {
    throw Unsupported("Linux's GCM takes only an IV of 12 bytes");
  }
  const std::size_t bytes = message.additional_data.size() + hashed_iv(cipher_, message).size() +
                            message.bytes + message.tag.size();
  if (cipher_.streams() || bytes <= longest_request_) return;
  throw Unsupported(fmt::format(
      "a message of {} cannot be cut into pieces, and a socket holds only {} KiB; the sysctls "
      "net.core.wmem_max and net.core.rmem_max raise that limit",
      to_string(cipher_), longest_request_ >> 10));
}

void Channels::check_tag_length(std::size_t bytes) {
  if (known_tag_bytes_.contains(bytes)) return;
  try {
    Socket::bound_to(route_.address).set_tag_bytes(bytes);
  } catch (const std::system_error& error) {
    throw Unsupported(fmt::format("{} refuses a tag of {} bytes ({})", route_.driver.name, bytes,
                                  error.code().message()));
  }
  known_tag_bytes_.insert(bytes);
}

// Two processes on one socket would read each other's output.
void Channels::leave_the_parents_sockets() {
  for (Lane& lane : lanes_) {
    for (Channel& channel : lane.channels) channel.is_clean = false;
  }
  forks_ = {};
}

void Channels::prepare(const Burst& burst) {
  if (forks_.in_a_child()) leave_the_parents_sockets();
  for (const auto& [message, key] : burst.messages) {
    check_lengths(message);
    if (cipher_.authenticates()) check_tag_length(message.tag.size());
  }
}

void Channels::run(std::size_t lane, const Burst& burst) {
  for (std::size_t i = 0; i < burst.messages.size(); ++i) {
    try {
      give_verdict(burst, i, run_message(lanes_[lane], burst.messages[i]));
      give_sign_of_life();  // one burst may hold millions
    } catch (const std::system_error& error) {
      const bool lacks_memory = error.code() == std::errc::not_enough_memory;
      throw DeviceError(fmt::format("{} failed on a message of {} bytes: {}{}", route_.driver.name,
                                    burst.messages[i].message.bytes, error.code().message(),
                                    lacks_memory ? "; see the sysctl net.core.optmem_max" : ""));
    }
  }
}

bool Channels::run_message(Lane& lane, const KeyedMessage& keyed) const {
  const Message& message = keyed.message;
  Channel& channel = lane.channels[keyed.key];
  const std::size_t tag_bytes = cipher_.authenticates() ? message.tag.size() : 0;
  if (!std::exchange(channel.is_clean, false) || channel.tag_bytes != tag_bytes) {
    channel.socket = {};  // first, since an engine may have no room for another key
    channel.socket = open_key(keys_[keyed.key], tag_bytes).accept();
    channel.socket.enlarge_buffers();
    channel.tag_bytes = tag_bytes;
  }
  bool authentic = true;
  if (cipher_.authenticates()) {
    authentic = run_with_tag(channel.socket, message, lane.output);
  } else if (cipher_.streams()) {
    run_in_pieces(channel.socket, message);
  } else {
    run_untagged(channel.socket, {direction_, message.iv}, {message.in, message.bytes},
                 message.out);
  }
  channel.is_clean = true;
  return authentic;
}

void Channels::run_in_pieces(const Socket& socket, const Message& message) const {
  Chain chain(cipher_.mode, direction_);
  chain.start(iv_block(message));
  chain.for_each_chunk(message.in, message.out, message.bytes,
                       std::min(most_piece_bytes, longest_request_), [&](const Chunk& piece) {
                         const Bytes iv = Bytes(piece.iv).first(cipher_.iv_bytes());
                         run_untagged(socket, {direction_, iv}, {piece.in, piece.bytes}, piece.out);
                       });
}

// The kernel writes the additional data, the text and the tag. They go to one buffer, as they lie
// in a packet, since many engines hand scattered parts to the CPU.
bool Channels::run_with_tag(const Socket& socket, const Message& message,
                            std::vector<std::uint8_t>& output) const {
  const bool encrypting = direction_ == Direction::encrypt;
  const Bytes iv_in_header = hashed_iv(cipher_, message);
  const std::size_t header_bytes = message.additional_data.size() + iv_in_header.size();
  const std::size_t output_bytes =
      header_bytes + message.bytes + (encrypting ? message.tag.size() : 0);
  if (output.size() < output_bytes) output.resize(output_bytes);

  const Block counter = cipher_.mode == Mode::ccm ? ccm_counter(message.iv) : Block{};
  const Operation operation{direction_, cipher_.mode == Mode::ccm ? counter : message.iv,
                            header_bytes};
  const Bytes given_tag = encrypting ? Bytes() : message.tag;
  if (!socket.run(operation,
                  {message.additional_data, iv_in_header, {message.in, message.bytes}, given_tag},
                  {output.data(), output_bytes})) {
    return false;
  }
  const std::uint8_t* text = output.data() + header_bytes;
  std::copy_n(text, message.bytes, message.out);
  if (encrypting) std::copy_n(text + message.bytes, message.tag.size(), message.tag.begin());
  return true;
}

}  // namespace aesbench::linux
