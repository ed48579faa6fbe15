// Which of the machine's cores this process may use.
#ifndef TENON_CORE_BASE_OS_CORES_H_
#define TENON_CORE_BASE_OS_CORES_H_

#include <string>
#include <vector>

namespace tenon {

// The numbers of the cores in this thread's affinity mask; none if it cannot be read.
std::vector<int> AllowedCores();

// The cores in the affinity mask, lowered to the cgroup's CPU quota. `root` is for tests.
int AvailableCores(const std::string& root = "");

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_CORES_H_
