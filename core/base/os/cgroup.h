// The control groups that limit this process, of version 1 or 2.
#ifndef TENON_CORE_BASE_OS_CGROUP_H_
#define TENON_CORE_BASE_OS_CGROUP_H_

#include <string>
#include <string_view>
#include <vector>

namespace tenon {

// Whether the system has them, and /proc.
#ifdef __linux__
inline constexpr bool kHasCgroups = true;
#else
inline constexpr bool kHasCgroups = false;
#endif

// The folders of the process's group for a controller, such as "cpu", and of each ancestor that it
// can see, since their limits bind too. `root` is put before every path, for tests.
std::vector<std::string> CgroupFolders(std::string_view controller, const std::string& root);

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_CGROUP_H_
