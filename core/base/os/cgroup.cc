#include "core/base/os/cgroup.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/os/file.h"

namespace tenon {
namespace {

struct Mount {
  std::string folder;
  std::string top_group;  // The group that the folder shows; in a container, the container's own.
};

bool Lists(std::string_view commas, std::string_view word) {
  return absl::StrContains(absl::StrCat(",", commas, ","), absl::StrCat(",", word, ","));
}

bool Holds(std::string_view outer_group, std::string_view group) {
  return absl::StrCat(group, "/").starts_with(absl::StrCat(outer_group, "/"));
}

// An empty controller stands for version 2, which has one hierarchy for all.
Mount FindMount(std::string_view mountinfo, std::string_view controller, std::string_view group) {
  Mount found{controller.empty() ? "/sys/fs/cgroup" : absl::StrCat("/sys/fs/cgroup/", controller)};
  bool shows_group = false;
  for (const std::string_view line : absl::StrSplit(mountinfo, '\n')) {
    // ID, parent, device, root, mount point, options, any tags, "-", type, source, options.
    const std::vector<std::string_view> fields = absl::StrSplit(line, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 6 || fields.end() - dash < 4) continue;
    if (controller.empty() ? dash[1] != "cgroup2"
                           : dash[1] != "cgroup" || !Lists(dash[3], controller)) {
      continue;
    }
    Mount mount;
    if (!absl::CUnescape(absl::StripSuffix(fields[3], "/"), &mount.top_group) ||
        !absl::CUnescape(fields[4], &mount.folder)) {
      continue;
    }
    // A later mount hides an earlier one in the same place.
    const bool shows = Holds(mount.top_group, group);
    if (!shows && shows_group && mount.folder != found.folder) continue;
    found = mount;
    shows_group = shows;
  }
  return found;
}

}  // namespace

std::vector<std::string> CgroupFolders(std::string_view controller, const std::string& root) {
  if (!kHasCgroups) return {};
  const std::string groups = ReadFile(root + "/proc/self/cgroup").value_or("");
  const std::string mountinfo = ReadFile(root + "/proc/self/mountinfo").value_or("");
  std::vector<std::string> folders;
  for (const std::string_view line : absl::StrSplit(groups, '\n')) {
    // ID, controllers, group.
    const std::vector<std::string_view> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3 || !(fields[1].empty() || Lists(fields[1], controller))) continue;
    const std::string_view group = absl::StripSuffix(fields[2], "/");
    const Mount mount = FindMount(mountinfo, fields[1].empty() ? "" : controller, group);
    std::string_view below =
        Holds(mount.top_group, group) ? group.substr(mount.top_group.size()) : "";
    for (; below.starts_with('/'); below = below.substr(0, below.rfind('/'))) {
      folders.push_back(absl::StrCat(root, mount.folder, below));
    }
    folders.push_back(root + mount.folder);
  }
  return folders;
}

}  // namespace tenon
