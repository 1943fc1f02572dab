#include "pass/pass.hpp"

#include <fmt/format.h>

#include <cstring>
#include <random>

namespace aesbench {
namespace {

constexpr std::size_t packet_alignment = 64;
// Random bytes lie between messages, and between tags, so that a stray write shows.
constexpr std::size_t least_gap_bytes = 16;
constexpr std::size_t tag_stride = block_bytes + least_gap_bytes;

// Each kind of random bytes has its own seed.
enum SeedOffset { key_seed, iv_seed, additional_data_seed, text_seed, seeds_in_a_pass };

std::uint64_t seed_of(std::uint64_t seed, SeedOffset offset) {
  return std::uint64_t{seeds_in_a_pass} * seed + offset;
}

// Where a tag is a hash of the packet, the additional data and IV lie just before the ciphertext,
// as they do on the wire. Libraries and engines that do both jobs in one call need that.
std::size_t header_bytes_in_line(const PassShape& shape) {
  const std::size_t bytes = shape.aad_bytes + shape.iv_bytes();
  const bool is_packet = shape.cipher.info().hashes_packet && shape.sector_step == 0;
  return is_packet && bytes <= packet_alignment ? bytes : 0;
}

std::vector<std::size_t> lay_out(const PassShape& shape) {
  std::vector<std::size_t> offsets;
  offsets.reserve(shape.messages.size() + 1);
  std::size_t end = 0;
  std::size_t next_burst = 0;
  for (const MessageShape& message : shape.messages) {
    const bool begins_a_burst = offsets.size() == shape.start_of_burst(next_burst);
    if (begins_a_burst) ++next_burst;
    if (begins_a_burst || shape.sector_step == 0) {
      end += header_bytes_in_line(shape) + (offsets.empty() ? 0 : least_gap_bytes);
      end = (end + packet_alignment - 1) / packet_alignment * packet_alignment;
    }
    offsets.push_back(end);
    end += message.bytes;
  }
  offsets.push_back(end);
  return offsets;
}

void shorten_headers(const ModeInfo& mode, Message& message, std::mt19937_64& random) {
  const std::size_t any_iv_bytes =
      mode.iv.least + random() % (message.iv.size() - mode.iv.least + 1);
  const std::size_t iv_bytes = random() % 2 == 0 ? mode.usual_iv_bytes : any_iv_bytes;
  message.iv = message.iv.first(std::min(iv_bytes, message.iv.size()));
  const Bytes extra = message.additional_data;
  message.additional_data = extra.first(random() % (extra.size() + 1));
  constexpr std::array<std::size_t, 5> common_tag_bytes = {16, 16, 12, 8, 4};
  const std::size_t tag_bytes = common_tag_bytes[random() % common_tag_bytes.size()];
  if (mode.tag.includes(tag_bytes)) message.tag = message.tag.first(tag_bytes);
}

std::size_t digest(Bytes bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void write_complement(const std::uint8_t* from, std::size_t bytes, std::uint8_t* to) {
  std::transform(from, from + bytes, to, [](std::uint8_t byte) { return ~byte; });
}

}  // namespace

void fill_random(std::span<std::uint8_t> bytes, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[at], &word, 8);
  }
  for (std::uint64_t word = random(); at < bytes.size(); word >>= 8) {
    bytes[at++] = static_cast<std::uint8_t>(word);
  }
}

SeededKeys::SeededKeys(Cipher cipher, std::uint64_t seed, std::size_t count)
    : key_bytes_(cipher.key_bytes()),
      bytes_(std::make_shared<std::vector<std::uint8_t>>(count * key_bytes_)) {
  fill_random(*bytes_, seed_of(seed, key_seed));
}

std::vector<Bytes> SeededKeys::all() const {
  std::vector<Bytes> keys(count());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = (*this)[i];
  return keys;
}

Pass::Pass(PassShape shape, Reference reference, const Allocate& allocate)
    : Pass(std::move(shape), std::nullopt, reference, allocate) {}

