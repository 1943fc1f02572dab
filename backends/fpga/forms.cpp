#include "fpga/forms.hpp"

#include <fmt/format.h>

#include "aesbench/error.hpp"

namespace aesbench::fpga {

std::vector<std::string> form_names() { return {"full", "gcm128", "xts128", "encrypt128"}; }

std::string why_form_lacks(Cipher cipher, const Settings& settings) {
  const std::string& form = settings.text("form");
  const auto unless = [&](bool has_mode, std::string_view ciphers) {
    return has_mode && cipher.key_bits == 128
               ? ""
               : fmt::format(
                     "fpga.form={} supports only {}; change --cipher, or use fpga.form=full", form,
                     ciphers);
  };
  if (form == "gcm128") return unless(cipher.mode == Mode::gcm, "aes-128-gcm");
  if (form == "xts128") return unless(cipher.mode == Mode::xts, "aes-128-xts");
  if (form == "encrypt128") return unless(cipher.streams(), "AES-128 in ECB, CBC and CTR");
  return "";
}

Design design_of(const std::string& kernel, const Settings& settings, bool wants_slots) {
  const std::string& form = settings.text("form");
  if (kernel == "lite") return Design::lite;
  if (kernel == "iterative") return form == "encrypt128" ? Design::iterative128 : Design::iterative;
  if (kernel != "pipelined") throw InputError(fmt::format("fpga has no kernel '{}'", kernel));
  if (form == "gcm128") return Design::gcm128;
  if (form == "xts128") return Design::xts128;
  if (form == "encrypt128") return Design::pipelined128;
  return wants_slots ? Design::batch : Design::pipelined;
}

}  // namespace aesbench::fpga
