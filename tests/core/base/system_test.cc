#include <sched.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/base/allocator.h"
#include "core/base/os/cgroup.h"
#include "core/base/os/cores.h"
#include "core/base/os/cpu.h"
#include "core/base/os/file.h"
#include "core/base/os/free_memory.h"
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

// A container sees its own group at the mount point, and there is no "cpu" link to that.
TEST(AvailableCores, FindsAChildGroupWhereverItIsMounted) {
  Write("child/proc/self/cgroup", "2:cpuacct,cpu:/docker/a b/worker\n");
  Write("child/proc/self/mountinfo",
        "30 25 0:27 /docker/a\\040b /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
        "31 25 0:28 /docker/a\\040b /groups/cpu,cpuacct ro master:9 - cgroup none rw,cpuacct,cpu\n"
        "32 25 0:28 /docker/a /elsewhere ro - cgroup cgroup rw,cpuacct,cpu\n");
  const std::string root = testing::TempDir() + "child";
  EXPECT_THAT(CgroupFolders("cpu", root), testing::ElementsAre(root + "/groups/cpu,cpuacct/worker",
                                                               root + "/groups/cpu,cpuacct"));
  Write("child/groups/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  Write("child/groups/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(AvailableCores(root), std::ssize(AllowedCores()));
  Write("child/groups/cpu,cpuacct/worker/cpu.cfs_quota_us", "100000\n");
  Write("child/groups/cpu,cpuacct/worker/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(AvailableCores(root), 1);
}

TEST(FreeMemory, IsTheMachinesLessWhatIsGrantedButUntouched) {
  const std::string root = testing::TempDir() + "machine";
  EXPECT_GT(MeasureFreeMemory(0, root).bytes, int64_t{1} << 50);
  Write("machine/proc/meminfo", "MemTotal: 900 kB\nMemAvailable:   80 kB\nSwapFree: 20 kB\n");
  Write("machine/proc/self/status", "VmRSS:\t 50 kB\nRssAnon:\t 10 kB\nVmSwap:\t 5 kB\n");
  EXPECT_EQ(MeasureFreeMemory(15 << 10, root).bytes, 100 << 10);
  EXPECT_EQ(MeasureFreeMemory(45 << 10, root).bytes, 70 << 10);
  EXPECT_EQ(MeasureFreeMemory(0, root).bound_by, "machine");
}

TEST(FreeMemory, FollowsAnyAncestorGroupOfVersion2) {
  const std::string root = testing::TempDir() + "memory2";
  Write("memory2/proc/meminfo", "MemAvailable: 9000 kB\nSwapFree: 1 kB\n");
  Write("memory2/proc/self/cgroup", "0::/a/b\n");
  Write("memory2/proc/self/mountinfo", "9 1 0:2 / /unified rw shared:4 - cgroup2 cgroup2 rw\n");
  Write("memory2/unified/a/b/memory.max", "max\n");
  EXPECT_EQ(MeasureFreeMemory(0, root).bound_by, "machine");
  Write("memory2/unified/a/memory.max", "50000\n");
  Write("memory2/unified/a/memory.current", "40000\n");
  Write("memory2/unified/a/memory.stat", "anon 9\ninactive_file 3000\nactive_file 200\n");
  EXPECT_EQ(MeasureFreeMemory(0, root).bytes, 13200 + 1024);
  Write("memory2/unified/a/memory.swap.max", "0\n");
  EXPECT_EQ(MeasureFreeMemory(0, root).bytes, 13200);
  EXPECT_EQ(MeasureFreeMemory(0, root).bound_by, "cgroup");
}

TEST(FreeMemory, FollowsAnAncestorOfVersion1ThatItCannotSee) {
  const std::string root = testing::TempDir() + "memory1";
  Write("memory1/proc/self/cgroup", "4:memory:/pod/box\n0::/\n");
  Write("memory1/proc/self/mountinfo", "9 1 0:2 /pod/box /memory rw - cgroup cgroup rw,memory\n");
  Write("memory1/memory/memory.limit_in_bytes", "9223372036854771712\n");
  Write("memory1/memory/memory.usage_in_bytes", "40000\n");
  EXPECT_GT(MeasureFreeMemory(0, root).bytes, int64_t{1} << 50);
  Write("memory1/memory/memory.stat", "hierarchical_memory_limit 50000\ntotal_inactive_file 70\n");
  EXPECT_EQ(MeasureFreeMemory(0, root).bytes, 10070);
}

// Linux would grant each of these, and nothing here touches them.
TEST(Allocator, RefusesBlocksThatTogetherPassWhatIsFree) {
  const size_t tenth = MeasureFreeMemory(0).bytes / 10;
  std::vector<Buffer> blocks;
  absl::Status status;
  while (status.ok() && blocks.size() < 30) {
    absl::StatusOr<Buffer> block = Buffer::Allocate(std::make_shared<Allocator>(), tenth);
    status = block.status();
    if (block.ok()) blocks.push_back(*std::move(block));
  }
  EXPECT_TRUE(absl::IsResourceExhausted(status));
  EXPECT_THAT(status.message(), HasSubstr(" has only "));
  blocks.clear();
  EXPECT_TRUE(Buffer::Allocate(std::make_shared<Allocator>(), tenth).ok());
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
