#pragma once

#include <optional>
#include <vector>

#include "gcm_pieces.hpp"

namespace aesbench::provider {

// One GCM message, in as many calls as its caller likes. Nearly all callers give the text at once,
// so the first text runs as a whole message, and GcmPieces goes on from there if more follows.
class GcmMessage {
 public:
  GcmMessage() = default;
  GcmMessage(const GcmMessage&) = default;
  GcmMessage& operator=(const GcmMessage&) = delete;
  ~GcmMessage();

  void start(Bytes iv);
  Bytes iv() const { return iv_; }

  void add_additional_data(KeyedContexts& gcm, Bytes data);
  // To decrypt at full speed, `expected_tag` must be known already.
  void add_text(KeyedContexts& gcm, Direction direction, Bytes in, std::uint8_t* out,
                Bytes expected_tag);
  Block tag(KeyedContexts& gcm);

 private:
  bool try_as_a_whole(KeyedContexts& gcm, Direction direction, Bytes in, std::uint8_t* out,
                      Bytes expected_tag);
  GcmPieces& pieces(KeyedContexts& gcm);

  std::vector<std::uint8_t> iv_;
  std::vector<std::uint8_t> additional_data_;  // until `pieces_` takes over
  std::vector<std::uint8_t> saved_ciphertext_;
  std::uint64_t text_bytes_ = 0;
  Block tag_so_far_{};  // after text has run as a whole
  std::optional<GcmPieces> pieces_;
};

}  // namespace aesbench::provider
