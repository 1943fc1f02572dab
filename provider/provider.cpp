// The C interface of provider(7) and provider-cipher(7).
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include <cstdarg>

#include "cipher_state.hpp"

namespace aesbench::provider {
namespace {

enum Reason { bad_input = 1, backend_unavailable, backend_failed };

struct Provider {
  const OSSL_CORE_HANDLE* core = nullptr;
  OSSL_FUNC_core_new_error_fn* new_error = nullptr;
  OSSL_FUNC_core_vset_error_fn* set_error = nullptr;
  // A provider that fails to load is passed over in silence, so a mistake in its options is kept,
  // and reported when a cipher is asked for.
  std::optional<Configuration> configuration;
  std::string mistake;

  void report(Reason reason, const char* format, ...) const {
    va_list arguments;
    va_start(arguments, format);
    new_error(core);
    set_error(core, reason, format, arguments);
    va_end(arguments);
  }

  // Gives 1, or 0 with the exception on OpenSSL's error stack.
  template <typename Work>
  int guarded(Work work) const {
    try {
      work();
      return 1;
    } catch (const InputError& error) {
      report(bad_input, "%s", error.what());
    } catch (const Unavailable& error) {
      report(backend_unavailable, "%s", error.what());
    } catch (const std::exception& error) {
      report(backend_failed, "%s", error.what());
    }
    return 0;
  }
};

struct Handle {
  const Provider& provider;
  CipherState state;
};

// Each of these passes over a parameter that was not asked for.
bool put(OSSL_PARAM* params, const char* name, std::size_t value) {
  OSSL_PARAM* param = OSSL_PARAM_locate(params, name);
  return param == nullptr || OSSL_PARAM_set_size_t(param, value) == 1;
}

bool put_text(OSSL_PARAM* params, const char* name, const char* text) {
  OSSL_PARAM* param = OSSL_PARAM_locate(params, name);
  return param == nullptr || OSSL_PARAM_set_utf8_ptr(param, text) == 1;
}

bool put_iv(OSSL_PARAM* params, const char* name, const Block& iv, std::size_t bytes) {
  OSSL_PARAM* param = OSSL_PARAM_locate(params, name);
  if (param == nullptr) return true;
  return (param->data_type == OSSL_PARAM_OCTET_PTR
              ? OSSL_PARAM_set_octet_ptr
              : OSSL_PARAM_set_octet_string)(param, iv.data(), bytes) == 1;
}

std::optional<unsigned> given(const OSSL_PARAM* params, const char* name) {
  const OSSL_PARAM* param = OSSL_PARAM_locate_const(params, name);
  if (param == nullptr) return std::nullopt;
  unsigned value = 0;
  if (OSSL_PARAM_get_uint(param, &value) != 1) throw InputError(std::string("invalid ") + name);
  return value;
}

bool put_lengths(OSSL_PARAM* params, Cipher cipher) {
  return put(params, OSSL_CIPHER_PARAM_KEYLEN, cipher.key_bytes()) &&
         put(params, OSSL_CIPHER_PARAM_IVLEN, cipher.iv_bytes());
}

template <Mode M, int Bits>
int get_cipher_params(OSSL_PARAM* params) {
  constexpr Cipher cipher{M, Bits};
  constexpr unsigned mode = M == Mode::ecb   ? EVP_CIPH_ECB_MODE
                            : M == Mode::cbc ? EVP_CIPH_CBC_MODE
                                             : EVP_CIPH_CTR_MODE;
  return put_lengths(params, cipher) && put(params, OSSL_CIPHER_PARAM_MODE, mode) &&
         put(params, OSSL_CIPHER_PARAM_BLOCK_SIZE, cipher.whole_blocks() ? block_bytes : 1);
}

int get_context_params(Handle* handle, OSSL_PARAM* params) {
  const CipherState& state = handle->state;
  const std::size_t iv_bytes = state.cipher().iv_bytes();
  return put_lengths(params, state.cipher()) &&
         put(params, OSSL_CIPHER_PARAM_PADDING, state.padding()) &&
         put(params, OSSL_CIPHER_PARAM_NUM, state.keystream_used()) &&
         put_iv(params, OSSL_CIPHER_PARAM_IV, state.first_iv(), iv_bytes) &&
         put_iv(params, OSSL_CIPHER_PARAM_UPDATED_IV, state.current_iv(), iv_bytes);
}

int set_context_params(Handle* handle, const OSSL_PARAM* params) {
  return params == nullptr || handle->provider.guarded([&] {
    CipherState& state = handle->state;
    if (const auto padding = given(params, OSSL_CIPHER_PARAM_PADDING))
      state.set_padding(*padding != 0);
    if (const auto used = given(params, OSSL_CIPHER_PARAM_NUM)) state.set_keystream_used(*used);
    if (given(params, OSSL_CIPHER_PARAM_TLS_VERSION) > 0U)
      throw InputError("TLS records are not supported");
  });
}

template <Mode M, int Bits>
Handle* new_context(const Provider* provider) {
  Handle* handle = nullptr;
  provider->guarded([&] {
    if (!provider->configuration) throw InputError(provider->mistake);
    handle = new Handle{*provider, {*provider->configuration, {M, Bits}}};
  });
  return handle;
}

Handle* copy_context(const Handle* handle) { return new (std::nothrow) Handle(*handle); }
void free_context(Handle* handle) { delete handle; }

template <Direction D>
int init(Handle* handle, const std::uint8_t* key, std::size_t key_bytes, const std::uint8_t* iv,
         std::size_t iv_bytes, const OSSL_PARAM* params) {
  const auto optional = [](const std::uint8_t* data, std::size_t bytes) {
    return data == nullptr ? std::nullopt : std::optional(Bytes(data, bytes));
  };
  return handle->provider.guarded([&] {
    handle->state.init(D, optional(key, key_bytes), optional(iv, iv_bytes));
  }) && set_context_params(handle, params);
}

template <std::size_t (CipherState::*Step)(Bytes, CipherState::Output)>
int step(Handle* handle, std::uint8_t* out, std::size_t* written, std::size_t room,
         const std::uint8_t* in, std::size_t bytes) {
  return handle->provider.guarded([&] {
    *written = (handle->state.*Step)({in, bytes}, {out, room});
  });
}

int finish(Handle* handle, std::uint8_t* out, std::size_t* written, std::size_t room) {
  return handle->provider.guarded([&] { *written = handle->state.finish({out, room}); });
}

const OSSL_PARAM cipher_params[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_MODE, nullptr),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, nullptr),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, nullptr),
                                    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_BLOCK_SIZE, nullptr),
                                    OSSL_PARAM_END};
