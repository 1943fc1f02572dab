#include "fpga/user/port_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <sstream>
#include <vector>

#include "aesbench/error.hpp"

namespace aesbench::fpga {
namespace {

constexpr std::string_view input = "input";
constexpr std::string_view output = "output";

struct Port {
  std::string_view direction;
  int bits = 1;
  int most_bits = bits;
};

using PortList = std::map<std::string, Port>;

PortList stream_ports() {
  return {{"aclk", {input}},
          {"aresetn", {input}},
          {"s_axis_tdata", {input, 128}},
          {"s_axis_tkeep", {input, 16}},
          {"s_axis_tlast", {input}},
          {"s_axis_tvalid", {input}},
          {"s_axis_tready", {output}},
          {"m_axis_tdata", {output, 128}},
          {"m_axis_tkeep", {output, 16}},
          {"m_axis_tlast", {output}},
          {"m_axis_tvalid", {output}},
          {"m_axis_tready", {input}}};
}

PortList register_ports() {
  return {{"s_axi_awaddr", {input, 6, 32}}, {"s_axi_awvalid", {input}},
          {"s_axi_awready", {output}},      {"s_axi_wdata", {input, 32}},
          {"s_axi_wstrb", {input, 4}},      {"s_axi_wvalid", {input}},
          {"s_axi_wready", {output}},       {"s_axi_bresp", {output, 2}},
          {"s_axi_bvalid", {output}},       {"s_axi_bready", {input}},
          {"s_axi_araddr", {input, 6, 32}}, {"s_axi_arvalid", {input}},
          {"s_axi_arready", {output}},      {"s_axi_rdata", {output, 32}},
          {"s_axi_rvalid", {output}},       {"s_axi_rready", {input}}};
}

std::string_view direction_of(std::string_view macro) {
  if (macro.starts_with("INOUT")) return "inout";
  return macro.starts_with("IN") ? input : output;
}

// Its lines look like `VL_INW(&s_axis_tdata,127,0,4);`.
PortList ports_in(const std::string& header) {
  PortList ports;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    char kind[16];
    char name[64];
    int high = 0;
    int low = 0;
    // NOLINTNEXTLINE(cert-err34-c): Verilator wrote the numbers
    if (std::sscanf(line.c_str(), " VL_%15[^(](&%63[^,],%d,%d", kind, name, &high, &low) != 4)
      continue;
    ports[name] = {direction_of(kind), high - low + 1};
  }
  return ports;
}

std::string described(const Port& port) {
  if (port.most_bits > port.bits) {
    return fmt::format("an {} of {} to {} bits", port.direction, port.bits, port.most_bits);
  }
  return fmt::format("an {} of {} bit{}", port.direction, port.bits, port.bits > 1 ? "s" : "");
}

}  // namespace

Ports check_ports(const std::string& header) {
  const PortList found = ports_in(header);
  const bool has_registers =
      std::ranges::any_of(found, [](const auto& port) { return port.first.starts_with("s_axi_"); });
  PortList wanted = stream_ports();
  if (has_registers) wanted.merge(register_ports());
  if (found.contains("refused")) wanted["refused"] = {output};

  std::vector<std::string> missing;
  std::vector<std::string> faults;
  for (const auto& [name, port] : wanted) {
    const auto own = found.find(name);
    if (own == found.end()) {
      missing.push_back(name);
    } else if (own->second.direction != port.direction || own->second.bits < port.bits ||
               own->second.bits > port.most_bits) {
      faults.push_back(fmt::format("its port {} is {}, and must be {}", name,
                                   described(own->second), described(port)));
    }
  }
  if (!missing.empty()) {
    faults.push_back(
        fmt::format("its top module lacks the port{} {} (fpga.top can name another module)",
                    missing.size() > 1 ? "s" : "", fmt::join(missing, ", ")));
  }
  if (!faults.empty()) throw InputError(fmt::to_string(fmt::join(faults, "; ")));
  return has_registers ? Ports::stream : Ports::burst;
}

}  // namespace aesbench::fpga
