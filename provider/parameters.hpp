// The parameters of provider-cipher(7), for each kind of state. Each function may throw.
#pragma once

#include <openssl/core.h>

#include "cipher_state.hpp"
#include "gcm_state.hpp"
#include "xts_state.hpp"

namespace aesbench::provider {

// These pass over a parameter that was not asked for.
void put_number(OSSL_PARAM* params, const char* name, std::size_t value);
void put_text(OSSL_PARAM* params, const char* name, const char* text);

void get_parameters(Cipher cipher, OSSL_PARAM* params);
void get_parameters(CipherState& state, OSSL_PARAM* params);
void get_parameters(XtsState& state, OSSL_PARAM* params);
void get_parameters(GcmState& state, OSSL_PARAM* params);

void set_parameters(CipherState& state, const OSSL_PARAM* params);
void set_parameters(XtsState& state, const OSSL_PARAM* params);
void set_parameters(GcmState& state, const OSSL_PARAM* params);

// The lists of what those take.
const OSSL_PARAM* parameters_of_a_cipher();
const OSSL_PARAM* readable_parameters(Mode mode);
const OSSL_PARAM* writable_parameters(Mode mode);

}  // namespace aesbench::provider
