// Conv and ConvTranspose with vectors along the pixels, and not across the output channels. It
// suits groups with few outputs, and weights that come at run time, as it reads them where they
// lie.
#include <algorithm>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/finite_rows.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_layout.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/conv/depthwise_filter.h"
#include "core/kernels/simd/conv/direct_plan.h"
#include "core/kernels/simd/conv/direct_sheets.h"
#include "core/kernels/simd/movement/plane_copy.h"
#include "core/kernels/simd/product/epilogue.h"
#include "core/tensor/tensor.h"

namespace tenon::simd {
namespace {

constexpr int64_t kMostPhases = 4096;

bool IsTransposed(const Operator& op) { return op.name() == "ConvTranspose"; }

bool Takes(const Operator& op, const Layout& weights) {
  return weights.dtype == DType::kF32 && weights.rank() >= 3 && weights.rank() <= 5 &&
         !weights.empty() && HasModestWindow(op) &&
         (!IsTransposed(op) || Dims(op.Ints("strides")).product() <= kMostPhases);
}

struct Copies : PackedWeights {
  Tensor weights;
  Tensor bias;
};

bool Accepts(const Constants& constants) {
  return Takes(constants.op, constants.inputs[1]) && constants.op.Int("group") >= 1 &&
         !constants.IsVariable(2) && !HasGate(constants);
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  auto copies = std::make_shared<Copies>();
  TENON_ASSIGN_OR_RETURN(copies->weights, Tensor::CopyOf(allocator, constants.inputs[1]));
  if (constants.inputs[2].present()) {
    TENON_ASSIGN_OR_RETURN(copies->bias, Tensor::CopyOf(allocator, constants.inputs[2]));
  }
  return copies;
}

// Where the other algorithms would leave most of each vector empty, or copy in tiny pieces.
bool Pays(const Constants& constants) {
  const Dims& shape = constants.inputs[1].shape;
  const int64_t groups = constants.op.Int("group");
  if (IsTransposed(constants.op)) return groups > 1 || shape[1] <= 8 || shape.size() == 5;
  if (DepthwiseFilter::Fits(constants.op, shape)) return groups < 8;
  if (groups > 1) return shape[0] / groups <= 12 || shape[1] <= 4;
  const bool is_small =
      !constants.sample_shape.empty() &&
      constants.sample_shape.slice(std::min(2, constants.sample_shape.size())).product() < 64;
  // With strides, each input that is copied into a sheet serves few outputs.
  const int64_t most_outputs = Dims(constants.op.Ints("strides")).product() > 1 ? 7 : 12;
  return shape[0] <= most_outputs && shape.slice(2).product() > 1 && !is_small;
}

constexpr Packer kPacker = {Accepts, Pack, Pays};

bool Applies(const Problem& problem) {
  return Takes(*problem.op, problem.inputs[1]) && !GateOf(problem.inputs).present();
}

Layout ProductOf(const Problem& problem) {
  return InOrderOfImage(problem.inputs[0], IsTransposed(*problem.op)
                                               ? problem.outputs[0].shape
                                               : problem.params<ConvParams>().ProductShape());
}

void Arrange(Problem& problem) {
  for (const size_t input : {1, 2}) {
    View& weights = problem.inputs[input];
    weights.strides = Layout::Dense(weights.dtype, weights.shape).strides;
  }
  ArrangeResult(problem, ProductOf(problem));
}

class DirectKernel : public ProductKernel {
 public:
  explicit DirectKernel(const KernelResources& resources)
      : copies_(static_cast<const Copies*>(resources.packed)),
        threads_(resources.threads.count()) {}

 private:
  struct Work {
    const ConvParams& params;
    const View& image;
    const View& weights;
    const float* bias;
    const Destination& destination;
    // A transposed convolution has no padding, so such weights must not meet the sheets' zeros.
    bool masks;
  };