Pass::Pass(PassShape shape, std::optional<SeededKeys> keys, Reference reference,
           const Allocate& allocate)
    : shape_(std::move(shape)),
      keys_(keys ? std::move(*keys) : SeededKeys(shape_.cipher, shape_.seed, shape_.keys)),
      offsets_(lay_out(shape_)),
      input_(offsets_.back(), allocate, shape_.input_offset),
      expected_(offsets_.back()),
      output_(offsets_.back(), allocate, shape_.output_offset),
      ivs_(shape_.messages.size() * iv_bytes()),
      additional_data_(shape_.messages.size() * aad_bytes()),
      tags_(has_tags() ? shape_.messages.size() * tag_stride : 0),
      expected_tags_(tags_.view().size()),
      authentic_(shape_.messages.size()) {
  make_ivs();
  fill_random(additional_data_.view(), seed_of(shape_.seed, additional_data_seed));
  describe_messages();
  run_reference(reference);
  if (header_bytes_in_line(shape_) > 0) move_headers_in_line();
  if (shape_.forged) forge(*shape_.forged);
  input_digest_ = input_digest();
}

void Pass::make_ivs() {
  fill_random(ivs_.view(), seed_of(shape_.seed, iv_seed));
  for (std::size_t i = 0; i < shape_.messages.size(); ++i) {
    const std::span iv = ivs_.view().subspan(i * iv_bytes(), iv_bytes());
    if (shape_.iv) {
      std::copy_n(shape_.iv->begin(), std::min(iv.size(), block_bytes), iv.begin());
    } else if (shape_.sector_step > 0) {
      std::uint64_t number = i * shape_.sector_step;
      for (std::uint8_t& byte : iv) {
        byte = static_cast<std::uint8_t>(number);
        number >>= 8;
      }
    } else if (shape_.short_tweaks) {
      std::ranges::fill(iv.subspan(sizeof(std::uint64_t)), 0);
    }
  }
}

void Pass::describe_messages() {
  const std::uint8_t* in = shape_.in_place ? output_.data() : input_.data();
  std::mt19937_64 random(shape_.seed);
  messages_.reserve(shape_.messages.size());
  for (std::size_t i = 0; i < shape_.messages.size(); ++i) {
    Message message{
        .iv = ivs_.view().subspan(i * iv_bytes(), iv_bytes()),
        .additional_data = additional_data_.view().subspan(i * aad_bytes(), aad_bytes()),
        .in = in + offsets_[i],
        .out = output_.data() + offsets_[i],
        .bytes = shape_.messages[i].bytes,
        .tag = {}};
    if (has_tags()) message.tag = tags_.view().subspan(i * tag_stride, shape_.tag_bytes);
    if (has_tags() && shape_.ragged_headers) shorten_headers(shape_.cipher.info(), message, random);
    messages_.push_back({message, shape_.messages[i].key});
  }
}

void Pass::run_reference(Reference reference) {
  const bool encrypting = shape_.direction == Direction::encrypt;
  const GuardedBuffer& plaintext = encrypting ? input_ : expected_;
  const GuardedBuffer& ciphertext = encrypting ? expected_ : input_;
  fill_random(plaintext.view(), seed_of(shape_.seed, text_seed));
  // What the reference does not overwrite is the gaps.
  if (messages_.size() > 1 || offsets_[0] > 0) fill_random(ciphertext.view(), ~shape_.seed);
  fill_random(expected_tags_, ~shape_.seed);

  for (std::size_t i = 0; i < messages_.size(); ++i) {
    Message message = messages_[i].message;
    message.in = plaintext.data() + offsets_[i];
    message.out = ciphertext.data() + offsets_[i];
    if (has_tags())
      message.tag = std::span(expected_tags_).subspan(i * tag_stride, message.tag.size());
    reference(shape_.cipher, keys_[messages_[i].key], message);
  }
}

void Pass::move_headers_in_line() {
  std::copy_n(expected_.data(), offsets_[0], output_.data());
  const bool reads_input = shape_.direction == Direction::decrypt && !shape_.in_place;
  const std::uint8_t* const packets = reads_input ? input_.data() : output_.data();
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    Message& message = messages_[i].message;
    const std::size_t iv_at = offsets_[i] - message.iv.size();
    const std::size_t extra_at = iv_at - message.additional_data.size();
    for (const GuardedBuffer* buffer : {&input_, &expected_, &output_}) {
      std::ranges::copy(message.additional_data, buffer->data() + extra_at);
      std::ranges::copy(message.iv, buffer->data() + iv_at);
    }
    message.additional_data = {packets + extra_at, message.additional_data.size()};
    message.iv = {packets + iv_at, message.iv.size()};
  }
}

