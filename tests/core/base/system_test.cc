#include <sched.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/base/allocator.h"
#include "core/base/cores.h"
#include "core/base/cpu.h"
#include "core/base/file.h"
#include "gmock/gmock.h"

namespace tenon {
namespace {

using testing::HasSubstr;

std::string Write(const std::string& relative, std::string_view text) {
  const std::filesystem::path path = testing::TempDir() + relative;
  std::filesystem::create_directories(path.parent_path());
  EXPECT_TRUE(ReplaceFile(path, text).ok());
  return path;
}

TEST(Allocator, CountsAlignsAndHoldsToItsLimit) {
  const auto allocator = std::make_shared<Allocator>(Allocator::Hooks(), 1000);
  {
    const absl::StatusOr<Buffer> first = Buffer::Allocate(allocator, 600);
    ASSERT_TRUE(first.ok());
    EXPECT_EQ(reinterpret_cast<uintptr_t>(first->data()) % kAlignment, 0);
    EXPECT_EQ(allocator->bytes_in_use(), 600 + kSpareBytes);
    const absl::Status second = Buffer::Allocate(allocator, 600).status();
    EXPECT_TRUE(absl::IsResourceExhausted(second));
    EXPECT_THAT(second.message(), HasSubstr("memory limit of 1000"));
  }
  EXPECT_EQ(allocator->bytes_in_use(), 0);
  EXPECT_EQ(allocator->peak_bytes(), 600 + kSpareBytes);
  EXPECT_TRUE(absl::IsResourceExhausted(Buffer::Allocate(allocator, SIZE_MAX - 8).status()));
}

TEST(File, ErrorsNameThePathAndTheCause) {
  const absl::Status missing = ReadFile(testing::TempDir() + "absent").status();
  EXPECT_TRUE(absl::IsNotFound(missing));
  EXPECT_THAT(missing.message(), HasSubstr("absent': No such file"));
  EXPECT_THAT(ReadFile(testing::TempDir()).status().message(), HasSubstr("is a folder"));
  char bytes[8];
  EXPECT_THAT(File::Open(Write("short", "abc"))->ReadAt(1, 8, bytes).message(),
              HasSubstr("cut off"));
}

TEST(File, ReplacingLeavesAnOpenReaderItsOldContents) {
  const std::string path = Write("replaced/file", "old");
  absl::StatusOr<File> reader = File::Open(path);
  Write("replaced/file", std::string(10000, 'n'));
  EXPECT_EQ(*reader->ReadToEnd(), "old");
  EXPECT_EQ(*ReadFile(path), std::string(10000, 'n'));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(testing::TempDir() + "replaced"), {}),
            1);
}

TEST(AvailableCores, FollowsTheQuotaOfAnyAncestorGroup) {
  const int unlimited = AvailableCores(testing::TempDir() + "nothing");
  Write("v2/proc/self/cgroup", "0::/a/b\n");
  Write("v2/sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(AvailableCores(testing::TempDir() + "v2"), unlimited);
  Write("v2/sys/fs/cgroup/a/cpu.max", "50000 100000\n");
  EXPECT_EQ(AvailableCores(testing::TempDir() + "v2"), 1);

  Write("v1/proc/self/cgroup", "3:cpuset:/x\n2:cpu,cpuacct:/docker/abc\n");
  Write("v1/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  Write("v1/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(AvailableCores(testing::TempDir() + "v1"), 1);
}

TEST(AvailableCores, FollowsTheAffinityMask) {
  cpu_set_t before;
  cpu_set_t one;
  sched_getaffinity(0, sizeof(before), &before);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  EXPECT_EQ(AvailableCores(), 1);
  sched_setaffinity(0, sizeof(before), &before);
}

}  // namespace
}  // namespace tenon
