#include "gcm_state.hpp"

#include <algorithm>
#include <utility>

#include "common/cpu_backend.hpp"
#include "common/gcm.hpp"
#include "common/wipe.hpp"
// Not OpenSSL's generator, which may itself be running on this provider.
#include "system/entropy.hpp"

namespace aesbench::provider {
namespace {

// RFC 5288
constexpr std::size_t salt_bytes = 4;
constexpr std::size_t nonce_bytes = 8;

void count_up(Output big_endian) {
  for (std::size_t i = big_endian.size(); i-- > 0;) {
    if (++big_endian[i] != 0) return;
  }
}

}  // namespace

void GcmState::init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv) {
  if (direction != direction_) tag_length_ = 0;
  direction_ = direction;
  if (iv) {
    set_iv_length(iv->size());
    std::ranges::copy(*iv, iv_.begin());
    phase_ = Phase::iv_given;
  }
  if (!key) return;
  contexts_.set_key(*key, direction);
  // A message cannot go on under another key.
  if (phase_ == Phase::in_message) phase_ = Phase::iv_spent;
}

std::size_t GcmState::update(Bytes in, Output out) {
  if (in.empty()) return 0;
  if (record_header_) return process_record(in, out);
  require_room(out, in.size());
  enter_message();
  // If a step fails, so does the rest of its message.
  phase_ = Phase::iv_spent;
  if (out.data() == nullptr) {
    message_.add_additional_data(contexts_, in);
  } else {
    message_.add_text(contexts_, direction_, in, out.data(), Bytes(tag_).first(tag_length_));
  }
  phase_ = Phase::in_message;
  return in.size();
}

std::size_t GcmState::finish(Output) {
  require(!record_header_, "a TLS record's header was given, but no record");
  enter_message();
  require(direction_ == Direction::encrypt || tag_length_ > 0, "no tag set");
  phase_ = Phase::iv_spent;
  Block tag = message_.tag(contexts_);
  if (direction_ == Direction::encrypt) {
    tag_ = tag;
    tag_length_ = block_bytes;
    return 0;
  }
  const bool authentic = common::tag_matches(tag.data(), Bytes(tag_).first(tag_length_));
  common::wipe(tag.data(), tag.size());
  if (!authentic) throw AuthenticationError("the tag does not match");
  return 0;
}

std::size_t GcmState::transform(Bytes in, Output out) {
  return in.data() == nullptr ? finish(out) : update(in, out);
}

void GcmState::enter_message() {
  require(phase_ != Phase::iv_spent, "each message needs a new IV");
  if (phase_ == Phase::no_iv) {
    require(direction_ == Direction::encrypt && iv_length_ >= salt_bytes + nonce_bytes,
            "no IV set");
    fill_at_random(Output(iv_).first(iv_length_));
  }
  if (phase_ != Phase::in_message) start_message();
}

void GcmState::start_message() {
  message_.start(Bytes(iv_).first(iv_length_));
  phase_ = Phase::in_message;
}

void GcmState::set_iv_length(std::size_t bytes) {
  require(bytes > 0 && bytes <= iv_.size(), "a GCM IV must have 1 to 128 bytes");
  if (bytes == iv_length_) return;
  if (phase_ != Phase::no_iv) phase_ = Phase::iv_spent;
  iv_length_ = bytes;
  counts_ivs_ = false;
}

Bytes GcmState::iv() const {
  require(phase_ != Phase::no_iv, "no IV set");
  return Bytes(iv_).first(iv_length_);
}

void GcmState::set_expected_tag(Bytes tag) {
  require(direction_ == Direction::decrypt, "a tag can be set only for decryption");
  require(!tag.empty() && tag.size() <= block_bytes, "a GCM tag must have 1 to 16 bytes");
  std::ranges::copy(tag, tag_.begin());
  tag_length_ = tag.size();
}

Bytes GcmState::made_tag(std::size_t bytes) const {
  require(direction_ == Direction::encrypt && tag_length_ > 0,
          "there is no tag until an encryption has finished");
  require(bytes > 0 && bytes <= block_bytes, "a GCM tag must have 1 to 16 bytes");
  return Bytes(tag_).first(bytes);
}

void GcmState::set_fixed_iv(Bytes start) {
  const bool is_whole = start.size() == iv_length_ && iv_length_ >= nonce_bytes;
  require(is_whole || (start.size() >= salt_bytes && start.size() + nonce_bytes <= iv_length_),
          "invalid length of the IV's fixed part");
  std::ranges::copy(start, iv_.begin());
  if (direction_ == Direction::encrypt) {
    fill_at_random(Output(iv_).first(iv_length_).subspan(start.size()));
  }
  counts_ivs_ = true;
  phase_ = Phase::iv_given;
}

void GcmState::require_counted_iv(std::size_t end_bytes) const {
  require(counts_ivs_, "the IV's fixed part must be set first");
  require(end_bytes <= iv_length_, "invalid IV length");
}

void GcmState::take_next_iv(Output its_end) {
  require_counted_iv(its_end.size());
  start_message();
  std::ranges::copy(iv().last(its_end.size()), its_end.begin());
  count_up(Output(iv_).first(iv_length_).last(nonce_bytes));
}

void GcmState::set_received_iv(Bytes its_end) {
  require_counted_iv(its_end.size());
  require(direction_ == Direction::decrypt, "the IV's varying part can be set only for decryption");
  std::ranges::copy(its_end, iv_.begin() + (iv_length_ - its_end.size()));
  start_message();
}

void GcmState::set_record_header(Bytes given) {
  decltype(record_header_)::value_type header{};
  require(given.size() == header.size(), "a TLS record's header must have 13 bytes");
  std::ranges::copy(given, header.begin());
  // It ends with the record's length, and the tag covers that of the text alone.
  const std::size_t record_bytes = header[11] << 8 | header[12];
  const std::size_t overhead = nonce_bytes + (direction_ == Direction::decrypt ? block_bytes : 0);
  require(record_bytes >= overhead, "the TLS record is too short");
  header[11] = (record_bytes - overhead) >> 8;
  header[12] = (record_bytes - overhead) & 0xff;
  record_header_ = header;
}

std::size_t GcmState::process_record(Bytes in, Output out) {
  const auto header = *std::exchange(record_header_, std::nullopt);
  require(in.data() == out.data(), "a TLS record's input and output must be the same buffer");
  require(in.size() >= nonce_bytes + block_bytes, "the TLS record is too short");
  require_room(out, in.size());
  const Output record = out.first(in.size());
  const Output nonce = record.first(nonce_bytes);
  const Output text = record.subspan(nonce_bytes, record.size() - nonce_bytes - block_bytes);

  const bool encrypting = direction_ == Direction::encrypt;
  encrypting ? take_next_iv(nonce) : set_received_iv(nonce);
  phase_ = Phase::iv_spent;
  const Message message{message_.iv(), header,      text.data(),
                        text.data(),   text.size(), record.last(block_bytes)};
  if (!contexts_.process_whole(message, direction_)) {
    throw AuthenticationError("the tag does not match");
  }
  return encrypting ? record.size() : text.size();
}

}  // namespace aesbench::provider
