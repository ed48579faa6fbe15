// Packed weights that several steps of one Model can use: an embedding and the product that is tied
// to it, or the same layer in both branches of an If.
#ifndef TENON_CORE_SELECT_SHARED_PACKINGS_H_
#define TENON_CORE_SELECT_SHARED_PACKINGS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/kernels/algorithm.h"
#include "core/tensor/tensor.h"

namespace tenon {

class SharedPackings {
 public:
  // Calls `pack` unless these very constants are packed already. It keeps nothing alive.
  absl::StatusOr<PackedWeightsPtr> Get(const Packer& packer, const Operator& op,
                                       std::span<const Tensor> constants,
                                       absl::FunctionRef<absl::StatusOr<PackedWeightsPtr>()> pack);

 private:
  struct Entry {
    // Once one has expired, its address may be that of other weights.
    std::vector<std::weak_ptr<const void>> sources;
    std::weak_ptr<const PackedWeights> packed;
  };

  std::map<std::vector<int64_t>, Entry> entries_;
};

}  // namespace tenon

#endif  // TENON_CORE_SELECT_SHARED_PACKINGS_H_
