#include "openssl/loaded_provider.hpp"

#include <fmt/format.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>

#include <set>

#include "common/cpu_backend.hpp"
#include "common/loaded_library.hpp"

namespace aesbench::openssl {
namespace {

const std::string no_mask;

[[noreturn]] void refuse_setting(const char* name, const std::string& value,
                                 const std::string& why) {
  throw InputError(fmt::format("cannot use openssl.{} '{}': {}", name, value, why));
}

std::string read_file_of_setting(const char* name, const std::string& path) {
  try {
    std::string contents = common::read_library_file(path);
    common::check_library_image(contents);
    return contents;
  } catch (const InputError& error) {
    refuse_setting(name, path, error.what());
  }
}

bool is_path(const std::string& provider) {
  return provider.find('/') != std::string::npos || provider.ends_with(".so");
}

// A file that left the provider out would leave it to run without its options.
void configure(const Libcrypto& library, OSSL_LIB_CTX* context, const std::string& provider,
               const std::string& config) {
  if (is_path(provider)) {
    refuse_setting("provider", provider,
                   "with openssl.config, give the name that the provider has in that file");
  }
  if (library.load_config(context, config.c_str()) != 1) {
    refuse_setting("config", config, "OpenSSL refused it" + library.cause_of_error());
  }
  if (library.has_provider(context, provider.c_str()) != 1) {
    refuse_setting("config", config,
                   fmt::format("it activates no provider '{}' that can be loaded{}", provider,
                               library.cause_of_error()));
  }
}

OSSL_PROVIDER* load_provider(const Libcrypto& library, OSSL_LIB_CTX* context,
                             const std::string& provider) {
  std::string name = provider;
  if (is_path(provider)) {
    read_file_of_setting("provider", provider);
    name = std::filesystem::absolute(provider);  // or OpenSSL would look among its own modules
  }
  if (OSSL_PROVIDER* loaded = library.load_provider(context, name.c_str())) return loaded;
  refuse_setting(
      "provider", provider,
      fmt::format("OpenSSL could not load it{}. Give the name of a module in OpenSSL's folder or "
                  "in OPENSSL_MODULES, or a module's path; one that has options needs "
                  "--set openssl.config=FILE",
                  library.cause_of_error()));
}

std::string text_parameter(const Libcrypto& library, const OSSL_PROVIDER* provider,
                           const char* name) {
  char* text = nullptr;
  OSSL_PARAM parameters[] = {OSSL_PARAM_utf8_ptr(name, static_cast<void*>(&text), 0),
                             OSSL_PARAM_END};
  const bool told = library.get_provider_parameters(provider, parameters) == 1 && text != nullptr;
  return told ? text : "";
}

// The properties under which it offers its ciphers. Its module's name need not be among them.
std::set<std::string> queries_for(const Libcrypto& library, const OSSL_PROVIDER* provider,
                                  bool is_default) {
  int no_cache = 0;
  const OSSL_ALGORITHM* const offers = library.query_provider(provider, OSSL_OP_CIPHER, &no_cache);
  std::set<std::string> queries;
  if (offers == nullptr) return queries;
  for (const OSSL_ALGORITHM* offer = offers; offer->algorithm_names != nullptr; ++offer) {
    const std::string properties =
        offer->property_definition != nullptr ? offer->property_definition : "";
    // UADK's passes the default provider's list on as its own, when it finds no device.
    const bool is_defaults = (properties + ",").find("provider=default,") != std::string::npos;
    if (is_defaults && !is_default) continue;
    queries.insert(properties.empty() ? "provider!=default" : properties);
  }
  library.end_query(provider, OSSL_OP_CIPHER, offers);
  return queries;
}

std::map<std::string, Algorithm> algorithms_of(const Libcrypto& library, OSSL_LIB_CTX* context,
                                               const OSSL_PROVIDER* provider, bool is_default) {
  std::map<std::string, Algorithm> algorithms;
  for (const std::string& query : queries_for(library, provider, is_default)) {
    for (const Cipher cipher : all_ciphers()) {
      const std::string name = to_string(cipher);
      const Algorithm found(library.fetch(context, name.c_str(), query.c_str()),
                            library.free_cipher);
      if (found && library.provider_of_cipher(found.get()) == provider) algorithms[name] = found;
    }
  }
  return algorithms;
}

}  // namespace

LoadedProvider::LoadedProvider(const std::string& provider, const std::string& config,
                               const std::string& library_path)
    : library(common::load_once<Libcrypto>(library_path, no_mask)),
      library_context(library.new_library_context(), library.free_library_context) {
  library.clear_errors();
  OSSL_LIB_CTX* const context = library_context.get();
  std::string config_digest;
  if (!config.empty()) {
    config_digest =
        ";config_sha256=" + common::sha256_in_hex(read_file_of_setting("config", config));
    configure(library, context, provider, config);
  }
  // Many take their random numbers or digests from it. Its ciphers are never taken for theirs.
  const OSSL_PROVIDER* const default_provider = library.load_provider(context, "default");
  const OSSL_PROVIDER* const loaded = load_provider(library, context, provider);
  algorithms = algorithms_of(library, context, loaded, loaded == default_provider);

  const auto* code = reinterpret_cast<const void*>(library.functions_of_provider(loaded)->function);
  module = common::LoadedLibrary::linked("openssl.provider", code).path();
  name = text_parameter(library, loaded, OSSL_PROV_PARAM_NAME);
  if (name.empty()) name = std::filesystem::path(provider).stem();
  const std::string version = text_parameter(library, loaded, OSSL_PROV_PARAM_VERSION);
  versions = fmt::format("{};{};{};provider_sha256={}{}", library.versions,
                         common::version_pair("provider", name),
                         common::version_pair("provider_version", version),
                         common::sha256_in_hex(common::read_library_file(module)), config_digest);
  library.clear_errors();  // of the ciphers that it lacks
}

bool LoadedProvider::is_openssls_own() const {
  // A distribution may put its own name in front.
  return name.ends_with("OpenSSL Default Provider") || name.ends_with("OpenSSL FIPS Provider");
}

}  // namespace aesbench::openssl
