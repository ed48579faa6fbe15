// The normalisations that take a centre off each fiber, divide it by a deviation, and perhaps scale
// and shift it. They differ in their fibers, and in those two statistics.
#include "core/ops/nn/normalization.h"

#include <algorithm>
#include <any>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "core/kernels/fitting.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/fiber_kernel.h"
#include "core/kernels/simd/reduce/normalize_rows.h"
#include "core/kernels/simd/reduce/reduce_rows.h"
#include "core/kernels/simd/reduce/statistics.h"
#include "core/ops/nn/standardization.h"

namespace tenon::simd {
namespace {

enum class Deviation { kOfVariance, kPlusEpsilon, kRootMeanSquare, kL1Norm, kL2Norm };

// With channels innermost, a group's few channels would make short runs. Each channel is then a
// fiber, and the moments of a group's channels are pooled.
bool PoolsChannels(const Layout& x, int64_t group) {
  constexpr int64_t kLargestGroup = 256;
  bool has_pixels = false;
  for (int axis = 2; axis < x.rank(); ++axis) {
    if (x.shape[axis] == 1) continue;
    if (x.strides[1] == 0 || std::abs(x.strides[axis]) <= std::abs(x.strides[1])) return false;
    has_pixels = true;
  }
  return has_pixels && group <= kLargestGroup;
}

void DescribeGroups(int64_t group, FiberSpec& spec) {
  const int rank = spec.operands[kX].rank();
  for (const FiberOperand weights : {kScale, kBias}) {
    Layout& layout = spec.operands[weights];
    layout.strides.append(Dims::Filled(rank - 1 - layout.rank(), 0));
    layout.shape.append(Dims::Filled(rank - 1 - layout.rank(), 1));
  }
  if (group == 1 || PoolsChannels(spec.operands[kX], group)) {
    spec.axes = AllAxes(rank).slice(2);
    spec.group = group;
    return;
  }
  for (const FiberOperand operand : {kX, kY, kScale, kBias}) {
    Layout& layout = spec.operands[operand];
    const int channels = layout.rank() - rank + 1;
    layout.shape[channels] /= group;
    layout.shape.insert(channels + 1, group);
    layout.strides.insert(channels, layout.strides[channels] * group);
  }
  spec.axes = AllAxes(rank + 1).slice(2);
}

void PoolMoments(const Moments& moments, int64_t count, int64_t group) {
  const double share = 1 / static_cast<double>(group);
  for (int64_t first = 0; first < count; first += group) {
    double* means = moments.means + first;
    double* variances = moments.variances + first;
    // As offsets from the first, so that equal means stay exact.
    double offset = 0;
    for (int64_t i = 1; i < group; ++i) offset += (means[i] - means[0]) * share;
    const double mean = means[0] + offset;
    double variance = 0;
    for (int64_t i = 0; i < group; ++i)
      variance += variances[i] + (means[i] - mean) * (means[i] - mean);
    std::fill_n(means, group, mean);
    std::fill_n(variances, group, variance * share);
  }
}

// The lists of (x - mean) / deviation. Without `means`, they are 0.
template <typename T>
T* Standardizing(FiberBlock& block, const double* means, const double* deviations) {
  constexpr double kFar = std::numeric_limits<T>::max() * 0x1p-28;
  T* affine = block.NewLists<T>(kAffineLists);
  const int64_t pitch = PitchOf(block.count());
  for (int64_t i = 0; i < block.count(); ++i) {
    const double deviation = deviations[i];
    double prescale = 1;
    if (deviation > kFar && std::isfinite(deviation)) prescale = 0x1p-64;
    if (deviation < 1 / kFar && deviation > 0) prescale = 0x1p64;
    const double factor = 1 / (deviation * prescale);
    const double mean = means == nullptr ? 0 : means[i] * prescale;
    // Subtracting rounds each value once more, which only a mean that could cancel is worth.
    const auto head = static_cast<T>(std::abs(mean * factor) < 0.25 ? 0 : mean);
    affine[kPrescale * pitch + i] = static_cast<T>(prescale);
    affine[kShift * pitch + i] = -head;
    affine[kFactor * pitch + i] = static_cast<T>(factor);
    affine[kRest * pitch + i] = head == mean ? 0 : static_cast<T>((head - mean) * factor);
  }
  return affine;
}

class NormalizationKernel : public FiberKernel {
 public:
  using FiberKernel::FiberKernel;