void Pass::forge(std::size_t index) {
  expected_tags_[index * tag_stride + shape_.seed % messages_[index].message.tag.size()] ^= 1;
  std::fill_n(expected_.data() + offsets_[index], shape_.messages[index].bytes, 0);
}

void Pass::prepare() {
  std::copy(expected_tags_.begin(), expected_tags_.end(), tags_.data());
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    const Message& message = messages_[i].message;
    const std::uint8_t* expected = expected_.data() + offsets_[i];
    if (shape_.in_place) {
      restore(message);
    } else {
      write_complement(expected, message.bytes, message.out);
    }
    const std::size_t gap_bytes = offsets_[i + 1] - offsets_[i] - message.bytes;
    std::copy_n(expected + message.bytes, gap_bytes, message.out + message.bytes);
    if (!checks_tags())
      write_complement(message.tag.data(), message.tag.size(), message.tag.data());
    authentic_[i] = checks_tags() ? i == shape_.forged : 1;
  }
}

std::string Pass::place_of(std::size_t index) const {
  if (messages_.size() == 1) return "";
  const Message& message = messages_[index].message;
  if (!has_tags()) return fmt::format(", in message {}", index);
  return fmt::format(
      ", in message {} ({} B, with {} B of IV, {} B of additional data and {} B of tag)", index,
      message.bytes, message.iv.size(), message.additional_data.size(), message.tag.size());
}

void Pass::check_output(std::size_t first, std::size_t end) const {
  const std::size_t from = offsets_[first];
  const Bytes expected = expected_.view().subspan(from, offsets_[end] - from);
  if (std::memcmp(output_.data() + from, expected.data(), expected.size()) == 0) return;
  const auto [right, found] =
      std::mismatch(expected.begin(), expected.end(), output_.data() + from);
  const std::size_t offset = found - output_.data();
  const std::size_t index =
      std::upper_bound(offsets_.begin(), offsets_.end(), offset) - offsets_.begin() - 1;
  const std::size_t at = offset - offsets_[index];
  const std::size_t bytes = shape_.messages[index].bytes;
  if (at >= bytes) {
    throw WrongOutput(fmt::format("wrote between messages {} and {}", index, index + 1));
  }
  if (index == shape_.forged) {
    throw WrongOutput("did not zero the output under a forged tag" + place_of(index));
  }
  throw WrongOutput(fmt::format("wrong output at byte {} of {}: {:02x}, expected {:02x}{}", at,
                                bytes, *found, *right, place_of(index)));
}

void Pass::check_tags(std::size_t first, std::size_t end) const {
  const auto stop = expected_tags_.begin() + end * tag_stride;
  const auto differing = std::mismatch(expected_tags_.begin() + first * tag_stride, stop,
                                       tags_.data() + first * tag_stride)
                             .first;
  if (differing == stop) return;
  const std::size_t offset = differing - expected_tags_.begin();
  const std::size_t index = offset / tag_stride;
  const bool inside = offset % tag_stride < messages_[index].message.tag.size();
  throw WrongOutput((inside ? "wrong tag" : "wrote beside a tag") + place_of(index));
}

void Pass::check_messages(std::size_t first, std::size_t end) const {
  for (std::size_t i = first; i < end; ++i) {
    const bool forged = i == shape_.forged;
    if ((authentic_[i] != 0) != forged) continue;
    throw WrongOutput((forged ? "accepted a forged tag" : "rejected a valid tag") + place_of(i));
  }
  check_output(first, end);
  if (has_tags()) check_tags(first, end);
}

void Pass::check() const {
  output_.check_guards("output");
  tags_.check_guards("tag");
  check_messages(0, messages_.size());
}

std::size_t Pass::input_digest() const {
  const Bytes before_first_output = output_.view().first(offsets_[0]);
  return digest(input_.view()) ^ 3 * digest(ivs_.view()) ^ 5 * digest(additional_data_.view()) ^
         7 * digest(before_first_output);
}

void Pass::check_input() const {
  input_.check_guards("input");
  ivs_.check_guards("IV");
  additional_data_.check_guards("additional data");
  if (input_digest() != input_digest_) throw WrongOutput("wrote to the input");
}

}  // namespace aesbench
