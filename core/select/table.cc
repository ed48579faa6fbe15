#include "core/select/table.h"

#include <map>
#include <vector>

#include "core/base/lasting.h"
#include "core/kernels/fitting.h"
#include "core/kernels/naive/algorithms.h"
#include "core/kernels/simd/algorithms.h"
#include "core/kernels/xnnpack/algorithms.h"
#include "core/ops/schema/user_op.h"

namespace tenon {

namespace {

// It has no twin, so it is its own reference.
constexpr Algorithm kUserAlgorithm = {
    .name = "user",
    .attributes = kReproducible | kNaive,
    .arrange = ArrangeDense,
    .run =
        [](const KernelArgs& args) {
          const Operator& op = *args.problem.op;
          return op.user_op()->Run(op, args.inputs, args.outputs);
        },
};
constexpr const Algorithm* kUserAlgorithms[] = {&kUserAlgorithm};

}  // namespace

Backend BackendOf(const Algorithm& algorithm) {
  if (algorithm.name.starts_with("simd.")) return Backend::kSimd;
  return algorithm.name.starts_with("xnnpack.") ? Backend::kXnnpack : Backend::kNaive;
}

std::span<const Algorithm* const> AllAlgorithms() {
  static const auto& algorithms = LastingResult([] {
    std::vector<const Algorithm*> all;
    for (const auto& list : {simd::Algorithms(), xnnpack::Algorithms(), naive::Algorithms()}) {
      all.insert(all.end(), list.begin(), list.end());
    }
    return all;
  });
  return algorithms;
}

std::span<const Algorithm* const> AlgorithmsFor(const OpDef& def) {
  if (def.Is(kUserDefined)) return kUserAlgorithms;
  static const auto& by_operator = LastingResult([] {
    std::map<std::string_view, std::vector<const Algorithm*>> index;
    for (const Algorithm* algorithm : AllAlgorithms()) {
      for (const std::string_view name : algorithm->operators) index[name].push_back(algorithm);
    }
    return index;
  });
  const auto found = by_operator.find(def.name);
  if (found == by_operator.end()) return {};
  return found->second;
}

}  // namespace tenon
