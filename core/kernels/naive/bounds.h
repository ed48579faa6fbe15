// Checks the positions and lengths that arrive as data, before a kernel relies on them.
#ifndef TENON_CORE_KERNELS_NAIVE_BOUNDS_H_
#define TENON_CORE_KERNELS_NAIVE_BOUNDS_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/algorithm.h"
#include "core/kernels/naive/elements.h"

namespace tenon::naive {

// Refuses an integer input with a value outside [least, most]. Passes one that is absent.
inline absl::Status CheckValues(const KernelArgs& args, size_t input, int64_t least, int64_t most) {
  absl::Status status;
  if (!args.inputs[input].present()) return status;
  const Integers values(args.inputs[input]);
  ForEachIndex(values.view().shape, [&](const Dims& index) {
    const int64_t value = values.Get(index);
    if (!status.ok() || (value >= least && value <= most)) return;
    status = InvalidError("input '", args.problem.op->def().input(input).name,
                          "' must hold values from ", least, " to ", most, ", got ", value, " at ",
                          index);
  });
  return status;
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_BOUNDS_H_
