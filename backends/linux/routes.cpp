#include "linux/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <system_error>

#include "aesbench/error.hpp"

namespace aesbench::linux {
namespace {

const std::map<Mode, std::string>& algorithms() {
  using enum Mode;
  static const std::map<Mode, std::string> names = {
      {ecb, "ecb(aes)"},
      {cbc, "cbc(aes)"},
      {ctr, "ctr(aes)"},
      {cfb, "cfb(aes)"},
      {ofb, "ofb(aes)"},
      {xts, "xts(aes)"},
      {gcm, "gcm(aes)"},
      {ccm, "ccm(aes)"},
      {cbc_hmac_sha256, "authenc(hmac(sha256),cbc(aes))"},
      {chacha20_poly1305, "rfc7539(chacha20,poly1305)"},
      {adiantum, "adiantum(xchacha12,aes)"}};
  return names;
}

Address address_of(Mode mode, const std::string& name) {
  return {Cipher{mode}.authenticates() ? "aead" : "skcipher", name};
}

// The errors of bind() tell little: nearly every refusal is ENOENT.
bool binds(const Address& address) {
  try {
    Socket::bound_to(address);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

// Linux 7.3's sysctl: 1 allows a short list of algorithms, and 2 allows none.
int restriction() {
  const std::string level = read_proc_file("/proc/sys/crypto/af_alg_restrict");
  return level.empty() ? 0 : level[0] - '0';
}

bool any_cipher_binds(const std::string& type) {
  return std::ranges::any_of(algorithms(), [&](const auto& entry) {
    const Address address = address_of(entry.first, entry.second);
    return address.type == type && binds(address);
  });
}

std::string why_refused(const Address& address, const Driver& driver) {
  if (const int level = restriction(); level > 0) {
    // An asynchronous driver stays hidden whatever the owner sets.
    const char* remedy = driver.is_asynchronous
                             ? "; a kernel that has this sysctl also hides engines from AF_ALG"
                             : "; root can set that to 0";
    return fmt::format("the sysctl crypto.af_alg_restrict is {}, which refuses {}{}", level,
                       address.name, remedy);
  }
  if (!any_cipher_binds(address.type)) {
    return fmt::format("the kernel's module algif_{} is missing or blocked", address.type);
  }
  if (driver.name.empty()) {
    return fmt::format(
        "this kernel has no {}: a module is missing, or the kernel was built without that cipher",
        address.name);
  }
  if (driver.is_asynchronous) {
    return fmt::format(
        "this kernel hides engines from AF_ALG, as Linux does from 7.2 on; boot an older kernel to "
        "reach {}",
        driver.name);
  }
  return fmt::format("the kernel lists {}, but AF_ALG refuses it", driver.name);
}

Route route_by_name(Mode mode, const Driver& driver) {
  Route route{mode, driver, address_of(mode, driver.name)};
  if (!binds(route.address)) route.why_closed = why_refused(route.address, driver);
  return route;
}

std::vector<Driver> listed_drivers() { return parse_drivers(read_proc_file("/proc/crypto")); }

std::vector<Route> find_routes(const Mode& mode) {
  const Address algorithm = address_of(mode, algorithms().at(mode));
  // First, since a template such as xts(aes) is listed only once it has been asked for.
  const bool algorithm_binds = binds(algorithm);
  std::vector<Route> routes;
  for (const Driver& driver : listed_drivers()) {
    if (driver.algorithm == algorithm.name) routes.push_back(route_by_name(mode, driver));
  }
  if (routes.empty() && algorithm_binds) {
    return {{.mode = mode, .why_closed = "/proc/crypto does not say which driver would run"}};
  }
  if (routes.empty()) return {{.mode = mode, .why_closed = why_refused(algorithm, {})}};
  if (restriction() == 0) return routes;

  // The sysctl's list has no driver's name. The algorithm's leads to the best that is not hidden.
  const auto best = std::ranges::find(
      routes, false, [](const Route& route) { return route.driver.is_asynchronous; });
  if (best != routes.end()) {
    best->address = algorithm;
    best->why_closed = algorithm_binds ? "" : why_refused(algorithm, best->driver);
  }
  return routes;
}

Route find_route_to(const std::string& name) {
  std::vector<std::string> known;
  for (const Mode mode : kernels_modes()) {
    for (const Route& route : routes_of(mode)) {
      if (route.driver.name == name) return route;
      if (!route.driver.name.empty()) known.push_back(route.driver.name);
    }
  }
  // The kernel builds a driver such as xts(ecb-aes-ce) when it is asked for it.
  for (const Mode mode : {Mode::cbc, Mode::gcm}) binds(address_of(mode, name));
  for (const Driver& driver : listed_drivers()) {
    for (const auto& [mode, algorithm] : algorithms()) {
      if (driver.name == name && driver.algorithm == algorithm) return route_by_name(mode, driver);
    }
  }
  throw Unavailable(fmt::format(
      "the kernel has no driver '{}' for our ciphers; its module may not be loaded. It has: {}",
      name, fmt::join(known, " ")));
}

// The answers are kept, since `verify` opens thousands of keys.
template <typename Question, typename Answer>
const Answer& remembered(Answer (*find)(const Question&), const Question& question) {
  static std::mutex mutex;
  static std::map<Question, Answer> answers;
  const std::scoped_lock lock(mutex);
  auto known = answers.find(question);
  if (known == answers.end()) known = answers.emplace(question, find(question)).first;
  return known->second;
}

}  // namespace

std::vector<Mode> kernels_modes() {
  std::vector<Mode> modes;
  for (const auto& [mode, algorithm] : algorithms()) modes.push_back(mode);
  return modes;
}

void require_af_alg() {
  try {
    Socket::unbound();
  } catch (const std::system_error& error) {
    if (restriction() == 2) {
      throw Unavailable(
          "the sysctl crypto.af_alg_restrict is 2, which turns AF_ALG off; root can set that to 0");
    }
    if (error.code() == std::errc::address_family_not_supported) {
      throw Unavailable(
          "this kernel has no AF_ALG: it was built without CONFIG_CRYPTO_USER_API, or its module "
          "af_alg is missing or blocked");
    }
    throw Unavailable(
        fmt::format("this process may not open an AF_ALG socket ({}), as in many containers",
                    error.code().message()));
  }
}

const std::vector<Route>& routes_of(Mode mode) { return remembered(find_routes, mode); }

const Route& usual_route(Mode mode) {
  const std::vector<Route>& routes = routes_of(mode);
  const auto rank = [](const Route& route) {
    return std::pair(!route.why_closed.empty(),
                     !route.why_closed.empty() && route.driver.is_asynchronous);
  };
  return *std::ranges::min_element(routes, {}, rank);
}

const Route& route_to(const std::string& driver) { return remembered(find_route_to, driver); }

}  // namespace aesbench::linux