 private:
  FiberSpec Describe(const Problem& problem) override {
    const View& x = problem.inputs[0];
    FiberSpec spec = {.operands = {x, problem.outputs[0]}, .lanes = x.dtype, .writes_tiles = true};
    for (size_t i = 1; i < problem.inputs.size(); ++i)
      spec.operands[kScale + i - 1] = problem.inputs[i].layout();
    std::ranges::copy(std::span(problem.outputs).subspan(1), &spec.operands[kMean]);
    deviation_ = Deviation::kOfVariance;
    if (const auto* layer = std::any_cast<LayerNormParams>(&problem.resolved)) {
      spec.axes = AllAxes(x.rank()).slice(layer->axis);
      epsilon_ = layer->epsilon;
    } else if (const auto* groups = std::any_cast<GroupNormParams>(&problem.resolved)) {
      DescribeGroups(groups->group_channels, spec);
      epsilon_ = groups->epsilon;
    } else if (const auto* rms = std::any_cast<RmsNormParams>(&problem.resolved)) {
      spec.axes = AllAxes(x.rank()).slice(rms->axis);
      epsilon_ = rms->epsilon;
      deviation_ = Deviation::kRootMeanSquare;
    } else if (const auto* lp = std::any_cast<LpNormParams>(&problem.resolved)) {
      spec.axes = {lp->axis};
      deviation_ = lp->p == 1 ? Deviation::kL1Norm : Deviation::kL2Norm;
    } else {
      spec.axes = problem.params<MeanVarianceNormParams>().axes;
      epsilon_ = problem.params<MeanVarianceNormParams>().epsilon;
      deviation_ = Deviation::kPlusEpsilon;
    }
    group_ = spec.group;
    const ElementwiseProgram program(problem.op->Ints("program"));
    activates_ = !program.empty();
    if (activates_) activation_.PrepareAlone(program);
    return spec;
  }

  FiberAddresses Locate(const KernelArgs& args) const override {
    FiberAddresses addresses = {args.inputs[0].data, args.outputs[0].data};
    for (size_t i = 1; i < args.inputs.size(); ++i) addresses[kScale + i - 1] = args.inputs[i].data;
    for (size_t i = 1; i < args.outputs.size(); ++i)
      addresses[kMean + i - 1] = args.outputs[i].data;
    return addresses;
  }

  // The deviations take the place of the variances.
  Moments Measure(FiberBlock& block) const {
    const Folders& folders = BestReduceRows().For(block.lanes());
    const int64_t count = block.count();
    if (deviation_ == Deviation::kRootMeanSquare) {
      auto* roots = static_cast<double*>(block.Fold(folders.squares));
      const double share = 1 / static_cast<double>(block.length());
      for (int64_t i = 0; i < count; ++i) roots[i] = std::sqrt(roots[i] * share + epsilon_);
      return {nullptr, roots};
    }
    if (deviation_ == Deviation::kL1Norm || deviation_ == Deviation::kL2Norm) {
      double* norms = deviation_ == Deviation::kL2Norm
                          ? EuclideanNormsOf(block)
                          : static_cast<double*>(block.Fold(folders.magnitudes));
      std::replace(norms, norms + count, 0.0, 1.0);  // A fiber of zeros stays so.
      return {nullptr, norms};
    }
    const Moments moments = MomentsOf(block);
    if (group_ > 1) PoolMoments(moments, count, group_);
    for (double& each : std::span(moments.variances, count)) {
      each = deviation_ == Deviation::kPlusEpsilon ? std::sqrt(each) + epsilon_
                                                   : std::sqrt(each + epsilon_);
    }
    return moments;
  }

  void Compute(FiberBlock& block) const override {
    const auto [means, deviations] = Measure(block);
    if (block.lanes() == DType::kF32) {
      MapAffinely(block, kX, Standardizing<float>(block, means, deviations),
                  activates_ ? &activation_ : nullptr);
    } else {
      MapAffinely(block, kX, Standardizing<double>(block, means, deviations));
    }
    if (block.Has(kMean)) block.Store(kMean, means);
    if (!block.Has(kInverseDeviation)) return;
    for (double& each : std::span(deviations, block.count())) each = 1 / each;
    block.Store(kInverseDeviation, deviations);
  }

  Deviation deviation_ = Deviation::kOfVariance;
  double epsilon_ = 0;
  int64_t group_ = 1;
  bool activates_ = false;
  TileProgram activation_;
};

// Only RMSNormalization's scale may have a dtype of its own, which Y then takes.
bool Applies(const Problem& problem) {
  return IsF32OrF64(problem) && problem.outputs[0].dtype == problem.inputs[0].dtype;
}

}  // namespace

constexpr Algorithm kLayerNorm = {
    .name = "simd.layer_norm",
    .operators = {"LayerNormalization", "RMSNormalization"},
    .attributes = kReproducible,
    .applies = Applies,
    .create = Create<NormalizationKernel>,
};

constexpr Algorithm kNormalize = {
    .name = "simd.normalize",
    .operators = {"FusedGroupNormalization", "GroupNormalization", "InstanceNormalization",
                  "LpNormalization", "MeanVarianceNormalization"},
    .attributes = kReproducible,
    .applies = Applies,
    .create = Create<NormalizationKernel>,
};

}  // namespace tenon::simd