const OSSL_PARAM readable_params[] = {
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, nullptr),
    OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, nullptr),
    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, nullptr),
    OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, nullptr),
    OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_IV, nullptr, 0),
    OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_UPDATED_IV, nullptr, 0),
    OSSL_PARAM_END};
const OSSL_PARAM writable_params[] = {OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, nullptr),
                                      OSSL_PARAM_uint(OSSL_CIPHER_PARAM_NUM, nullptr),
                                      OSSL_PARAM_END};
const OSSL_PARAM provider_params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
                                      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
                                      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, nullptr, 0),
                                      OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, nullptr),
                                      OSSL_PARAM_END};

// OpenSSL calls through its own prototypes, so each function gets one that takes void*.
template <auto Function>
struct Erased;
template <typename Result, typename Self, typename... Rest, Result (*Function)(Self*, Rest...)>
struct Erased<Function> {
  static auto call(void* self, Rest... rest) { return Function(static_cast<Self*>(self), rest...); }
};

template <typename Function>
OSSL_DISPATCH entry(int id, Function* function) {
  return {id, reinterpret_cast<void (*)()>(function)};
}

template <Mode M, int Bits>
OSSL_ALGORITHM algorithm(const char* names) {
  static const OSSL_DISPATCH functions[] = {
      entry(OSSL_FUNC_CIPHER_NEWCTX, Erased<new_context<M, Bits>>::call),
      entry(OSSL_FUNC_CIPHER_DUPCTX, Erased<copy_context>::call),
      entry(OSSL_FUNC_CIPHER_FREECTX, Erased<free_context>::call),
      entry(OSSL_FUNC_CIPHER_ENCRYPT_INIT, Erased<init<Direction::encrypt>>::call),
      entry(OSSL_FUNC_CIPHER_DECRYPT_INIT, Erased<init<Direction::decrypt>>::call),
      entry(OSSL_FUNC_CIPHER_UPDATE, Erased<step<&CipherState::update>>::call),
      entry(OSSL_FUNC_CIPHER_CIPHER, Erased<step<&CipherState::transform>>::call),
      entry(OSSL_FUNC_CIPHER_FINAL, Erased<finish>::call),
      entry(OSSL_FUNC_CIPHER_GET_PARAMS, get_cipher_params<M, Bits>),
      entry(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, Erased<get_context_params>::call),
      entry(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, Erased<set_context_params>::call),
      entry(
          OSSL_FUNC_CIPHER_GETTABLE_PARAMS, +[](void*) { return cipher_params; }),
      entry(
          OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS, +[](void*, void*) { return readable_params; }),
      entry(
          OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, +[](void*, void*) { return writable_params; }),
      {}};
  return {names, "provider=aesbench", functions, "AES on an aesbench backend"};
}

