#include <cstdlib>

#include "conformance/vectors.hpp"

// Any text gives vectors that a kernel can take, or a complaint.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace aesbench;
  const VectorFile file = read_vector_file({reinterpret_cast<const char*>(data), size}, "x.rsp");
  if (file.vectors.empty() && file.complaints.empty()) std::abort();
  for (const Vector& vector : file.vectors) {
    if (vector.key.size() != vector.cipher.key_bytes() ||
        vector.plaintext.size() != vector.ciphertext.size() ||
        (vector.cipher.streams() && vector.iv.size() != vector.cipher.iv_bytes())) {
      std::abort();
    }
  }
  return 0;
}
