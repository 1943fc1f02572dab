#include "ipsecmb/library.hpp"

#include "aesbench/cpu.hpp"

namespace aesbench::ipsecmb {

using common::LoadedLibrary;

Library::Library(const std::string& path, const std::string& isa) {
  const LoadedLibrary library =
      path.empty() ? LoadedLibrary::linked("ipsecmb", imb_get_version_str())
                   : LoadedLibrary::at("ipsecmb", path, LoadedLibrary::Isolation::whole);
  decltype(&imb_get_version) version_number = nullptr;
  library.find(version_number, "imb_get_version");
  library.find(version_, "imb_get_version_str");
  // Its jobs, keys and managers change their layout from one minor version to the next.
  if (version_number() >> 8 != IMB_VERSION_NUM >> 8) {
    library.refuse(fmt::format(
        "it is version {}, and this aesbench was built for {}; build it against that version, with "
        "CMake's ipsecmb_INCLUDE_DIR and ipsecmb_LIBRARY",
        version(), IMB_VERSION_STR));
  }
  digest_pair_ = common::digest_pair(path);
  library.find(allocate_, "alloc_mb_mgr");
  library.find(free_, "free_mb_mgr");
  library.find(error_, "imb_get_errno");
  library.find(error_text_, "imb_get_strerror");
  if (IMB_VERSION_NUM >= IMB_VERSION(1, 4, 0)) library.find(set_session_, "imb_set_session");
  if (isa == "sse") {
    library.find(begin_as_asked_, "init_mb_mgr_sse");
  } else if (isa == "256" && cpu_has().avx512f) {
    library.find(begin_as_asked_, "init_mb_mgr_avx2");
  } else {
    library.find(begin_with_best_, "init_mb_mgr_auto");
  }
  // No flag hides VAES, but all the code that uses it needs GFNI too. What is left is the code that
  // the library picks on a Skylake.
  if (isa == "128" && (allocate(0)->features & IMB_FEATURE_VAES) != 0) flags_ = IMB_FLAG_GFNI_OFF;
}

Library::Manager Library::allocate(std::uint64_t flags) const {
  Manager made(allocate_(flags), free_);
  if (!made) throw DeviceError("alloc_mb_mgr failed");
  return made;
}

IMB_MGR& Library::manager() const {
  thread_local std::map<const Library*, Manager> managers;
  thread_local std::pair<const Library*, IMB_MGR*> last_used;
  if (last_used.first == this) return *last_used.second;
  if (!managers.contains(this)) {
    Manager made = allocate(flags_);
    begin_with_best_ != nullptr ? begin_with_best_(made.get(), nullptr)
                                : begin_as_asked_(made.get());
    if (const int error = error_(made.get()); error != 0) throw Unavailable(error_text_(error));
    managers.emplace(this, std::move(made));
  }
  last_used = {this, managers.at(this).get()};
  return *last_used.second;
}

void Library::set_session(IMB_JOB& job) const {
  if (set_session_ != nullptr) set_session_(&manager(), &job);
}

void Library::fail() const {
  throw DeviceError(fmt::format("ipsec-mb: {}", error_text_(error_(&manager()))));
}

}  // namespace aesbench::ipsecmb
