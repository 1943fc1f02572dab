#include "fpga/user/build.hpp"

#include "common/user_files.hpp"
#include "embedded/aesbench_fpga.hpp"
#include "fpga/user/preprocess.hpp"
#include "fpga/user/sources.hpp"
#include "fpga/user/tools.hpp"

namespace aesbench::fpga {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Builder {
 public:
  Builder(const std::string& path, const std::string& top)
      : design_(find_design(fs::absolute(path))), top_(top.empty() ? design_.top : top) {
    if (top_.starts_with('-'))
      throw InputError(fmt::format("fpga.top='{}' is not a valid module name", top_));
    std::string root = workshop_.run({"verilator", "--getenv", "VERILATOR_ROOT"});
    root.resize(root.find_last_not_of('\n') + 1);
    compiler_ = {"g++", "-std=c++20", "-O1", "-w", "-fPIC", "-fvisibility=hidden", "-pthread"};
    tools_ = fmt::format(
                 "{}\n{}{}{}", fmt::join(compiler_, " "), workshop_.run({"verilator", "--version"}),
                 workshop_.run({"g++", "--version"}), workshop_.run({"g++", "-dumpmachine"})) +
             std::string(embedded::fpga_runtime());
    compiler_ = compiler_ + Words{"-I" + root + "/include", "-I" + root + "/include/vltstd",
                                  "-I" + workshop_.folder().string()};
  }

  BuiltCore build(const std::string& trace) {
    const Preprocessed source = preprocess(workshop_, design_);
    for (const fs::path& file : source.files) {
      if (std::error_code absent; fs::equivalent(file, trace, absent)) {
        throw InputError(
            fmt::format("fpga.trace='{}' would replace the core's file '{}'; pick another name",
                        trace, file.string()));
      }
    }
    const std::string digest =
        common::sha256_in_hex(fmt::format("{}{}", source.text, fmt::join(design_.options, "\n")));
    const std::string name = common::sha256_in_hex(
        fmt::format("{}\n{}\n{}{}{}{}", digest, top_, tools_, embedded::fpga_ports(),
                    embedded::fpga_verilated_rtl(), embedded::fpga_entry()));
    const auto library_for = [&](Ports ports) {
      return workshop_.cache() / (name + (ports == Ports::stream ? "-stream.so" : "-burst.so"));
    };
    for (const Ports ports : {Ports::stream, Ports::burst}) {
      if (fs::exists(library_for(ports))) return {library_for(ports), ports, digest};
    }
    verilate();
    const Ports ports =
        check_ports(common::read_program_file(model() / "Vcore.h", max_source_bytes));
    compile_to(library_for(ports));
    return {library_for(ports), ports, digest};
  }

 private:
  fs::path model() const { return workshop_.folder() / "model"; }

  void verilate() const {
    Words command = {"verilator", "--cc", "--prefix", "Vcore", "--Mdir", model()};
    command = command + Words{"-O3", "--output-split-cfuncs", "2000", "--no-timing", "--assert"};
    command = command + Words{"--trace", "--trace-depth", "1"};
    command = command + Words{"-Wno-fatal", "-Wno-lint", "-Wno-style", "-Werror-INFINITELOOP"};
    command = command + (top_.empty() ? Words{"-Werror-MULTITOP"} : Words{"--top-module", top_});
    try {
      workshop_.run(command + verilator_arguments(design_));
    } catch (const InputError& error) {
      if (std::string_view(error.what()).find("MULTITOP") == std::string_view::npos) throw;
      throw InputError("it has several top modules; name yours with --set fpga.top=MODULE");
    }
  }

  // It takes longer to compile than a small core does, so every core shares it.
  fs::path runtime() const {
    fs::path object = workshop_.cache() / (common::sha256_in_hex(tools_) + "-runtime.o");
    if (!fs::exists(object)) make(object, embedded::fpga_runtime(), {"-c"});
    return object;
  }

  void compile_to(const fs::path& library) const {
    workshop_.write("fpga/ports.hpp", embedded::fpga_ports());
    workshop_.write("fpga/verilated_rtl.hpp", embedded::fpga_verilated_rtl());
    std::string text(embedded::fpga_entry());
    for (const fs::directory_entry& entry : fs::directory_iterator(model())) {
      const fs::path& file = entry.path();
      if (file.extension() == ".cpp")
        text += fmt::format("#include \"{}\"\n", file.filename().string());
    }
    make(library, text, {"-shared", "-Wl,--no-undefined", "-I" + model().string(), runtime()});
  }

  // Another run may be at the same work, so the cache gets only whole files.
  void make(const fs::path& product, std::string_view text, const Words& options) const {
    const fs::path draft = workshop_.folder() / "draft";
    workshop_.write("all.cpp", text);
    workshop_.run(compiler_ + Words{workshop_.folder() / "all.cpp", "-o", draft} + options);
    fs::rename(draft, product);
  }

  DesignFiles design_;
  std::string top_;
  Workshop workshop_;
  Words compiler_;
  std::string tools_;  // all that shapes a build but the design
};

}  // namespace

BuiltCore build_core(const std::string& path, const std::string& top, const std::string& trace) {
  try {
    return Builder(path, top).build(trace);
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("'{}': {}", error.path1().string(), error.code().message()));
  }
}

}  // namespace aesbench::fpga
