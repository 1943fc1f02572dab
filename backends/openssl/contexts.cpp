#include "openssl/contexts.hpp"

#include <fmt/format.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include <algorithm>
#include <climits>

#include "common/cbc_hmac.hpp"
#include "common/wipe.hpp"

namespace aesbench::openssl {
namespace {

// It calls OpenSSL in the fastest way that we have found. That is by parameters:
// EVP_CIPHER_CTX_ctrl only builds them, and EVP_CIPHER_CTX_set_padding is done over again at each
// new IV.
class EvpContext : public Context {
 public:
  EvpContext(const Libcrypto& library, Algorithm algorithm, const Request& request, Bytes key)
      : library_(library),
        context_(library.new_context(), library.free_context),
        encrypting_(request.direction == Direction::encrypt),
        has_iv_(request.cipher.iv_bytes() > 0),
        has_tag_(request.cipher.authenticates()),
        cipher_(request.cipher),
        update_(encrypting_ ? library.encrypt_update : library.decrypt_update),
        algorithm_(std::move(algorithm)) {
    if (!algorithm_ || !context_) fail("EVP_CIPHER_fetch");
    set_key(algorithm_.get(), key);
    if (request.cipher.whole_blocks()) set_number(OSSL_CIPHER_PARAM_PADDING, 0);
  }

  void start(const Block& iv) final {
    if (has_iv_) set_iv(iv.data());
  }
  void rekey(Bytes key) override { set_key(nullptr, key); }

  void process(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) final {
    bytes <= max_call_bytes ? update(in, out, bytes) : update_in_pieces(in, out, bytes);
  }

  // The same loop as that of `openssl speed`, so that the two agree at 16 bytes too.
  void process_repeatedly(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes,
                          std::uint64_t times) override {
    for (; times > 0; --times) process(in, out, bytes);
  }

  bool process_whole(const Message& message) override {
    if (has_tag_ && message.iv.size() != iv_bytes_) set_iv_length(message.iv.size());
    set_iv(message.iv.data());
    // Ahead of the text, as TLS gives it, so that a provider can take the message in one request.
    if (has_tag_ && !encrypting_) set_tag(message.tag.data(), message.tag.size());
    if (const Bytes extra = message.additional_data; !extra.empty()) {
      process(extra.data(), nullptr, extra.size());
    }
    if (message.bytes > 0) process(message.in, message.out, message.bytes);
    return !has_tag_ || finish_with_tag(message.tag);
  }

 protected:
  static constexpr std::size_t max_call_bytes = 1 << 30;  // EVP counts in int
  static constexpr std::size_t max_iv_bytes = 128;

  [[noreturn]] void fail(const char* call) const {
    throw DeviceError(fmt::format("OpenSSL's {} failed{}", call, library_.cause_of_error()));
  }

  void set_iv(const std::uint8_t* iv) {
    if (library_.init(context_.get(), nullptr, nullptr, iv, encrypting_ ? 1 : 0, nullptr) != 1) {
      fail("EVP_CipherInit_ex2");
    }
  }

  void set_key(const EVP_CIPHER* cipher, Bytes key) {
    if (library_.init(context_.get(), cipher, key.data(), nullptr, encrypting_ ? 1 : 0, nullptr) ==
        1)
      return;
    if (has_equal_parts(cipher_, key)) {
      throw Unsupported("OpenSSL refuses an XTS key whose halves are equal");
    }
    fail("EVP_CipherInit_ex2");
  }

  void update(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
    if (!try_update(in, out, bytes)) fail("EVP_CipherUpdate");
  }

  bool try_update(const std::uint8_t* in, std::uint8_t* out, std::size_t bytes) {
    return update_(context_.get(), out, &written_, in, static_cast<int>(bytes)) == 1;
  }

