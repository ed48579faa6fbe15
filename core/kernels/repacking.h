// Runs an algorithm that packs its weights on weights that come at run time, by packing them in
// every run. That allocates, but takes a small part of the time of a naive kernel.
#ifndef TENON_CORE_KERNELS_REPACKING_H_
#define TENON_CORE_KERNELS_REPACKING_H_

#include <memory>
#include <string_view>

#include "core/kernels/algorithm.h"

namespace tenon {

bool CanRepack(const Algorithm& packed, const Problem& problem);
void ArrangeForRepacking(const Algorithm& packed, Problem& problem);
std::unique_ptr<Kernel> CreateRepacking(const Algorithm& packed, const KernelResources& resources);

template <const Algorithm& kPacked>
constexpr Algorithm Repacking(std::string_view name) {
  return {
      .name = name,
      .operators = kPacked.operators,
      .attributes = kPacked.attributes | kUsableDependOnShape,
      .applies = [](const Problem& problem) { return CanRepack(kPacked, problem); },
      .arrange = [](Problem& problem) { ArrangeForRepacking(kPacked, problem); },
      .overread = kPacked.overread,
      .needs_variable_weights = true,
      .create =
          [](const KernelResources& resources) { return CreateRepacking(kPacked, resources); },
  };
}

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_REPACKING_H_
