#include <openssl/err.h>
#include <openssl/evp.h>

#include <memory>

#include "api/openssl_context.hpp"
#include "conformance/monte_carlo.hpp"
#include "conformance/vectors.hpp"
#include "reference/reference.hpp"

namespace aesbench {
namespace {

// The references only encrypt whole messages, which cannot replay a chain of decryptions.
bool openssl_ends_the_chain_alike(const Vector& vector) {
  const std::unique_ptr<EVP_CIPHER, decltype(&EVP_CIPHER_free)> algorithm(
      EVP_CIPHER_fetch(nullptr, to_string(vector.cipher).c_str(), "provider!=aesbench"),
      EVP_CIPHER_free);
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(
      EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  const auto require = [&](bool worked) {
    if (!worked) throw Error("the reference, OpenSSL, could not run " + to_string(vector.cipher));
  };
  const bool encrypting = vector.direction == Direction::encrypt;
  require(EVP_CipherInit_ex2(context.get(), algorithm.get(), vector.key.data(), vector.iv.data(),
                             encrypting ? 1 : 0, nullptr) == 1);
  Vector::Data last(block_bytes);
  run_monte_carlo(vector, last.data(), [&](const std::uint8_t* in, std::uint8_t* out) {
    require(EVP_Cipher(context.get(), out, in, block_bytes) > 0);
  });
  return last == (encrypting ? vector.ciphertext : vector.plaintext);
}

bool agrees(Reference reference, const Vector& vector) {
  Vector::Data plaintext = vector.plaintext, ciphertext(plaintext.size()), tag(vector.tag.size());
  const auto encrypt = [&](const Vector::Data& in, Vector::Data& out) {
    reference(vector.cipher, vector.key,
              {vector.iv, vector.additional_data, in.data(), out.data(), in.size(), tag});
  };
  // A forgery comes without plaintext. GCM's keystream undoes itself, so encrypting finds it.
  if (vector.forged) encrypt(vector.ciphertext, plaintext);
  encrypt(plaintext, ciphertext);
  return ciphertext == vector.ciphertext && (tag != vector.tag) == vector.forged;
}

bool openssl_refuses(const Vector& vector) {
  Vector::Data out(vector.ciphertext.size()), tag = vector.tag;
  return !openssl_context(vector.cipher, Direction::decrypt, vector.key)
              ->process_whole({vector.iv, vector.additional_data, vector.ciphertext.data(),
                               out.data(), out.size(), tag});
}

}  // namespace

bool a_reference_agrees(const Vector& vector) {
  if (vector.monte_carlo) {
    return vector.cipher.streams() && vector.plaintext.size() == block_bytes &&
           openssl_ends_the_chain_alike(vector);
  }
  try {
    if (vector.forged ? openssl_refuses(vector) : agrees(openssl_reference, vector)) return true;
  } catch (const Error&) {
    // OpenSSL turns away long IVs, and XTS keys whose halves are equal.
    ERR_clear_error();
  }
  // Also so that a fault in OpenSSL fails the `openssl` backend, and not the file.
  return agrees(portable_reference, vector);
}

}  // namespace aesbench
