// A small disk in memory, which can be made to run full.
#pragma once

#include <filesystem>

#include "tests/temp_folder.h"

namespace tabgen {

// Only the calling thread sees it, with the threads and programs that it starts afterwards.
class Disk {
 public:
  Disk();
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk();

  // False without the right to mount. The disk is then a plain folder, and cannot be filled.
  bool is_mounted() const { return is_mounted_; }
  const std::filesystem::path& path() const { return folder_.path(); }

  // From now until Free, a write that needs another block fails with ENOSPC.
  void Fill() const;
  void Free() const;

 private:
  bool Resize(uintmax_t bytes) const;

  const TempFolder folder_;
  const bool is_mounted_;
};

}  // namespace tabgen
