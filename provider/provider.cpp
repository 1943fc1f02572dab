// The C interface of provider(7) and provider-cipher(7).
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include <cstdarg>
#include <type_traits>

#include "job_stack.hpp"
#include "parameters.hpp"

namespace aesbench::provider {
namespace {

enum Reason { bad_input = 1, backend_unavailable, backend_failed };

// A plug-in that asks OpenSSL for AES may be sent back here, and so on without end.
class OneCallAtATime {
 public:
  OneCallAtATime() {
    sent_back_ = in_a_call_;
    refuse_if_sent_back();
    in_a_call_ = true;
  }
  OneCallAtATime(const OneCallAtATime&) = delete;
  OneCallAtATime& operator=(const OneCallAtATime&) = delete;
  ~OneCallAtATime() { in_a_call_ = false; }

  // The outer call fails too, or the plug-in would seem merely to lack the cipher.
  static void refuse_if_sent_back() {
    require(!sent_back_,
            "the plug-in asked OpenSSL for AES, and was sent back to aesbench; have it fetch its "
            "ciphers with \"provider=default\"");
  }

 private:
  static inline thread_local bool in_a_call_ = false, sent_back_ = false;
};

struct Provider {
  const OSSL_CORE_HANDLE* core = nullptr;
  OSSL_FUNC_core_new_error_fn* new_error = nullptr;
  OSSL_FUNC_core_vset_error_fn* set_error = nullptr;
  // A provider that fails to load is passed over in silence, so a mistake in its options is kept,
  // and reported when a cipher is asked for.
  std::optional<Configuration> configuration;
  std::string mistake;
  std::vector<OSSL_ALGORITHM> ciphers;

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
      const OneCallAtATime call;
      run_off_job_stack(work);
      OneCallAtATime::refuse_if_sent_back();
      return 1;
    } catch (const AuthenticationError&) {
      // As in the default provider, the result alone tells of a wrong tag.
    } catch (const ReportedByOpenssl&) {
      // There is nothing to add.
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

// For the calls that cannot report an error.
template <typename Work>
int quietly(Work work) {
  try {
    work();
    return 1;
  } catch (const std::exception&) {
    return 0;
  }
}

template <Mode M>
using StateFor =
    std::conditional_t<Cipher{M}.authenticates(), GcmState,
                       std::conditional_t<info_of(M).for_disks, XtsState, CipherState>>;

// A cipher context, and OpenSSL's calls on it.
template <typename State>
struct Handle {
  const Provider& provider;
  State state;

  template <Mode M, int Bits>
  static Handle* create(const Provider* provider) {
    Handle* handle = nullptr;
    provider->guarded([&] {
      if (!provider->configuration) throw InputError(provider->mistake);
      handle = new Handle{*provider, {*provider->configuration, {M, Bits}}};
    });
    return handle;
  }

  static Handle* copy(const Handle* handle) {
    Handle* twin = nullptr;
    handle->provider.guarded([&] { twin = new Handle(*handle); });
    return twin;
  }

  static void destroy(Handle* handle) {
    quietly([&] { run_off_job_stack([&] { delete handle; }); });
  }

  static int get(Handle* handle, OSSL_PARAM* params) {
    return handle->provider.guarded([&] { get_parameters(handle->state, params); });
  }

  static int set(Handle* handle, const OSSL_PARAM* params) {
    if (params == nullptr) return 1;
    return handle->provider.guarded([&] { set_parameters(handle->state, params); });
  }

  template <Direction D>
  static int init(Handle* handle, const std::uint8_t* key, std::size_t key_bytes,
                  const std::uint8_t* iv, std::size_t iv_bytes, const OSSL_PARAM* params) {
    const auto optional = [](const std::uint8_t* data, std::size_t bytes) {
      return data == nullptr ? std::nullopt : std::optional(Bytes(data, bytes));
    };
    return handle->provider.guarded([&] {
      handle->state.init(D, optional(key, key_bytes), optional(iv, iv_bytes));
    }) && set(handle, params);
  }

  template <std::size_t (State::*Step)(Bytes, Output)>
  static int step(Handle* handle, std::uint8_t* out, std::size_t* written, std::size_t room,
                  const std::uint8_t* in, std::size_t bytes) {
    *written = 0;
    return handle->provider.guarded([&] {
      *written = (handle->state.*Step)({in, bytes}, {out, room});
    });
  }

  static int finish(Handle* handle, std::uint8_t* out, std::size_t* written, std::size_t room) {
    *written = 0;
    return handle->provider.guarded([&] { *written = handle->state.finish({out, room}); });
  }
};

template <Mode M, int Bits>
int get_cipher_params(OSSL_PARAM* params) {
  return quietly([&] { get_parameters(Cipher{M, Bits}, params); });
}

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

struct Offer {
  Cipher cipher;
  OSSL_ALGORITHM algorithm;
};

template <Mode M, int Bits>
Offer offer(const char* names) {
  using State = StateFor<M>;
  using Calls = Handle<State>;
  static const OSSL_DISPATCH functions[] = {
      entry(OSSL_FUNC_CIPHER_NEWCTX, Erased<Calls::template create<M, Bits>>::call),
      entry(OSSL_FUNC_CIPHER_DUPCTX, Erased<Calls::copy>::call),
      entry(OSSL_FUNC_CIPHER_FREECTX, Erased<Calls::destroy>::call),
      entry(OSSL_FUNC_CIPHER_ENCRYPT_INIT, Erased<Calls::template init<Direction::encrypt>>::call),
      entry(OSSL_FUNC_CIPHER_DECRYPT_INIT, Erased<Calls::template init<Direction::decrypt>>::call),
      entry(OSSL_FUNC_CIPHER_UPDATE, Erased<Calls::template step<&State::update>>::call),
      entry(OSSL_FUNC_CIPHER_CIPHER, Erased<Calls::template step<&State::transform>>::call),
      entry(OSSL_FUNC_CIPHER_FINAL, Erased<Calls::finish>::call),
      entry(OSSL_FUNC_CIPHER_GET_PARAMS, get_cipher_params<M, Bits>),
      entry(OSSL_FUNC_CIPHER_GET_CTX_PARAMS, Erased<Calls::get>::call),
      entry(OSSL_FUNC_CIPHER_SET_CTX_PARAMS, Erased<Calls::set>::call),
      entry(
          OSSL_FUNC_CIPHER_GETTABLE_PARAMS, +[](void*) { return parameters_of_a_cipher(); }),
      entry(
          OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS,
          +[](void*, void*) { return readable_parameters(M); }),
      entry(
          OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS,
          +[](void*, void*) { return writable_parameters(M); }),
      {}};
  return {{M, Bits}, {names, "provider=aesbench", functions, "AES on an aesbench backend"}};
}

// Only what the backend has, so that a caller who merely prefers us finds the rest elsewhere.
std::vector<OSSL_ALGORITHM> offered_ciphers(const std::optional<Configuration>& configuration) {
  using enum Mode;
  const Offer offers[] = {offer<ecb, 128>("AES-128-ECB"),
                          offer<ecb, 192>("AES-192-ECB"),
                          offer<ecb, 256>("AES-256-ECB"),
                          offer<cbc, 128>("AES-128-CBC:AES128"),
                          offer<cbc, 192>("AES-192-CBC:AES192"),
                          offer<cbc, 256>("AES-256-CBC:AES256"),
                          offer<ctr, 128>("AES-128-CTR"),
                          offer<ctr, 192>("AES-192-CTR"),
                          offer<ctr, 256>("AES-256-CTR"),
                          offer<gcm, 128>("AES-128-GCM:id-aes128-GCM"),
                          offer<gcm, 192>("AES-192-GCM:id-aes192-GCM"),
                          offer<gcm, 256>("AES-256-GCM:id-aes256-GCM"),
                          offer<xts, 128>("AES-128-XTS"),
                          offer<xts, 256>("AES-256-XTS")};
  std::vector<OSSL_ALGORITHM> list;
  for (const auto& [cipher, algorithm] : offers) {
    if (!configuration || configuration->offers(cipher)) list.push_back(algorithm);
  }
  list.emplace_back();  // its end
  return list;
}

const OSSL_ALGORITHM* query_operation(const Provider* provider, int operation, int* no_cache) {
  *no_cache = 0;
  return operation == OSSL_OP_CIPHER ? provider->ciphers.data() : nullptr;
}

const OSSL_PARAM provider_params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
                                      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
                                      OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, nullptr, 0),
                                      OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, nullptr),
                                      OSSL_PARAM_END};

int get_provider_params(void*, OSSL_PARAM* params) {
  return quietly([&] {
    put_text(params, OSSL_PROV_PARAM_NAME, "aesbench");
    put_text(params, OSSL_PROV_PARAM_VERSION, AESBENCH_VERSION);
    put_text(params, OSSL_PROV_PARAM_BUILDINFO, AESBENCH_VERSION);
    put_number(params, OSSL_PROV_PARAM_STATUS, 1);
  });
}

const OSSL_ITEM reasons[] = {{bad_input, const_cast<char*>("bad input")},
                             {backend_unavailable, const_cast<char*>("backend unavailable")},
                             {backend_failed, const_cast<char*>("backend failed")},
                             {}};

const OSSL_DISPATCH provider_functions[] = {
    entry(
        OSSL_FUNC_PROVIDER_TEARDOWN,
        +[](void* provider) { delete static_cast<Provider*>(provider); }),
    entry(OSSL_FUNC_PROVIDER_QUERY_OPERATION, Erased<query_operation>::call),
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
  provider->ciphers = offered_ciphers(provider->configuration);
  *out = provider_functions;
  *context = provider;
  return 1;
}
