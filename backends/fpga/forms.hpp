// The setting fpga.form, which runs a smaller design that has been routed in place of the full one.
#pragma once

#include <string>
#include <vector>

#include "aesbench/cipher.hpp"
#include "aesbench/settings.hpp"
#include "fpga/rtl.hpp"

namespace aesbench::fpga {

// The default first.
std::vector<std::string> form_names();

// Empty if the form has the cipher.
std::string why_form_lacks(Cipher cipher, const Settings& settings);

// `wants_slots` picks between the two modules of the full `pipelined`.
Design design_of(const std::string& kernel, const Settings& settings, bool wants_slots);

}  // namespace aesbench::fpga
