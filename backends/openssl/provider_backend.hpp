#pragma once

#include "aesbench/backend.hpp"

namespace aesbench::openssl {

// The backend that `info` describes, on the provider that the settings name. Throws InputError.
std::shared_ptr<const Backend> provider_backend(BackendInfo info, const Settings& settings);

}  // namespace aesbench::openssl
