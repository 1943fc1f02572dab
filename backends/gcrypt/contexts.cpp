#include "gcrypt/contexts.hpp"

#include <algorithm>

#include "common/cbc_hmac.hpp"
#include "common/gcm.hpp"

namespace aesbench::gcrypt {
namespace {

// libgcrypt miscounts a GCM length of 2^32 or more that comes in one call, and gives a wrong tag.
constexpr std::size_t max_call_bytes = 1 << 30;

// By number, since a header before 1.10 lacks the names, and gcrypt.library may name a later build.
constexpr int gcm_siv_mode = 16;
constexpr int set_decryption_tag = 80;

int library_algorithm(Cipher cipher) {
  if (cipher.mode == Mode::chacha20_poly1305) return GCRY_CIPHER_CHACHA20;
  constexpr std::array algorithms = {GCRY_CIPHER_AES128, GCRY_CIPHER_AES192, GCRY_CIPHER_AES256};
  return algorithms.at(cipher.key_bits / 64 - 2);
}

int library_mode(Mode mode) {
  constexpr std::pair<Mode, int> modes[] = {
      {Mode::ecb, GCRY_CIPHER_MODE_ECB}, {Mode::cbc, GCRY_CIPHER_MODE_CBC},
      {Mode::ctr, GCRY_CIPHER_MODE_CTR}, {Mode::cfb, GCRY_CIPHER_MODE_CFB},
      {Mode::ofb, GCRY_CIPHER_MODE_OFB}, {Mode::xts, GCRY_CIPHER_MODE_XTS},
      {Mode::gcm, GCRY_CIPHER_MODE_GCM}, {Mode::ccm, GCRY_CIPHER_MODE_CCM},
      {Mode::gcm_siv, gcm_siv_mode},     {Mode::chacha20_poly1305, GCRY_CIPHER_MODE_POLY1305}};
  for (const auto& [ours, theirs] : modes) {
    if (ours == mode) return theirs;
  }
  refuse_mode(mode);
}

class GcryptContext : public Context {
 public:
  GcryptContext(const Library& library, const Request& request)
      : library_(library),
        mode_(request.cipher.mode),
        has_tag_(request.cipher.authenticates()),
        encrypting_(request.direction == Direction::encrypt) {
    require(library_.open(&handle_, library_algorithm(request.cipher), library_mode(mode_), 0));
  }
  ~GcryptContext() override { library_.close(handle_); }

  void rekey(Bytes key) final {
    const gcry_error_t error = library_.set_key(handle_, key.data(), key.size());
    if (gcry_err_code(error) == GPG_ERR_WEAK_KEY) {
      throw Unsupported("in FIPS mode, libgcrypt refuses an XTS key whose halves are equal");
    }
    require(error);
  }

  void start(const Block& iv) final {
    if (mode_ == Mode::ecb) return;
    require((mode_ == Mode::ctr ? library_.set_counter : library_.set_iv)(handle_, iv.data(),
                                                                          iv.size()));
  }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) final {
    require(encrypting_ ? library_.encrypt(handle_, out, bytes, in, bytes)
                        : library_.decrypt(handle_, out, bytes, in, bytes));
  }

  bool process_whole(const Message& message) override {
    if (message.iv.size() > max_call_bytes) {
      throw Unsupported("libgcrypt does not accept an IV of this length");
    }
    set_iv(message.iv);
    // The whole tag, since the library cuts GCM's only to the lengths of SP 800-38D.
    if (has_tag_) return finish_with_tag(message, block_bytes);
    process(message.in, message.out, message.bytes);
    return true;
  }

 protected:
  void require(gcry_error_t error) const { library_.require(error); }
  void set_iv(Bytes iv) { require(library_.set_iv(handle_, iv.data(), iv.size())); }

  void control(int command, void* data, std::size_t bytes) {
    require(library_.control_cipher(handle_, command, data, bytes));
  }

