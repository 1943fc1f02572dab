#include <cstdlib>

#include "aesbench/error.hpp"
#include "conformance/acvp_files.hpp"

namespace {

aesbench::VectorFile read_either_format(std::string_view text) {
  if (!aesbench::looks_like_json(text)) return aesbench::read_vector_file(text, "x.rsp");
  try {
    aesbench::AcvpFiles files;
    files.add(text, "x.json");
    return files.read();
  } catch (const aesbench::InputError& error) {
    return {.vectors = {}, .complaints = {error.what()}};
  }
}

}  // namespace

// Any text gives vectors that a kernel can take, or a complaint.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace aesbench;
  const VectorFile file = read_either_format({reinterpret_cast<const char*>(data), size});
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
