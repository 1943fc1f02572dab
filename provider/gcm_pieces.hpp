#pragma once

#include "cipher_state.hpp"
#include "common/ghash.hpp"

namespace aesbench::provider {

// A GCM message that comes in several calls, on a backend that takes only whole ones.
//
// The backend's CTR gives the keystream. Its GCM hashes each piece, as the additional data of a
// message without text. A tag is linear in its blocks, so the host need only join the pieces' sums.
class GcmPieces {
 public:
  // Every call must be given the same `gcm`, or its copy.
  GcmPieces(KeyedContexts& gcm, Bytes iv);
  GcmPieces(const GcmPieces&) = default;
  GcmPieces& operator=(const GcmPieces&) = delete;
  ~GcmPieces();

  // Takes over a message that has so far run as a whole, and had that tag.
  void resume(const Block& tag, std::uint64_t additional_bytes, std::uint64_t text_bytes);

  void add_additional_data(KeyedContexts& gcm, Bytes data);
  void add_text(KeyedContexts& gcm, Direction direction, Bytes in, std::uint8_t* out);
  Block tag() const;

 private:
  using Element = common::HashElement;

  Block encrypted(const Block& block);
  Block counter_from(Bytes iv) const;
  Element shifted(Element value, std::uint64_t blocks) const;
  Element lengths_term(std::uint64_t additional_bytes, std::uint64_t text_bytes) const;
  void hash(KeyedContexts& gcm, Bytes data, std::uint64_t bytes_before);
  void seek_keystream(std::uint64_t position);
  void apply_keystream(Bytes in, std::uint8_t* out);

  struct Secrets {
    Element hash_key;
    Block first_counter{};  // SP 800-38D's J0
    Element tag_mask;       // its encryption
    Element piece_mask;     // the same for the IV under which pieces are hashed
    Element sum;            // what the blocks so far add to the tag
  };

  CipherState ctr_;
  Secrets secrets_;
  std::uint64_t additional_bytes_ = 0;
  std::uint64_t text_bytes_ = 0;
  std::uint64_t bytes_before_wrap_ = 0;
};

}  // namespace aesbench::provider
