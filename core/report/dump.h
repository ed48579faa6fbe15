// Writes every step's outputs to a folder, as NumPy's .npy files.
#ifndef TENON_CORE_REPORT_DUMP_H_
#define TENON_CORE_REPORT_DUMP_H_

#include <span>
#include <string>

#include "core/runtime/runner.h"

namespace tenon::report {

// Runs once. The folder is made if it is missing, and must otherwise be empty.
absl::Status RunAndDump(Runner& runner, std::span<const NamedView> inputs,
                        const std::string& folder);

}  // namespace tenon::report

#endif  // TENON_CORE_REPORT_DUMP_H_
