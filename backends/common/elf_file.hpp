// The reader of ELF files. The files are users', so no offset in one is trusted.
#pragma once

#include <elf.h>
#include <fmt/format.h>

#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

#include "aesbench/error.hpp"

namespace aesbench::common {

// Whether the bytes begin as an ELF file does, however few they are.
inline bool begins_as_elf(std::string_view bytes) {
  return !bytes.empty() && std::string_view(ELFMAG).starts_with(bytes.substr(0, SELFMAG));
}

// Takes the file to have words of that many bits, in this machine's byte order; header() tells
// whether it has. Each call throws InputError if the file ends before the part that it reads.
template <int Bits>
class ElfFile {
 public:
  using Header = std::conditional_t<Bits == 32, Elf32_Ehdr, Elf64_Ehdr>;
  using Segment = std::conditional_t<Bits == 32, Elf32_Phdr, Elf64_Phdr>;
  using Section = std::conditional_t<Bits == 32, Elf32_Shdr, Elf64_Shdr>;
  using Entry = std::conditional_t<Bits == 32, Elf32_Sym, Elf64_Sym>;

  struct Symbol {
    Entry entry;
    std::string_view names;  // the string table, from this symbol's name on

    std::string_view name(std::size_t max_bytes = std::string_view::npos) const {
      const std::string_view start = names.substr(0, max_bytes);
      return start.substr(0, start.find('\0'));
    }
  };

  // `bytes` must outlive this, and all that it gives.
  explicit ElfFile(std::string_view bytes)
      : bytes_(bytes), header_(records<Header>(0, 1, "the ELF header")[0]) {}

  const Header& header() const { return header_; }

  // Those that are loaded into memory.
  std::vector<Segment> segments() const {
    auto all = records<Segment>(header_.e_phoff, header_.e_phnum, "the segment table");
    std::erase_if(all, [](const Segment& it) { return it.p_type != PT_LOAD || it.p_memsz == 0; });
    return all;
  }

  std::string_view contents(const Segment& segment) const {
    return slice(segment.p_offset, segment.p_filesz, "a segment");
  }

  // `table_type` is SHT_SYMTAB or SHT_DYNSYM. A file without that table has none.
  std::vector<Symbol> symbols(unsigned table_type) const {
    const auto sections = records<Section>(header_.e_shoff, header_.e_shnum, "the section table");
    for (const Section& table : sections) {
      if (table.sh_type == table_type && table.sh_link < sections.size()) {
        return symbols_in(table, sections[table.sh_link]);
      }
    }
    return {};
  }

 private:
  std::vector<Symbol> symbols_in(const Section& table, const Section& strings) const {
    const std::string_view names = slice(strings.sh_offset, strings.sh_size, "the string table");
    const std::uint64_t count = table.sh_size / sizeof(Entry);
    std::vector<Symbol> found;
    for (const Entry& entry : records<Entry>(table.sh_offset, count, "the symbol table")) {
      if (entry.st_name < names.size()) found.push_back({entry, names.substr(entry.st_name)});
    }
    return found;
  }

  std::string_view slice(std::uint64_t offset, std::uint64_t bytes, const char* what) const {
    if (bytes == 0) return {};
    if (offset > bytes_.size() || bytes > bytes_.size() - offset) {
      throw InputError(fmt::format("the file is truncated: it has {} bytes, and {} ends at byte {}",
                                   bytes_.size(), what, offset + bytes));
    }
    return bytes_.substr(offset, bytes);
  }

  template <typename Record>
  std::vector<Record> records(std::uint64_t offset, std::uint64_t count, const char* what) const {
    const std::string_view bytes = slice(offset, count * sizeof(Record), what);
    std::vector<Record> result(count);
    if (count != 0) std::memcpy(result.data(), bytes.data(), bytes.size());
    return result;
  }

  std::string_view bytes_;
  Header header_;
};

using NativeElfFile = ElfFile<8 * sizeof(void*)>;

}  // namespace aesbench::common
