#include "tests/faults/disk.h"

#include <sched.h>
#include <sys/mount.h>

#include <string>

#include "tests/e2e/process.h"

namespace tabgen {
namespace {

constexpr uintmax_t kBytes = uintmax_t{4} << 30U;

std::string SizeOption(uintmax_t bytes) { return "size=" + std::to_string(bytes); }

}  // namespace

Disk::Disk()
    : is_mounted_(unshare(CLONE_NEWNS) == 0 &&
                  mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                  mount("tmpfs", path().c_str(), "tmpfs", 0, SizeOption(kBytes).c_str()) == 0) {}

Disk::~Disk() {
  if (is_mounted_) umount2(path().c_str(), MNT_DETACH);
}

void Disk::Fill() const {
  // This fails if more is written between the two calls.
  Await(
      [this] {
        const std::filesystem::space_info space = std::filesystem::space(path());
        return Resize(space.capacity - space.free);
      },
      "the disk to shrink");
}

void Disk::Free() const {
  if (!Resize(kBytes)) throw std::system_error(errno, std::generic_category());
}

bool Disk::Resize(uintmax_t bytes) const {
  return mount(nullptr, path().c_str(), nullptr, MS_REMOUNT, SizeOption(bytes).c_str()) == 0;
}

}  // namespace tabgen
