#include "core/select/shared_packings.h"

#include <algorithm>
#include <utility>

namespace tenon {

absl::StatusOr<PackedWeightsPtr> SharedPackings::Get(
    const Packer& packer, const Operator& op, std::span<const Tensor> constants,
    absl::FunctionRef<absl::StatusOr<PackedWeightsPtr>()> pack) {
  if (packer.settings == nullptr) return pack();
  const Dims settings = packer.settings(op);
  std::vector<int64_t> key(settings.begin(), settings.end());
  key.push_back(reinterpret_cast<intptr_t>(&packer));
  Entry fresh;
  for (size_t i = 0; i < constants.size(); ++i) {
    const View& view = constants[i].view();
    if (!view.present() || !op.def().input(i).Is(kWeight)) continue;
    key.insert(key.end(), {static_cast<int64_t>(i), reinterpret_cast<intptr_t>(view.data),
                           static_cast<int64_t>(view.dtype), view.rank()});
    key.insert(key.end(), view.shape.begin(), view.shape.end());
    fresh.sources.push_back(constants[i].lifetime());
  }
  Entry& entry = entries_[std::move(key)];
  if (PackedWeightsPtr packed = entry.packed.lock();
      packed != nullptr && std::ranges::none_of(entry.sources, &std::weak_ptr<const void>::expired))
    return packed;
  TENON_ASSIGN_OR_RETURN(PackedWeightsPtr packed, pack());
  fresh.packed = packed;
  entry = std::move(fresh);
  return packed;
}

}  // namespace tenon
