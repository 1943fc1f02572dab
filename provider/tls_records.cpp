#include "tls_records.hpp"

#include <climits>

#include "aesbench/private_openssl.hpp"

namespace aesbench::provider {
namespace {

void require_done(bool done) {
  if (!done) throw ReportedByOpenssl();
}

int record_length(Bytes in, Output out) {
  require(in.size() <= INT_MAX, "the TLS record is too long");
  require_room(out, in.size());
  return static_cast<int>(in.size());
}

}  // namespace

TlsRecords::TlsRecords(Cipher cipher) {
  const std::unique_ptr<EVP_CIPHER, decltype(&EVP_CIPHER_free)> own(
      EVP_CIPHER_fetch(private_openssl(), to_string(cipher).c_str(), nullptr), EVP_CIPHER_free);
  require_done(own && context_ &&
               EVP_CipherInit_ex2(context_.get(), own.get(), nullptr, nullptr, 1, nullptr) == 1);
}

TlsRecords::TlsRecords(const TlsRecords& other) {
  require_done(context_ && EVP_CIPHER_CTX_copy(context_.get(), other.context_.get()) == 1);
}

void TlsRecords::init(Direction direction, std::optional<Bytes> key, std::optional<Bytes> iv) {
  require_done(EVP_CipherInit_ex2(context_.get(), nullptr, key ? key->data() : nullptr,
                                  iv ? iv->data() : nullptr,
                                  direction == Direction::encrypt ? 1 : 0, nullptr) == 1);
}

std::size_t TlsRecords::update(Bytes in, Output out) {
  int written = 0;
  require_done(EVP_CipherUpdate(context_.get(), out.data(), &written, in.data(),
                                record_length(in, out)) == 1);
  return written;
}

std::size_t TlsRecords::finish(Output out) {
  int written = 0;
  require_done(EVP_CipherFinal_ex(context_.get(), out.data(), &written) == 1);
  return written;
}

std::size_t TlsRecords::transform(Bytes in, Output out) {
  const int written = EVP_Cipher(context_.get(), out.data(), in.data(), record_length(in, out));
  require_done(written >= 0);
  return written;
}

void TlsRecords::get(OSSL_PARAM* params) {
  require_done(EVP_CIPHER_CTX_get_params(context_.get(), params) == 1);
}

void TlsRecords::set(const OSSL_PARAM* params) {
  require_done(EVP_CIPHER_CTX_set_params(context_.get(), params) == 1);
}

}  // namespace aesbench::provider