const OSSL_ALGORITHM* query_operation(void*, int operation, int* no_cache) {
  using enum Mode;
  static const OSSL_ALGORITHM ciphers[] = {
      algorithm<ecb, 128>("AES-128-ECB"),        algorithm<ecb, 192>("AES-192-ECB"),
      algorithm<ecb, 256>("AES-256-ECB"),        algorithm<cbc, 128>("AES-128-CBC:AES128"),
      algorithm<cbc, 192>("AES-192-CBC:AES192"), algorithm<cbc, 256>("AES-256-CBC:AES256"),
      algorithm<ctr, 128>("AES-128-CTR"),        algorithm<ctr, 192>("AES-192-CTR"),
      algorithm<ctr, 256>("AES-256-CTR"),        {}};
  *no_cache = 0;
  return operation == OSSL_OP_CIPHER ? ciphers : nullptr;
}

int get_provider_params(void*, OSSL_PARAM* params) {
  return put_text(params, OSSL_PROV_PARAM_NAME, "aesbench") &&
         put_text(params, OSSL_PROV_PARAM_VERSION, AESBENCH_VERSION) &&
         put_text(params, OSSL_PROV_PARAM_BUILDINFO, AESBENCH_VERSION) &&
         put(params, OSSL_PROV_PARAM_STATUS, 1);
}

const OSSL_ITEM reasons[] = {{bad_input, const_cast<char*>("bad input")},
                             {backend_unavailable, const_cast<char*>("backend unavailable")},
                             {backend_failed, const_cast<char*>("backend failed")},
                             {}};

const OSSL_DISPATCH provider_functions[] = {
    entry(
        OSSL_FUNC_PROVIDER_TEARDOWN,
        +[](void* provider) { delete static_cast<Provider*>(provider); }),
    entry(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query_operation),
    entry(OSSL_FUNC_PROVIDER_GET_PARAMS, get_provider_params),
    entry(
        OSSL_FUNC_PROVIDER_GETTABLE_PARAMS, +[](void*) { return provider_params; }),
    entry(
        OSSL_FUNC_PROVIDER_GET_REASON_STRINGS, +[](void*) { return reasons; }),
    {}};

Options configured_options(const OSSL_CORE_HANDLE* core, OSSL_FUNC_core_get_params_fn* get_params) {
  const auto read = [&](const char* name, std::string& option) {
    char* value = nullptr;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr(name, &value, 0), OSSL_PARAM_END};
    if (get_params(core, request) == 1 && value != nullptr) option = value;
  };
  Options options;
  read("backend", options.backend);
  read("min_bytes", options.min_bytes);
  read("settings", options.settings);
  return options;
}

}  // namespace
}  // namespace aesbench::provider

extern "C" [[gnu::visibility("default")]] int OSSL_provider_init(const OSSL_CORE_HANDLE* core,
                                                                 const OSSL_DISPATCH* in,
                                                                 const OSSL_DISPATCH** out,
                                                                 void** context) {
  using namespace aesbench::provider;
  auto* provider = new Provider;
  provider->core = core;
  OSSL_FUNC_core_get_params_fn* get_params = nullptr;
  for (; in->function_id != 0; ++in) {
    if (in->function_id == OSSL_FUNC_CORE_GET_PARAMS) get_params = OSSL_FUNC_core_get_params(in);
    if (in->function_id == OSSL_FUNC_CORE_NEW_ERROR)
      provider->new_error = OSSL_FUNC_core_new_error(in);
    if (in->function_id == OSSL_FUNC_CORE_VSET_ERROR)
      provider->set_error = OSSL_FUNC_core_vset_error(in);
  }
  try {
    provider->configuration.emplace(configured_options(core, get_params));
  } catch (const std::exception& error) {
    provider->mistake = error.what();
  }
  *out = provider_functions;
  *context = provider;
  return 1;
}
