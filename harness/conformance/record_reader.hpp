#pragma once

#include "conformance/response_file.hpp"
#include "conformance/vectors.hpp"

namespace aesbench {

// OpenSSL's data also has cases that its own rules refuse, such as an XTS key of equal halves. Of
// its errors, only a wrong tag says something of AES.
bool expects_openssl_error(const Record& record);

// The record as a vector of this mode, or none for an XTS unit that is not whole bytes.
// Throws InputError with the file's name, the line and the cause.
std::optional<Vector> read_vector(const Record& record, Mode mode, const std::string& file_name);

}  // namespace aesbench