  [[gnu::noinline]] void update_in_pieces(const std::uint8_t* in, std::uint8_t* out,
                                          std::size_t bytes) {
    for (std::size_t done = 0; done < bytes; done += max_call_bytes) {
      update(in + done, out != nullptr ? out + done : nullptr,
             std::min(max_call_bytes, bytes - done));
    }
  }

  void set_iv_length(std::size_t bytes) {
    if (bytes > max_iv_bytes) throw Unsupported("OpenSSL refuses an IV of more than 128 bytes");
    set_number(OSSL_CIPHER_PARAM_AEAD_IVLEN, bytes);
    iv_bytes_ = bytes;
  }

  bool finish_with_tag(std::span<std::uint8_t> tag) {
    Block none;
    if (!encrypting_) return library_.decrypt_final(context_.get(), none.data(), &written_) == 1;
    if (library_.encrypt_final(context_.get(), none.data(), &written_) != 1)
      fail("EVP_EncryptFinal_ex");
    get_tag(tag);
    return true;
  }

  // Without `tag`, it sets only the length.
  void set_tag(std::uint8_t* tag, std::size_t bytes) {
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, bytes), OSSL_PARAM_END};
    set(parameters);
  }

  void get_tag(std::span<std::uint8_t> tag) {
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag.data(), tag.size()),
        OSSL_PARAM_END};
    if (library_.get_parameters(context_.get(), parameters) != 1) fail("EVP_CIPHER_CTX_get_params");
  }

  void set_number(const char* name, std::size_t value) {
    const OSSL_PARAM parameters[] = {OSSL_PARAM_size_t(name, &value), OSSL_PARAM_END};
    set(parameters);
  }

  void set(const OSSL_PARAM* parameters) {
    if (library_.set_parameters(context_.get(), parameters) != 1) fail("EVP_CIPHER_CTX_set_params");
  }

  const Libcrypto& library_;
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_;
  bool encrypting_;
  bool has_iv_;
  bool has_tag_;
  Cipher cipher_;
  decltype(&EVP_EncryptUpdate) update_;
  std::size_t iv_bytes_ = 12;
  int written_ = 0;
  Algorithm algorithm_;
};

// For the modes in which OpenSSL wants the key again between messages.
class KeyKeepingContext : public EvpContext {
 public:
  KeyKeepingContext(const Libcrypto& library, const Algorithm& algorithm, const Request& request,
                    Bytes key)
      : EvpContext(library, algorithm, request, key), key_(key.begin(), key.end()) {}
  ~KeyKeepingContext() override { common::wipe(key_.data(), key_.size()); }

  void rekey(Bytes key) final {
    std::ranges::copy(key, key_.begin());
    set_key(nullptr, key);
  }

 protected:
  std::vector<std::uint8_t> key_;
};

// OpenSSL builds the lengths of CCM's IV and tag into its key, and takes each part in one call.
class CcmContext final : public KeyKeepingContext {
 public:
  CcmContext(const Libcrypto& library, const Algorithm& algorithm, const Request& request,
             Bytes key)
      : KeyKeepingContext(library, algorithm, request, key) {
    set_lengths(request.cipher.iv_bytes(), block_bytes);
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (std::max(bytes, extra.size()) > INT_MAX) {
      throw Unsupported("in OpenSSL, a CCM message must be under 2 GiB");
    }
    if (iv.size() != iv_bytes_ || tag.size() != tag_bytes_) set_lengths(iv.size(), tag.size());
    set_iv(iv.data());
    if (!encrypting_) set_tag(tag.data(), tag.size());
    // The text's length must precede additional data, and a wrong tag leaves the old one in force.
    if (!extra.empty() || last_was_forged_) update(nullptr, nullptr, bytes);
    if (!extra.empty()) update(extra.data(), nullptr, extra.size());
    Block none{};  // a null pointer would mean another step
    const bool authentic =
        bytes > 0 ? try_update(in, out, bytes) : try_update(none.data(), none.data(), 0);
    last_was_forged_ = !authentic;
    if (!encrypting_) return authentic;
    if (!authentic) fail("EVP_EncryptUpdate");
    get_tag(tag);
    return true;
  }

