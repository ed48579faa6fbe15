#include "core/kernels/bounds.h"

#include "core/base/interrupt.h"
#include "core/tensor/element.h"

namespace tenon {

absl::Status CheckValues(const KernelArgs& args, size_t input, int64_t least, int64_t most) {
  const View& values = args.inputs[input];
  if (!values.present() || values.empty()) return absl::OkStatus();
  const ElementLoader<int64_t> load = LoaderFor<int64_t>(values.dtype);
  Dims index = Dims::Filled(values.rank(), 0);
  InterruptPoller poller;
  do {
    if (poller.Interrupted()) return CheckInterrupt();
    const int64_t value = load(values.data, values.OffsetOf(index));
    if (value < least || value > most) {
      return InvalidError("input '", args.problem.op->def().input(input).name,
                          "' must hold values from ", least, " to ", most, ", got ", value, " at ",
                          index);
    }
  } while (NextIndex(values.shape, index));
  return absl::OkStatus();
}

}  // namespace tenon