  bool finish_with_tag(const Message& message, std::size_t computed_tag_bytes) {
    const Bytes extra = message.additional_data;
    for (std::size_t done = 0; done < extra.size(); done += max_call_bytes) {
      require(library_.authenticate(handle_, &extra[done],
                                    std::min(max_call_bytes, extra.size() - done)));
    }
    for (std::size_t done = 0; done < message.bytes; done += max_call_bytes) {
      process(message.in + done, message.out + done,
              std::min(max_call_bytes, message.bytes - done));
    }
    Block tag;
    require(library_.get_tag(handle_, tag.data(), computed_tag_bytes));
    if (!encrypting_) return common::tag_matches(tag.data(), message.tag);
    std::copy_n(tag.begin(), message.tag.size(), message.tag.begin());
    return true;
  }

  const Library& library_;
  Mode mode_;
  bool has_tag_;
  bool encrypting_;
  gcry_cipher_hd_t handle_ = nullptr;
};

class CcmContext final : public GcryptContext {
 public:
  using GcryptContext::GcryptContext;

  bool process_whole(const Message& message) override {
    set_iv(message.iv);
    std::uint64_t lengths[] = {message.bytes, message.additional_data.size(), message.tag.size()};
    control(GCRYCTL_SET_CCM_LENGTHS, lengths, sizeof lengths);
    return finish_with_tag(message, message.tag.size());
  }
};

// It takes the text in one call, and the tag before it decrypts.
class GcmSivContext final : public GcryptContext {
 public:
  using GcryptContext::GcryptContext;

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (std::max(bytes, extra.size()) >= UINT32_MAX) {  // see max_call_bytes
      throw Unsupported("in the gcrypt backend, a GCM-SIV message must be under 4 GiB");
    }
    // A nonce replaces the handle's key by the message's own, and this brings it back.
    control(GCRYCTL_RESET, nullptr, 0);
    set_iv(iv);
    if (!extra.empty()) require(library_.authenticate(handle_, extra.data(), extra.size()));
    if (encrypting_) {
      process(in, out, bytes);
      require(library_.get_tag(handle_, tag.data(), tag.size()));
      return true;
    }
    control(set_decryption_tag, tag.data(), tag.size());
    const gcry_error_t error = library_.decrypt(handle_, out, bytes, in, bytes);
    if (gcry_err_code(error) == GPG_ERR_CHECKSUM) return false;
    require(error);
    return true;
  }
};

// The library hashes the key once, and a reset goes back to that state.
class LibraryHmac {
 public:
  explicit LibraryHmac(const Library& library) : library_(library) {
    library_.require(library_.open_hash(&handle_, GCRY_MD_SHA256, GCRY_MD_FLAG_HMAC));
  }
  LibraryHmac(const LibraryHmac&) = delete;
  LibraryHmac& operator=(const LibraryHmac&) = delete;
  ~LibraryHmac() { library_.close_hash(handle_); }

  void set_key(Bytes key) {
    library_.require(library_.set_hash_key(handle_, key.data(), key.size()));
  }

  common::Sha256Digest digest_of(std::span<const Bytes> parts) {
    library_.reset_hash(handle_);
    for (const Bytes part : parts) library_.add_to_hash(handle_, part.data(), part.size());
    common::Sha256Digest digest;
    std::copy_n(library_.read_hash(handle_, GCRY_MD_SHA256), digest.size(), digest.begin());
    return digest;
  }

 private:
  const Library& library_;
  gcry_md_hd_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Context> make_context(const Library& library, const Request& request) {
  switch (request.cipher.mode) {
    case Mode::ccm:
      return std::make_unique<CcmContext>(library, request);
    case Mode::gcm_siv:
      return std::make_unique<GcmSivContext>(library, request);
    case Mode::cbc_hmac_sha256:
      return std::make_unique<common::CbcHmac<LibraryHmac>>(
          request, std::make_unique<GcryptContext>(library, common::cbc_part_of(request)), library);
    default:
      return std::make_unique<GcryptContext>(library, request);
  }
}

}  // namespace aesbench::gcrypt
