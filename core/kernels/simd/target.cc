#include "core/kernels/simd/target.h"

#include "core/kernels/simd/product/gemm_rows.h"
#include "hwy/targets.h"

namespace tenon::simd {

std::string_view TargetName() { return hwy::TargetName(BestGemmRows().target); }

}  // namespace tenon::simd
