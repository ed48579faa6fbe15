// Operators that only rearrange input 0. select/ stages its own copies through this algorithm, so
// it takes every layout as it is.
#include <any>
#include <optional>
#include <vector>

#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/ops/tensor/indexing.h"

namespace tenon::simd {
namespace {

// Empty if the two layouts have no shape in common that both can be seen in.
std::optional<StridedCopy> PlanCopy(const Problem& problem, size_t output) {
  const Layout& from = problem.inputs[0];
  const Layout& to = problem.outputs[output];
  if (to.empty()) return StridedCopy();
  if (const auto* blocks = std::any_cast<BlockParams>(&problem.resolved)) {
    return blocks->to_space ? StridedCopy(blocks->Deep(from), blocks->Wide(to))
                            : StridedCopy(blocks->Wide(from), blocks->Deep(to));
  }
  const auto alias_of = problem.op->def().alias;
  const std::optional<Alias> alias = alias_of != nullptr ? alias_of(problem, output) : std::nullopt;
  const Alias source = alias.value_or(Alias{from});
  if (source.layout.shape == to.shape) return StridedCopy(source.layout, to, source.offset);
  if (const std::optional<Layout> reshaped = source.layout.Reshaped(to.shape)) {
    return StridedCopy(*reshaped, to, source.offset);
  }
  if (const std::optional<Layout> reshaped = to.Reshaped(source.layout.shape)) {
    return StridedCopy(source.layout, *reshaped, source.offset);
  }
  return std::nullopt;
}

class CopyKernel : public Kernel {
 public:
  explicit CopyKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    copies_.clear();
    to_workspace_.reset();
    for (size_t i = 0; i < problem.outputs.size(); ++i) {
      const std::optional<StridedCopy> copy = PlanCopy(problem, i);
      if (!copy) return PlanThroughWorkspace(problem.inputs[0], problem.outputs[i]);
      copies_.push_back(*copy);
    }
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    const void* source = args.inputs[0].data;
    if (to_workspace_) {
      to_workspace_->Run(source, args.workspace, args.threads);
      source = args.workspace;
    }
    for (size_t i = 0; i < copies_.size(); ++i) {
      copies_[i].Run(source, args.outputs[i].data, args.threads);
    }
    return absl::OkStatus();
  }

 private:
  // Only a change of shape comes here, and that has one output.
  size_t PlanThroughWorkspace(const Layout& from, const Layout& to) {
    to_workspace_.emplace(from, Layout::Dense(from.dtype, from.shape));
    copies_.emplace_back(Layout::Dense(to.dtype, to.shape), to);
    return from.bytes();
  }

  std::optional<StridedCopy> to_workspace_;
  std::vector<StridedCopy> copies_;  // One for each output.
};

// BitCast must make 0 or 1 of a byte that becomes a bool.
bool Applies(const Problem& problem) {
  const DType from = problem.inputs[0].dtype;
  return !kPacked.contains(from) &&
         (from == DType::kBool || problem.outputs[0].dtype != DType::kBool);
}

}  // namespace

constexpr Algorithm kCopy = {
    .name = "simd.copy",
    .operators = {"Identity", "Relayout", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose",
                  "Slice", "Expand", "Split", "Flip", "QuarterTurn", "MoveAxis", "SplitHeads",
                  "DepthToSpace", "SpaceToDepth", "BitCast"},
    .attributes = kReproducible,
    .applies = Applies,
    .create = Create<CopyKernel>,
};

}  // namespace tenon::simd
