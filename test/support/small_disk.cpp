#include "test/support/small_disk.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <fstream>

namespace sidekey::test {
namespace {

bool enter_own_mounts() {
  if (::unshare(CLONE_NEWNS) != 0) {
    const auto user = ::getuid();
    const auto group = ::getgid();
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1", user);
    std::ofstream("/proc/self/gid_map") << fmt::format("{0} {0} 1", group);
  }
  return ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

}  // namespace

SmallDisk::SmallDisk(uint64_t bytes) {
  std::filesystem::create_directory(root_);
  if (!enter_own_mounts() ||
      ::mount("tmpfs", root_.c_str(), "tmpfs", 0, fmt::format("size={}", bytes).c_str()) != 0)
    SKIP("this machine does not let the test mount a tmpfs");
}

SmallDisk::~SmallDisk() { ::umount2(root_.c_str(), MNT_DETACH); }

uint64_t SmallDisk::free_bytes() const { return std::filesystem::space(root_).available; }

void SmallDisk::fill(uint64_t bytes_left) const {
  const std::string block(4096, 'x');
  std::ofstream filler(*this / "filler", std::ios::app);
  while (filler && free_bytes() > bytes_left) filler << block << std::flush;
}

void SmallDisk::empty() const { std::filesystem::remove(*this / "filler"); }

}  // namespace sidekey::test
