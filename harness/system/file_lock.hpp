#pragma once

#include <string>

namespace aesbench {

// The sole right, among aesbench's processes, to write one file. The lock is on a hidden file
// beside it, since the file itself is replaced. It ends with the process, however that ends.
class FileLock {
 public:
  // Throws InputError at once if another process has it.
  explicit FileLock(const std::string& name);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  // For an owner that was killed, but that the system cannot end.
  static void break_lock_on(const std::string& name);

 private:
  std::string lock_name_;
  int descriptor_ = -1;
};

}  // namespace aesbench
