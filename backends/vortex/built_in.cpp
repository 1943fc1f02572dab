#include "vortex/built_in.hpp"

#include <fmt/format.h>

#include "aesbench/chain.hpp"
#include "embedded/aesbench_vortex.hpp"

namespace aesbench::vortex {
namespace {

template <std::string_view (*File)()>
std::shared_ptr<const Program> parsed() {
  static const auto program = std::make_shared<const Program>(parse_program(File()));
  return program;
}

}  // namespace

// Sets share a file where the wider one has nothing that the kernel would use.
std::shared_ptr<const Program> built_in_program(const std::string& kernel, Isa isa) {
  using namespace embedded;
  const bool paper = isa == Isa::paper;
  if (kernel == "tuned" && isa == Isa::custom) return parsed<vortex_tuned_custom>();
  if (kernel == "tuned") return paper ? parsed<vortex_tuned_paper>() : parsed<vortex_tuned>();
  if (kernel == "native") return paper ? parsed<vortex_native_paper>() : parsed<vortex_native>();
  if (kernel == "software") return parsed<vortex_software>();
  if (kernel == "ttable") return parsed<vortex_ttable>();
  throw InputError(fmt::format("vortex has no kernel '{}'", kernel));
}

bool has_burst_kernel(const std::string& kernel) { return kernel == "tuned" || kernel == "ttable"; }

BurstKernel built_in_burst_kernel(const std::string& kernel, Isa isa) {
  using namespace embedded;
  if (!has_burst_kernel(kernel)) {
    throw Unsupported(fmt::format(
        "vortex:{} runs only ECB, CBC and CTR; use vortex:tuned for XTS and GCM", kernel));
  }
  if (kernel == "ttable") {
    const bool has_clmul = (only(isa) & since_zbkc) != 0;
    return {has_clmul ? parsed<vortex_ttable_bursts_zbkc>() : parsed<vortex_ttable_bursts>()};
  }
  const auto with_two_lanes = [](std::shared_ptr<const Program> program) {
    return BurstKernel{.program = std::move(program), .lanes = 2};
  };
  if (isa == Isa::paper) return with_two_lanes(parsed<vortex_tuned_bursts_paper>());
  if (isa == Isa::zbkc) return with_two_lanes(parsed<vortex_tuned_bursts_zbkc>());
  if (isa == Isa::custom) return with_two_lanes(parsed<vortex_tuned_bursts_custom>());
  return with_two_lanes(parsed<vortex_tuned_bursts>());
}

// The functions are named as ecb_encrypt_128, or ecb_encrypt_any for all key sizes.
bool serves_another_case(std::string_view function, const Request& request) {
  const std::string_view direction = function.substr(std::min<std::size_t>(3, function.size()));
  if (!direction.starts_with("_encrypt_") && !direction.starts_with("_decrypt_")) return false;
  const bool inverse = uses_inverse_cipher(request.cipher.mode, request.direction);
  const std::string stem = to_string(request.cipher.mode) + (inverse ? "_decrypt_" : "_encrypt_");
  return function != stem + "any" && function != stem + std::to_string(request.cipher.key_bits);
}

}  // namespace aesbench::vortex