 private:
  void set_lengths(std::size_t iv_bytes, std::size_t tag_bytes) {
    set_iv_length(iv_bytes);
    set_tag(nullptr, tag_bytes);
    tag_bytes_ = tag_bytes;
    set_key(nullptr, key_);
  }

  std::size_t tag_bytes_ = 0;
  bool last_was_forged_ = false;
};

// OpenSSL needs GCM-SIV's tag before it decrypts, and takes the text in one call.
class GcmSivContext final : public KeyKeepingContext {
 public:
  using KeyKeepingContext::KeyKeepingContext;

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (bytes > INT_MAX) throw Unsupported("in OpenSSL, a GCM-SIV message must be under 2 GiB");
    if (bytes == 0 && !library_.gcm_siv_takes_empty_pieces) {
      throw Unsupported(
          fmt::format("OpenSSL {} refuses an empty GCM-SIV message", library_.version));
    }
    if (std::exchange(holds_additional_data_, !extra.empty())) drop_additional_data();
    set_iv(iv.data());
    if (!encrypting_) set_tag(tag.data(), tag.size());
    if (!extra.empty()) process(extra.data(), nullptr, extra.size());
    Block none{};  // a null pointer would mean another step
    bytes > 0 ? update(in, out, bytes) : update(none.data(), none.data(), 0);
    if (!encrypting_) return library_.decrypt_final(context_.get(), none.data(), &written_) == 1;
    get_tag(tag);
    return true;
  }

 private:
  // The last message's stays in force until an empty piece, or until the cipher is set up anew.
  void drop_additional_data() {
    const Block none{};
    library_.gcm_siv_takes_empty_pieces ? update(none.data(), nullptr, 0)
                                        : set_key(algorithm_.get(), key_);
  }

  bool holds_additional_data_ = false;
};

// These older calls keep their state in a plain struct. EVP's allocate one for each message.
struct Sha256 {
  using State = SHA256_CTX;

  void begin(State& state) const { library->begin_sha256(&state); }
  void add(State& state, Bytes part) const {
    library->add_to_sha256(&state, part.data(), part.size());
  }
  void finish(State& state, common::Sha256Digest& digest) const {
    library->finish_sha256(digest.data(), &state);
  }

  const Libcrypto* library;
};

// From its two parts, since OpenSSL's cipher of this name has TLS's order.
std::unique_ptr<Context> open_cbc_hmac(const Libcrypto& library, const Request& request,
                                       Bytes key) {
  const Request part = common::cbc_part_of(request);
  auto cbc = std::make_unique<EvpContext>(library, library.own_algorithm(to_string(part.cipher)),
                                          part, key.first(request.cipher.key_bits / 8));
  auto context = std::make_unique<common::CbcHmac<common::Hmac<Sha256>>>(request, std::move(cbc),
                                                                         Sha256{&library});
  context->rekey(key);
  return context;
}

}  // namespace

std::unique_ptr<Context> open_context(const Libcrypto& library, const Request& request, Bytes key) {
  if (request.cipher.mode == Mode::cbc_hmac_sha256) return open_cbc_hmac(library, request, key);
  return open_context(library, library.own_algorithm(to_string(request.cipher)), request, key);
}

std::unique_ptr<Context> open_context(const Libcrypto& library, const Algorithm& algorithm,
                                      const Request& request, Bytes key) {
  switch (request.cipher.mode) {
    case Mode::ccm:
      return std::make_unique<CcmContext>(library, algorithm, request, key);
    case Mode::gcm_siv:
      return std::make_unique<GcmSivContext>(library, algorithm, request, key);
    default:
      return std::make_unique<EvpContext>(library, algorithm, request, key);
  }
}

}  // namespace aesbench::openssl
