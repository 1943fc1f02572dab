#include <fmt/format.h>

#include <algorithm>

#include "common/cpu_backend.hpp"
#include "native/context.hpp"

namespace aesbench::native {
namespace {

struct Choice {
  const char* name;
  const char* summary;
  const char* needs = "";
  bool constant_time = false;
  Routines (*routines)(Mode, Direction) = nullptr;  // null if this CPU cannot run it
  Routines (*with_avx)(Mode, Direction) = nullptr;  // a faster build of the same, if it can
};

// `auto` takes the first that runs. That is the fastest in constant time, since `bitsliced` always
// does.
std::vector<Choice> detect_choices() {
  Choice vaes512{"vaes512", "VAES on four blocks", "AVX-512, VAES and VPCLMULQDQ", true};
  Choice vaes256{"vaes256", "VAES on two blocks", "AVX2, VAES and VPCLMULQDQ", true};
  Choice aesni{"aesni", "AES-NI", "AES-NI, PCLMULQDQ and SSE4.1", true};
  Choice armv8{"armv8", "the ARMv8 cryptography extension", "ARMv8's AES and PMULL", true};
  Choice bitsliced{"bitsliced", "logic gates on vectors, with no tables", "", true,
                   bitsliced_routines};
  [[maybe_unused]] const CpuHas& has = cpu_has();
#if defined(__x86_64__)
  const bool narrow = has.aes && has.carryless_multiply && has.sse4_1;
  const bool wide = narrow && has.avx2 && has.vaes && has.vpclmulqdq;
  if (wide && has.avx512f && has.avx512bw && has.avx512vl && has.bmi2)
    vaes512.routines = vaes512_routines;
  if (wide) vaes256.routines = vaes256_routines;
  if (narrow) aesni.routines = aesni_routines;
  if (narrow && has.avx) aesni.with_avx = aesni_avx_routines;
  if (has.avx2) bitsliced.with_avx = bitsliced_avx2_routines;
#elif defined(__aarch64__) || defined(__arm__)
  if (has.aes && has.carryless_multiply) armv8.routines = armv8_routines;
#endif
#if defined(__arm__)
  if (has.neon) bitsliced.routines = bitsliced_neon_routines;
#endif
  return {vaes512,
          vaes256,
          aesni,
          armv8,
          bitsliced,
          {"ttable", "four look-up tables", "", false, ttable_routines},
          {"textbook", "FIPS 197 byte by byte, the papers' plain C baseline", "", false,
           textbook_routines}};
}

const std::vector<Choice>& choices() {
  static const std::vector<Choice> all = detect_choices();
  return all;
}

const Choice& choose(const std::string& kernel) {
  const Choice& choice =
      *std::find_if(choices().begin(), choices().end(), [&](const Choice& known) {
        return kernel == "auto" ? known.routines != nullptr : kernel == known.name;
      });
  if (choice.routines == nullptr)
    throw Unavailable(fmt::format("it needs a CPU with {}", choice.needs));
  return choice;
}

Routines routines_of(const Request& request) {
  const Choice& choice = choose(request.kernel);
  const bool avx = choice.with_avx != nullptr && request.settings.text("avx") == "auto";
  return (avx ? choice.with_avx : choice.routines)(request.cipher.mode, request.direction);
}

BackendInfo describe() {
  const auto kernel = [](const char* name, const char* summary, bool constant_time) {
    return Kernel{.name = name,
                  .summary = summary,
                  .modes = native_modes(),
                  .constant_time = constant_time,
                  .batch_bytes = {128, 256, 512},
                  .batch_messages = {8, 16, 32}};
  };
  BackendInfo info =
      common::cpu_backend_info("native", "aesbench's own CPU kernels",
                               {kernel("auto", "the first of the others that this CPU can run",
                                       choose("auto").constant_time)});
  info.can_be_deployed = false;
  for (const Choice& choice : choices()) {
    info.kernels.push_back(kernel(choice.name, choice.summary, choice.constant_time));
  }
  info.settings = context_settings();
  return info;
}

class NativeBackend final : public Backend {
 public:
  NativeBackend() : Backend(describe()) {}

  Device probe(const std::string& kernel, const Settings&) const override {
    const Choice& choice = choose(kernel);
    const bool runs_anywhere = std::string_view(choice.needs).empty();
    return {.name = cpu_name(), .kernel = choice.name, .avoids_aes_instructions = runs_anywhere};
  }

  std::unique_ptr<BurstContext> open_bursts(const Request& request,
                                            std::span<const Bytes> keys) const override {
    return open_context(routines_of(request), request, keys);
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<NativeBackend>(); }

}  // namespace aesbench::native
