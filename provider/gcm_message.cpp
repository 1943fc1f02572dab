#include "gcm_message.hpp"

#include <algorithm>

#include "common/wipe.hpp"

namespace aesbench::provider {
namespace {

// More than this is not copied, and runs in pieces.
constexpr std::size_t max_copied_bytes = 16 << 20;

}  // namespace

GcmMessage::~GcmMessage() { common::wipe(tag_so_far_.data(), tag_so_far_.size()); }

void GcmMessage::start(Bytes iv) {
  iv_.assign(iv.begin(), iv.end());
  additional_data_.clear();
  text_bytes_ = 0;
  pieces_.reset();
}

void GcmMessage::add_additional_data(KeyedContexts& gcm, Bytes data) {
  require(text_bytes_ == 0, "additional data must come before the text");
  if (pieces_ || data.size() > max_copied_bytes - additional_data_.size()) {
    pieces(gcm).add_additional_data(gcm, data);
  } else {
    additional_data_.insert(additional_data_.end(), data.begin(), data.end());
  }
}

void GcmMessage::add_text(KeyedContexts& gcm, Direction direction, Bytes in, std::uint8_t* out,
                          Bytes expected_tag) {
  if (in.empty()) return;
  require(in.size() <= max_gcm_bytes - text_bytes_, "a GCM message must be under 64 GiB");
  const bool is_first = text_bytes_ == 0 && !pieces_;
  if (!is_first || !try_as_a_whole(gcm, direction, in, out, expected_tag)) {
    pieces(gcm).add_text(gcm, direction, in, out);
  }
  text_bytes_ += in.size();
}

Block GcmMessage::tag(KeyedContexts& gcm) {
  if (pieces_) return pieces_->tag();
  if (text_bytes_ == 0) {
    gcm.process_whole({iv_, additional_data_, nullptr, nullptr, 0, tag_so_far_},
                      Direction::encrypt);
  }
  return tag_so_far_;
}

// If it returns false, the input is as it was.
bool GcmMessage::try_as_a_whole(KeyedContexts& gcm, Direction direction, Bytes in,
                                std::uint8_t* out, Bytes expected_tag) {
  const Message message{iv_, additional_data_, in.data(), out, in.size(), tag_so_far_};
  if (direction == Direction::encrypt) return gcm.process_whole(message, direction);

  // A backend gives plaintext only under the right tag, and only a whole tag lets pieces go on.
  const bool in_place = in.data() == out;
  if (expected_tag.size() != block_bytes || (in_place && in.size() > max_copied_bytes))
    return false;
  std::ranges::copy(expected_tag, tag_so_far_.begin());
  if (in_place) saved_ciphertext_.assign(in.begin(), in.end());
  if (gcm.process_whole(message, direction)) return true;
  if (in_place) std::ranges::copy(saved_ciphertext_, out);
  return false;
}

GcmPieces& GcmMessage::pieces(KeyedContexts& gcm) {
  if (pieces_) return *pieces_;
  pieces_.emplace(gcm, iv_);
  if (text_bytes_ > 0) {
    pieces_->resume(tag_so_far_, additional_data_.size(), text_bytes_);
  } else {
    pieces_->add_additional_data(gcm, additional_data_);
  }
  return *pieces_;
}

}  // namespace aesbench::provider