  Plan PrepareProduct(const Problem& problem) override {
    const auto& params = problem.params<ConvParams>();
    const Layout product = ProductOf(problem);
    plan_.Prepare(params, IsTransposed(*problem.op), threads_);
    channels_last_ = IsChannelsLast(problem.inputs[0]);
    const int64_t channel_floats =
        SaturatingMul(params.group_input_channels(), plan_.channel_floats);
    layout_ = {};
    sheets_ = layout_.Add<float>(plan_.groups * channel_floats + DirectBlock::kOverrun);
    sums_ = layout_.Add<float>(plan_.groups * plan_.outputs * plan_.sums_stride);
    if (IsTransposed(*problem.op))
      inside_ = layout_.Add<float>(channel_floats + DirectBlock::kOverrun);
    return {product, channels_last_ ? product.shape[1] : product.shape.slice(2).product(),
            params.activation, threads_ * layout_.bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const View& weights = copies_ != nullptr ? copies_->weights.view() : args.inputs[1];
    const View& bias = copies_ != nullptr ? copies_->bias.view() : args.inputs[2];
    const Work work = {args.problem.params<ConvParams>(),
                       args.inputs[0],
                       weights,
                       bias.as<float>(),
                       destination,
                       IsTransposed(*args.problem.op) &&
                           !FiniteTestFor(DType::kF32)(weights.data, weights.count())};
    args.threads.ParallelFor(plan_.tasks.product(), [&](int64_t task, int thread) {
      RunTask(work, IndexAt(plan_.tasks, task), args.workspace + thread * layout_.bytes());
    });
  }

  void RunTask(const Work& work, const Dims& task, std::byte* scratch) const {
    const int64_t inputs = work.params.group_input_channels();
    const int64_t all_outputs = work.params.group_output_channels();
    const int64_t group = task[1] * plan_.groups;
    const int64_t groups = std::min(plan_.groups, work.params.groups - group);
    const int64_t output = task[2] * plan_.outputs;
    const int64_t outputs = std::min(plan_.outputs, all_outputs - output);
    const Dims origin = {task[3], task[4] * plan_.lines, task[5] * plan_.width};
    FillSheets(plan_, work.image, task[0], group * inputs, groups * inputs, origin,
               sheets_.In(scratch));
    if (work.masks) MarkSheets(plan_, inputs, origin, inside_.In(scratch));

    const Rows sums = {sums_.In(scratch), plan_.sums_stride};
    for (const DirectPlan::Phase& phase : plan_.phases) {
      const auto count = [&](int axis, int64_t most) {
        return plan_.axes[axis].CountIn(*phase.axes[axis], origin[axis], most);
      };
      const int64_t lines = count(1, plan_.lines);
      const int64_t width = count(2, plan_.width);
      if (count(0, 1) * lines * width == 0) continue;
      for (int64_t i = 0; i < groups; ++i) {
        const float* filters =
            work.weights.as<float>() + (group + i) * (work.weights.count() / work.params.groups);
        ConvolveDirectly({.terms = phase.terms,
                          .sheets = sheets_.In(scratch) + i * inputs * plan_.channel_floats,
                          .weights = ConstRows{filters, plan_.weight_row_stride}.At(output, 0),
                          .bias = ConstRows{work.bias, all_outputs}.At(group + i, output).data,
                          .rows = outputs,
                          .columns = (lines - 1) * plan_.pitch + width,
                          .sums = sums.At(i * outputs, 0),
                          .inside = work.masks ? inside_.In(scratch) : nullptr});
      }
      if (Interrupted()) return;
      Dims first = {task[0], group * all_outputs + output};
      for (int axis = 0; axis < 3; ++axis)
        first.push_back(phase.axes[axis]->first + origin[axis] * plan_.axes[axis].output_step);
      Store(work, {sums.data, sums.stride}, first, groups * outputs, lines, width);
    }
  }

  // `first` is the index of the block's first result, with three spatial axes.
  void Store(const Work& work, ConstRows sums, const Dims& first, int64_t channels, int64_t lines,
             int64_t width) const {
    constexpr int64_t kSize = sizeof(float);
    const auto& [z, y, x] = plan_.axes;
    const int64_t row_bytes = work.destination.rows.stride * kSize;
    const auto at_line = [&](int64_t line) {
      const int64_t pixel =
          (first[2] * y.output + first[3] + line * y.output_step) * x.output + first[4];
      return channels_last_
                 ? work.destination.At(first[0] * z.output * y.output * x.output + pixel, first[1])
                 : work.destination.At(first[0] * work.params.output_channels + first[1], pixel);
    };
    for (int64_t line = 0; line < lines; ++line) {
      const std::byte* from = sums.At(0, line * plan_.pitch).AsBytes().data;
      auto* to = reinterpret_cast<std::byte*>(at_line(line).rows.data);
      channels_last_ ? CopyPlane(from, to, {width, kSize, x.output_step * row_bytes},
                                 {channels, sums.stride * kSize, kSize}, kSize)
                     : CopyPlane(from, to, {channels, sums.stride * kSize, row_bytes},
                                 {width, kSize, x.output_step * kSize}, kSize);
    }
    // Only a convolution has an epilogue, and its whole lines follow each other.
    const int64_t joined = width == x.output ? lines : 1;
    for (int64_t line = 0; line < lines; line += joined) {
      const Destination to = at_line(line);
      const int64_t rows = channels_last_ ? joined * width : channels;
      const int64_t columns = channels_last_ ? channels : joined * width;
      if (to.residual.data != nullptr ||
          !Activation{to.activation.min, to.activation.max}.IsIdentity())
        AddAndClamp(to.rows, to.residual, to.activation.min, to.activation.max, rows, columns);
      to.Finish(rows, columns);
    }
  }

  const Copies* copies_;  // Null if the weights come with each run.
  int threads_;
  DirectPlan plan_;
  bool channels_last_ = false;
  ScratchLayout layout_;
  ScratchSlot<float> sheets_;
  ScratchSlot<float> inside_;
  ScratchSlot<float> sums_;
};

}  // namespace

constexpr Algorithm kDirectConv = {
    .name = "simd.direct_conv",
    .operators = {"Conv", "FusedConv", "ConvTranspose"},
    .attributes = kReproducible,
    .arrange = Arrange,
    .packer = &kPacker,
    .create = Create<DirectKernel>,
};

constexpr Algorithm kUnpackedConv = {
    .name = "simd.unpacked_conv",
    .operators = {"Conv", "FusedConv", "ConvTranspose"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = Arrange,
    .create = Create<DirectKernel>,
};

}  // namespace tenon::simd
