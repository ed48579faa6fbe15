#include <limits>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/fused/recipe_parts.h"

namespace tenon::naive {
namespace {

using enum KeyMaskParams::Form;

absl::Status RunKeyMask(const KernelArgs& args) {
  const auto& params = args.problem.params<KeyMaskParams>();
  const Integers mask(args.inputs[KeyMaskParams::kMask]);
  const Reals added(args.outputs[0]);
  const Dims& shape = added.view().shape;
  const bool has_flags = params.form == kByKey || params.form == kByQuery;
  ForEachIndex(args.threads, {shape[0], shape[2]}, [&](const Dims& row) {
    const int64_t sample = row[0];
    const int64_t query = row[1];
    const int64_t start = params.form == kEndsAndStarts ? mask.Get({shape[0] + sample}) : 0;
    const int64_t end = has_flags || params.form == kNone ? shape[3] : mask.Get({sample});
    const int64_t flags = params.form == kByQuery ? mask.view().OffsetOf({sample, query, 0})
                          : params.form == kByKey ? mask.view().OffsetOf({sample, 0})
                                                  : 0;
    const int64_t origin = added.view().OffsetOf({sample, 0, query, 0});
    for (int64_t key = 0; key < shape[3]; ++key) {
      const bool seen = has_flags ? mask.Load(flags + key * mask.view().strides.back()) > 0
                                  : start <= key && key < end;
      float value = seen ? 0 : params.filter;
      if (params.causal && query + 1 < shape[2] && key > params.past_keys + query)
        value = std::numeric_limits<float>::lowest();
      added.Store(origin + key * added.view().strides[3], value);
    }
  });
  return absl::OkStatus();
}

constexpr Algorithm kKeyMaskAlgorithms[] = {
    {.name = kName, .operators = {"KeyMask"}, .attributes = kAttributes, .run = RunKeyMask},
};

}  // namespace

std::span<const Algorithm> KeyMaskAlgorithms() { return kKeyMaskAlgorithms; }

}  // namespace tenon::naive
