#include <fmt/format.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include <algorithm>
#include <climits>

#include "common/cpu_backend.hpp"
#include "common/loaded_library.hpp"
#include "common/wipe.hpp"
#include "openssl/libcrypto.hpp"

namespace aesbench::openssl {
namespace {

const Libcrypto& library_for(const std::string& kernel, const Settings& settings) {
  const std::string mask = kernel == "no-aes"              ? mask_without_aes()
                           : settings.text("isa") == "128" ? mask_without_wide_aes()
                                                           : "";
  return common::load_once<Libcrypto>(settings.text("library"), mask);
}

[[noreturn]] void fail(const char* call) {
  throw DeviceError(fmt::format("OpenSSL's {} failed", call));
}

// It calls OpenSSL in the fastest way that we have found. That is by parameters:
// EVP_CIPHER_CTX_ctrl only builds them, and EVP_CIPHER_CTX_set_padding is done over again at each
// new IV.
class EvpContext : public Context {
 public:
  EvpContext(const Libcrypto& library, const Request& request, Bytes key)
      : library_(library),
        context_(library.new_context(), library.free_context),
        encrypting_(request.direction == Direction::encrypt),
        has_iv_(request.cipher.iv_bytes() > 0),
        has_tag_(request.cipher.authenticates()),
        key_has_halves_(request.cipher.info().key_parts == 2),
        update_(encrypting_ ? library.encrypt_update : library.decrypt_update) {
    const std::unique_ptr<EVP_CIPHER, decltype(library.free_cipher)> cipher(
        library.fetch(library.library_context, to_string(request.cipher).c_str(), nullptr),
        library.free_cipher);
    if (!cipher || !context_) fail("EVP_CIPHER_fetch");
    set_key(cipher.get(), key);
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
    if (const Bytes extra = message.additional_data; !extra.empty()) {
      process(extra.data(), nullptr, extra.size());
    }
    if (message.bytes > 0) process(message.in, message.out, message.bytes);
    return !has_tag_ || finish_with_tag(message.tag);
  }

 protected:
  static constexpr std::size_t max_call_bytes = 1 << 30;  // EVP counts in int
  static constexpr std::size_t max_iv_bytes = 128;

  void set_iv(const std::uint8_t* iv) {
    if (library_.init(context_.get(), nullptr, nullptr, iv, encrypting_ ? 1 : 0, nullptr) != 1) {
      fail("EVP_CipherInit_ex2");
    }
  }

  void set_key(const EVP_CIPHER* cipher, Bytes key) {
    if (library_.init(context_.get(), cipher, key.data(), nullptr, encrypting_ ? 1 : 0, nullptr) ==
        1)
      return;
    if (key_has_halves_ &&
        std::ranges::equal(key.first(key.size() / 2), key.last(key.size() / 2))) {
      throw Unsupported("OpenSSL takes no XTS key whose halves are equal");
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
    if (bytes > max_iv_bytes) throw Unsupported("OpenSSL takes no IV of more than 128 bytes");
    set_number(OSSL_CIPHER_PARAM_AEAD_IVLEN, bytes);
    iv_bytes_ = bytes;
  }

  bool finish_with_tag(std::span<std::uint8_t> tag) {
    Block none;
    if (!encrypting_) {
      set_tag(tag.data(), tag.size());
      return library_.decrypt_final(context_.get(), none.data(), &written_) == 1;
    }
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
  bool key_has_halves_;
  decltype(&EVP_EncryptUpdate) update_;
  std::size_t iv_bytes_ = 12;
  int written_ = 0;
};

// OpenSSL builds the lengths of CCM's IV and tag into its key, and takes each part in one call.
class CcmContext final : public EvpContext {
 public:
  CcmContext(const Libcrypto& library, const Request& request, Bytes key)
      : EvpContext(library, request, key), key_(key.begin(), key.end()) {
    set_lengths(request.cipher.iv_bytes(), block_bytes);
  }
  ~CcmContext() override { common::wipe(key_.data(), key_.size()); }

  void rekey(Bytes key) override {
    std::ranges::copy(key, key_.begin());
    set_key(nullptr, key);
  }

  bool process_whole(const Message& message) override {
    const auto& [iv, extra, in, out, bytes, tag] = message;
    if (std::max(bytes, extra.size()) > INT_MAX) {
      throw Unsupported("OpenSSL takes under 2 GiB in a CCM message");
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

  std::vector<std::uint8_t> key_;
  std::size_t tag_bytes_ = 0;
  bool last_was_forged_ = false;
};

BackendInfo describe() {
  std::vector<Mode> modes = common::usual_modes();
  modes.push_back(Mode::ccm);
  BackendInfo info = common::cpu_backend_info(
      "openssl", "OpenSSL's libcrypto",
      {{"evp", "the EVP interface, as applications use it", modes},
       {"no-aes", "the same with the CPU's AES instructions masked, as on a Pi 0 to 4", modes}});
  info.settings = {common::library_setting("libcrypto.so, from 3.0 on,"), common::isa_setting()};
  info.wraps_reference = true;
  return info;
}

class OpensslBackend final : public Backend {
 public:
  OpensslBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings& settings) const override {
    Device device = common::this_cpu(library_for(kernel, settings).versions);
    device.avoids_aes_instructions = kernel == "no-aes";
    const std::string other = settings.text("library").empty() ? passed_over_libcrypto() : "";
    if (!other.empty()) {
      device.note = fmt::format(
          "this is not the {} of LD_LIBRARY_PATH; name that with --set openssl.library=PATH",
          std::filesystem::path(other).filename().string());
    }
    return device;
  }

  std::unique_ptr<Context> open(const Request& request, Bytes key) const override {
    const Libcrypto& library = library_for(request.kernel, request.settings);
    if (request.cipher.mode == Mode::ccm)
      return std::make_unique<CcmContext>(library, request, key);
    return std::make_unique<EvpContext>(library, request, key);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<OpensslBackend>(); }

}  // namespace aesbench::openssl
