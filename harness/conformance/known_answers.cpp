#include <fmt/format.h>

#include "api/message_stream.hpp"
#include "conformance/conformance.hpp"
#include "conformance/monte_carlo.hpp"
#include "pass/guarded_buffer.hpp"

namespace aesbench {
namespace {

void run_vector(const Target& target, const Vector& vector) {
  const bool encrypting = vector.direction == Direction::encrypt;
  const Bytes input = encrypting ? vector.plaintext : vector.ciphertext;
  const Bytes expected = encrypting ? vector.ciphertext : vector.plaintext;
  const Bytes key = vector.key;
  const auto context = target.open(vector.cipher, vector.direction, {&key, 1}, lone_messages);
  const GuardedBuffer output(expected.size());
  output.poison(expected);
  if (vector.monte_carlo) {
    Block iv{};
    std::copy(vector.iv.begin(), vector.iv.end(), iv.begin());
    MessageStream stream(vector.cipher, vector.direction);
    stream.start(iv);
    run_monte_carlo(vector, output.data(), [&](const std::uint8_t* in, std::uint8_t* out) {
      stream.update({in, block_bytes}, out, [&](const Message& block, bool continues) {
        run_alone(*context, block, nullptr, continues);
      });
    });
  } else {
    const GuardedBuffer tag(vector.tag.size());
    std::copy(vector.tag.begin(), vector.tag.end(), tag.data());
    if (encrypting) tag.poison(vector.tag);
    const bool accepted = run_alone(*context, {vector.iv, vector.additional_data, input.data(),
                                               output.data(), input.size(), tag.view()});
    if (accepted == vector.forged) {
      throw WrongOutput(accepted ? "accepted a forged tag" : "rejected a valid tag");
    }
    tag.check("tag", vector.tag);
  }
  vector.forged ? output.check_guards("output") : output.check("output", expected);
}

}  // namespace

void check_vector(const Target& target, const Vector& vector, Tally& tally) {
  if (!target.kernel_info().supports(vector.cipher, vector.direction)) {
    ++tally.skipped;
    return;
  }
  tally.attempt([&] { run_vector(target, vector); },
                [&] {
                  return fmt::format(
                      "{}, {} {}, {}", vector.origin, to_string(vector.cipher),
                      to_string(vector.direction),
                      describe_lengths(vector.cipher, vector.ciphertext.size(), vector.iv.size(),
                                       vector.additional_data.size(), vector.tag.size()));
                });
}

}  // namespace aesbench
