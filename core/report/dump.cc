#include "core/report/dump.h"

#include "core/base/os/file.h"
#include "core/base/os/path.h"
#include "core/report/escape.h"
#include "core/report/npy.h"
#include "core/report/output_observer.h"

namespace tenon::report {

absl::Status RunAndDump(Runner& runner, std::span<const NamedView> inputs,
                        const std::string& folder) {
  TENON_RETURN_IF_ERROR(MakeEmptyFolder(folder));
  size_t count = 0;
  const auto write = [&](const StepReport&, std::span<const NamedView> outputs) -> absl::Status {
    for (const NamedView& output : outputs) {
      const std::string path = absl::StrCat(folder, "/", absl::Dec(count++, absl::kZeroPad5), "_",
                                            FileStem(output.name), ".npy");
      TENON_ASSIGN_OR_RETURN(const std::string file,
                             EncodeNpy(output.view, runner.model().context()));
      TENON_RETURN_IF_ERROR(ReplaceFile(path, file));
    }
    return absl::OkStatus();
  };
  OutputObserver observer(write);
  return runner.Run(inputs, {}, &observer);
}

}  // namespace tenon::report
