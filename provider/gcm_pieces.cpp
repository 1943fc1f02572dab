#include "gcm_pieces.hpp"

#include <algorithm>

#include "common/gcm.hpp"
#include "common/wipe.hpp"

namespace aesbench::provider {
namespace {

using common::hash_element;
using common::hash_product;

// A piece's tag never leaves this class, so one IV serves for all.
constexpr std::array<std::uint8_t, usual_gcm_iv_bytes> piece_iv{};

// The data at that place in a block of zeros.
Block padded(Bytes data, std::size_t place = 0) {
  Block block{};
  std::ranges::copy(data, block.begin() + place);
  return block;
}

}  // namespace

GcmPieces::GcmPieces(KeyedContexts& gcm, Bytes iv)
    : ctr_(gcm.configuration(), {Mode::ctr, gcm.cipher().key_bits}) {
  ctr_.init(Direction::encrypt, gcm.key(), std::nullopt);
  secrets_.hash_key = common::hash_key(encrypted({}));
  secrets_.first_counter = counter_from(iv);
  secrets_.tag_mask = hash_element(encrypted(secrets_.first_counter));
  secrets_.piece_mask = hash_element(encrypted(counter_from(piece_iv)));
  seek_keystream(0);
}

GcmPieces::~GcmPieces() { common::wipe(&secrets_, sizeof secrets_); }

void GcmPieces::resume(const Block& tag, std::uint64_t additional_bytes, std::uint64_t text_bytes) {
  additional_bytes_ = additional_bytes;
  text_bytes_ = text_bytes;
  secrets_.sum = hash_element(tag);
  secrets_.sum ^= secrets_.tag_mask;
  secrets_.sum ^= lengths_term(additional_bytes, text_bytes);
  seek_keystream(text_bytes);
}

void GcmPieces::add_additional_data(KeyedContexts& gcm, Bytes data) {
  hash(gcm, data, additional_bytes_);
  additional_bytes_ += data.size();
}

void GcmPieces::add_text(KeyedContexts& gcm, Direction direction, Bytes in, std::uint8_t* out) {
  const std::uint64_t bytes_before = text_bytes_;
  if (direction == Direction::decrypt) hash(gcm, in, bytes_before);
  apply_keystream(in, out);
  if (direction == Direction::encrypt) hash(gcm, {out, in.size()}, bytes_before);
}

Block GcmPieces::tag() const {
  Element tag = secrets_.sum;
  tag ^= lengths_term(additional_bytes_, text_bytes_);
  tag ^= secrets_.tag_mask;
  return common::hash_block(tag);
}

Block GcmPieces::encrypted(const Block& block) {
  Block result{};
  ctr_.init(Direction::encrypt, std::nullopt, block);
  ctr_.transform(result, result);
  return result;
}

Block GcmPieces::counter_from(Bytes iv) const {
  if (iv.size() == usual_gcm_iv_bytes) return common::first_counter_of_usual_iv(iv);
  Element sum;
  for (std::size_t done = 0; done < iv.size(); done += block_bytes) {
    sum ^= hash_element(padded(iv.subspan(done, std::min(block_bytes, iv.size() - done))));
    sum = shifted(sum, 1);
  }
  sum = shifted(sum, 1);
  sum ^= lengths_term(0, iv.size());
  return common::hash_block(sum);
}

// The value times H to that power, by squaring.
GcmPieces::Element GcmPieces::shifted(Element value, std::uint64_t blocks) const {
  for (Element power = secrets_.hash_key; blocks > 0; blocks /= 2) {
    if (blocks % 2 == 1) value = hash_product(value, power);
    if (blocks > 1) power = hash_product(power, power);
  }
  return value;
}

GcmPieces::Element GcmPieces::lengths_term(std::uint64_t additional_bytes,
                                           std::uint64_t text_bytes) const {
  return shifted(hash_element(common::hash_lengths(additional_bytes, text_bytes)), 1);
}

void GcmPieces::hash(KeyedContexts& gcm, Bytes data, std::uint64_t bytes_before) {
  // These bytes fill up the last block, which was hashed with zeros in their place.
  if (const std::size_t place = bytes_before % block_bytes; place != 0) {
    const Bytes filling = data.first(std::min(data.size(), block_bytes - place));
    secrets_.sum ^= shifted(hash_element(padded(filling, place)), 2);
    data = data.subspan(filling.size());
  }
  if (data.empty()) return;
  Block piece_tag{};
  gcm.process_whole({piece_iv, data, nullptr, nullptr, 0, piece_tag}, Direction::encrypt);
  secrets_.sum = shifted(secrets_.sum, (data.size() + block_bytes - 1) / block_bytes);
  secrets_.sum ^= hash_element(piece_tag);
  secrets_.sum ^= secrets_.piece_mask;
  secrets_.sum ^= lengths_term(data.size(), 0);
  common::wipe(piece_tag.data(), piece_tag.size());
}

// GCM counts in only 32 bits, and CTR in 128.
void GcmPieces::seek_keystream(std::uint64_t position) {
  Block counter = add_to_counter(secrets_.first_counter, 1 + position / block_bytes);
  std::copy_n(secrets_.first_counter.begin(), usual_gcm_iv_bytes, counter.begin());
  ctr_.init(Direction::encrypt, std::nullopt, counter);
  Chain chain(Mode::ctr, Direction::encrypt);
  chain.start(counter);

  Block spent{};
  const std::size_t place = position % block_bytes;
  ctr_.transform(Bytes(spent).first(place), spent);
  common::wipe(spent.data(), spent.size());
  bytes_before_wrap_ = chain.bytes_before_carry() - place;
}

void GcmPieces::apply_keystream(Bytes in, std::uint8_t* out) {
  while (!in.empty()) {
    if (bytes_before_wrap_ == 0) seek_keystream(text_bytes_);
    const std::size_t bytes = std::min<std::uint64_t>(in.size(), bytes_before_wrap_);
    ctr_.transform(in.first(bytes), {out, bytes});
    in = in.subspan(bytes);
    out += bytes;
    text_bytes_ += bytes;
    bytes_before_wrap_ -= bytes;
  }
}

}  // namespace aesbench::provider
