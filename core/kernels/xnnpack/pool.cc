// Max and average pooling over one or two axes. Each Prepare makes a new operator: the pads may
// have changed, and a max pool that is reshaped to other channels keeps its old addresses.
#include "core/ops/nn/pool.h"

#include <limits>

#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/families.h"
#include "core/kernels/xnnpack/library.h"
#include "core/kernels/xnnpack/plane_window.h"

namespace tenon::xnnpack {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

bool FitsEitherPool(const Problem& problem) {
  const Window& window = problem.params<PoolParams>().window;
  if (!IsF32(problem) || problem.outputs.size() != 1 || !PlaneWindow::CanHold(window)) return false;
  for (int axis = 0; axis < window.rank(); ++axis) {
    if (window.pads_end[axis] + window.Overhang(axis) >= window.kernel[axis]) return false;
  }
  return IsSolid(window);
}

// XNNPACK refuses a single tap, and a stride that skips input.
bool FitsMaxPool(const Problem& problem) {
  if (!FitsEitherPool(problem)) return false;
  const auto [y, x] = PlaneWindow::Of(problem.params<PoolParams>().window);
  return y.kernel * x.kernel > 1 && y.stride <= y.kernel && x.stride <= x.kernel;
}

bool FitsAveragePool(const Problem& problem) {
  const auto& params = problem.params<PoolParams>();
  if (!FitsEitherPool(problem) || params.window.kernel.product() > kMostAveragedTaps) return false;
  if (params.count_include_pad && params.window.HasPadding()) return false;
  // With padding, it gives wrong averages of some images that are hardly taller than the window.
  const auto [y, x] = PlaneWindow::Of(params.window);
  const bool padded = (y.pad_begin | y.pad_end | x.pad_begin | x.pad_end) != 0;
  return !padded || y.kernel == 1 || HeightOf(params.window.input) >= y.kernel + y.stride;
}

class PoolKernel : public Kernel {
 public:
  explicit PoolKernel(const KernelResources& resources)
      : allocator_(resources.allocator), pool_{resources.threads} {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<PoolParams>();
    is_max_ = params.kind == PoolKind::kMax;
    op_.reset();
    TENON_ASSIGN_OR_RETURN(op_, CreateOperator(allocator_, [&](xnn_operator_t* op) {
                             return CreatePool(PlaneWindow::Of(params.window), op);
                           }));
    const int64_t height = HeightOf(params.window.input);
    const int64_t width = params.window.input.back();
    const int64_t channels = params.channels;
    size_t bytes = 0;
    size_t alignment = 0;
    TENON_RETURN_IF_ERROR(Call(allocator_, [&] {
      if (is_max_) {
        return xnn_reshape_max_pooling2d_nhwc_f32(op_.get(), params.batch, height, width, channels,
                                                  channels, channels, nullptr, nullptr, &pool_);
      }
      return xnn_reshape_average_pooling2d_nhwc_f32(op_.get(), params.batch, height, width,
                                                    channels, channels, channels, &bytes,
                                                    &alignment, nullptr, nullptr, &pool_);
    }));
    return bytes;
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto* input = args.inputs[0].as<float>();
    auto* output = args.outputs[0].as<float>();
    return RunAfterSetup(
        is_max_ ? xnn_setup_max_pooling2d_nhwc_f32(op_.get(), input, output)
                : xnn_setup_average_pooling2d_nhwc_f32(op_.get(), args.workspace, input, output),
        op_, pool_);
  }

 private:
  xnn_status CreatePool(const PlaneWindow& window, xnn_operator_t* op) const {
    const auto& [y, x] = window;
    if (is_max_) {
      return xnn_create_max_pooling2d_nhwc_f32(y.pad_begin, x.pad_end, y.pad_end, x.pad_begin,
                                               y.kernel, x.kernel, y.stride, x.stride, 1, 1,
                                               -kInfinity, kInfinity, 0, op);
    }
    return xnn_create_average_pooling2d_nhwc_f32(y.pad_begin, x.pad_end, y.pad_end, x.pad_begin,
                                                 y.kernel, x.kernel, y.stride, x.stride, -kInfinity,
                                                 kInfinity, 0, op);
  }

  AllocatorPtr allocator_;
  pthreadpool pool_;
  bool is_max_ = false;
  OperatorPtr op_;
};

}  // namespace

constexpr Algorithm kMaxPool = {
    .name = "xnnpack.max_pool",
    .operators = {"MaxPool"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = FitsMaxPool,
    .arrange = ArrangeChannelsLast,
    .overread = kOverread,
    .create = Create<PoolKernel>,
};

constexpr Algorithm kAveragePool = {
    .name = "xnnpack.average_pool",
    .operators = {"AveragePool", "GlobalAveragePool"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = FitsAveragePool,
    .arrange = ArrangeChannelsLast,
    .overread = kOverread,
    .create = Create<PoolKernel>,
};

}  // namespace tenon::xnnpack
