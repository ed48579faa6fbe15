// NumPy's .npy format.
#ifndef TENON_CORE_REPORT_NPY_H_
#define TENON_CORE_REPORT_NPY_H_

#include <string>

#include "core/select/context.h"
#include "core/tensor/view.h"

namespace tenon::report {

// The contents of a file. A dtype that NumPy lacks becomes f32.
absl::StatusOr<std::string> EncodeNpy(const View& dense, const ContextPtr& context);

}  // namespace tenon::report

#endif  // TENON_CORE_REPORT_NPY_H_
