#include "ipsecmb/library.hpp"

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
  if (isa == "auto") {
    library.find(begin_with_best_, "init_mb_mgr_auto");
  } else {
    library.find(begin_with_chosen_, "init_mb_mgr_sse");
  }
}

IMB_MGR& Library::manager() const {
  using Manager = std::unique_ptr<IMB_MGR, decltype(free_)>;
  thread_local std::map<const Library*, Manager> managers;
  thread_local std::pair<const Library*, IMB_MGR*> last_used;
  if (last_used.first == this) return *last_used.second;
  if (!managers.contains(this)) {
    Manager made(allocate_(0), free_);
    if (!made) throw DeviceError("alloc_mb_mgr failed");
    begin_with_best_ != nullptr ? begin_with_best_(made.get(), nullptr)
                                : begin_with_chosen_(made.get());
    if (const int error = error_(made.get()); error != 0) throw Unavailable(error_text_(error));
    managers.emplace(this, std::move(made));
  }
  last_used = {this, managers.at(this).get()};
  return *last_used.second;
}

void Library::fail() const {
  throw DeviceError(fmt::format("ipsec-mb: {}", error_text_(error_(&manager()))));
}

}  // namespace aesbench::ipsecmb
