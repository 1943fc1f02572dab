// Verilator must read a package or a macro before whatever uses it.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "fpga/user/design_files.hpp"

namespace aesbench::fpga {

class ReadingOrder {
 public:
  void add_source(const std::filesystem::path& file, std::string_view text);
  // It is read only if nothing includes it, and something needs its macros.
  void add_header(const std::filesystem::path& file, std::string_view text);

  // Throws InputError where the order would decide a macro's value.
  Paths files();

 private:
  struct File {
    bool is_source = false;
    bool has_code = false;  // more than macros
    std::set<std::string> packages, packages_used, macros_used;
    std::map<std::string, std::string> macros;  // with their values
  };

  void scan(File& file, std::string_view text);
  void find_macros();
  void list(const std::filesystem::path& path);

  std::map<std::filesystem::path, File> files_;
  std::set<std::filesystem::path> included_names_;
  std::map<std::string, std::filesystem::path> file_of_package_, file_of_macro_;
  std::set<std::filesystem::path> seen_;
  Paths in_order_;
};

}  // namespace aesbench::fpga
