#pragma once

struct ossl_lib_ctx_st;

#pragma GCC visibility push(default)
namespace aesbench {

// OpenSSL's own algorithms. Under the provider, the program's context may offer no digest, and no
// AES but ours.
ossl_lib_ctx_st* private_openssl();

}  // namespace aesbench
#pragma GCC visibility pop
