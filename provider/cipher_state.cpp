#include "cipher_state.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/key_schedule.hpp"

namespace aesbench::provider {
namespace {

void require(bool condition, const char* complaint) {
  if (!condition) throw InputError(complaint);
}

void require_room(CipherState::Output out, std::size_t bytes) {
  require(out.size() >= bytes, "the output buffer is too small");
}

}  // namespace

CipherState::CipherState(const Configuration& configuration, Cipher cipher)
    : configuration_(configuration), data_{cipher} {}

CipherState::CipherState(const CipherState& other)
    : configuration_(other.configuration_), data_(other.data_) {}

CipherState::~CipherState() { common::wipe(&data_, sizeof data_); }

void CipherState::init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv) {
  const Mode mode = data_.cipher.mode;
  require(!key || key->size() == data_.cipher.key_bytes(), "invalid key length");
  if (mode == Mode::ecb) iv.reset();
  require(!iv || iv->size() == block_bytes, "invalid IV length");
  if (key || direction != data_.direction) {
    device_.reset();
    cpu_.reset();
  }
  if (key) {
    std::copy(key->begin(), key->end(), data_.key.begin());
    data_.has_key = true;
  }
  if (iv) std::copy(iv->begin(), iv->end(), data_.first_iv.begin());
  // Without a new IV, CBC goes back to its first one; a counter must never repeat, so it goes on.
  const Block next_iv = iv || mode == Mode::cbc ? data_.first_iv : current_iv();
  data_.direction = direction;
  data_.chain = common::Chain(mode, direction);
  data_.chain.start(next_iv);
  data_.buffered = data_.keystream_used = 0;
  in_step_ = nullptr;
  if (key && configuration_.min_bytes == 0) context_for(configuration_.device, device_);
}

void CipherState::set_keystream_used(unsigned bytes) {
  require(bytes < block_bytes, "num must be under 16");
  data_.keystream_used = bytes;
}

Context& CipherState::context_for(const Target& target, std::unique_ptr<Context>& slot) const {
  if (!slot) {
    require(data_.has_key, "no key set");
    target.probe();
    const Direction direction =
        data_.cipher.mode == Mode::ctr ? Direction::encrypt : data_.direction;
    slot = target.open(data_.cipher, direction, Bytes(data_.key).first(data_.cipher.key_bytes()));
  }
  return *slot;
}

void CipherState::run(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                      std::size_t call_bytes) {
  data_.chain.for_each_chunk(in, out, bytes, bytes, [&](const common::Chunk& chunk) {
    Context& context = call_bytes < configuration_.min_bytes
                           ? context_for(configuration_.cpu, cpu_)
                           : context_for(configuration_.device, device_);
    if (std::exchange(in_step_, &context) != &context) context.start(chunk.iv);
    if (configuration_.runs_a_users_program && &context == device_.get()) {
      return run_checked(context, chunk);
    }
    context.process(chunk.in, chunk.out, chunk.bytes);
  });
}

// No test of ours has seen a user's program, so OpenSSL's own code runs beside it.
void CipherState::run_checked(Context& device, const common::Chunk& chunk) {
  std::vector<std::uint8_t> expected(chunk.bytes);
  Context& cpu = context_for(configuration_.cpu, cpu_);
  cpu.start(chunk.iv);
  cpu.process(chunk.in, expected.data(), chunk.bytes);
  device.process(chunk.in, chunk.out, chunk.bytes);
  const bool right = std::equal(expected.begin(), expected.end(), chunk.out);
  common::wipe(expected.data(), expected.size());
  if (!right) throw DeviceError("your program's output is not that of this cipher");
}

void CipherState::run_ctr(Bytes in, std::uint8_t* out) {
  std::size_t done = 0;
  const auto spend_keystream = [&] {
    do {
      out[done] = in[done] ^ data_.buffer[data_.keystream_used];
      data_.keystream_used = (data_.keystream_used + 1) % block_bytes;
    } while (++done < in.size() && data_.keystream_used != 0);
  };
  if (data_.keystream_used != 0 && !in.empty()) spend_keystream();
  const std::size_t whole = (in.size() - done) / block_bytes * block_bytes;
  run(in.data() + done, out + done, whole, in.size());
  if ((done += whole) == in.size()) return;
  data_.buffer = {};
  run(data_.buffer.data(), data_.buffer.data(), block_bytes, block_bytes);
  spend_keystream();
}

std::size_t CipherState::transform(Bytes in, Output out) {
  require_room(out, in.size());
  if (data_.cipher.mode == Mode::ctr) {
    run_ctr(in, out.data());
  } else {
    require(in.size() % block_bytes == 0, "the input is not whole blocks");
    run(in.data(), out.data(), in.size(), in.size());
  }
  return in.size();
}

std::size_t CipherState::update(Bytes in, Output out) {
  if (data_.cipher.mode == Mode::ctr) return transform(in, out);
  const std::size_t held = data_.buffered;
  const std::size_t total = held + in.size();
  // The last block may be the padding, so decryption keeps it for finish().
  const bool keeps_last = data_.padding && data_.direction == Direction::decrypt && total > 0;
  const std::size_t ready = (total - (keeps_last ? 1 : 0)) / block_bytes * block_bytes;
  if (ready == 0) {
    std::copy(in.begin(), in.end(), data_.buffer.begin() + held);
    data_.buffered = total;
    return 0;
  }
  require_room(out, ready);
  Block first = data_.buffer;
  data_.buffered = total - ready;
  std::copy(in.end() - data_.buffered, in.end(), data_.buffer.begin());
  if (held == 0) {
    run(in.data(), out.data(), ready, in.size());
  } else if (configuration_.device.backend->capabilities().runs_in_caller &&
             (std::less_equal{}(in.data() + in.size(), out.data()) ||
              std::less_equal{}(out.data() + ready, in.data()))) {
    std::copy_n(in.begin(), block_bytes - held, first.begin() + held);
    run(first.data(), out.data(), block_bytes, in.size());
    run(in.data() + block_bytes - held, out.data() + block_bytes, ready - block_bytes, in.size());
  } else {
    // Joined in the output: that is safe in place, and saves a device a second launch.
    std::copy_backward(in.begin(), in.begin() + (ready - held), out.begin() + ready);
    std::copy_n(first.begin(), held, out.begin());
    run(out.data(), out.data(), ready, in.size());
  }
  common::wipe(first.data(), first.size());
  return ready;
}

std::size_t CipherState::finish(Output out) {
  if (data_.cipher.mode == Mode::ctr || (!data_.padding && data_.buffered == 0)) return 0;
  Block& block = data_.buffer;
  const bool encrypting = data_.direction == Direction::encrypt;
  if (encrypting && data_.padding) {
    std::fill(block.begin() + data_.buffered, block.end(), block_bytes - data_.buffered);
  } else {
    require(data_.buffered == block_bytes, "wrong final block length");
  }
  run(block.data(), block.data(), block_bytes, block_bytes);
  data_.buffered = 0;
  std::size_t bytes = block_bytes;
  if (!encrypting && data_.padding) {
    const std::size_t count = block.back();
    bool bad = count - 1 >= block_bytes;
    for (std::size_t i = 0; i < block_bytes; ++i)
      bad |= (i + count >= block_bytes) & (block[i] != count);
    require(!bad, "bad decrypt");
    bytes -= count;
  }
  require_room(out, bytes);
  std::copy_n(block.begin(), bytes, out.begin());
  return bytes;
}

}  // namespace aesbench::provider
