// The four arithmetic operators, with broadcasting. XNNPACK's Min, Max, Relu, Sqrt, Sigmoid, Log
// and Gelu are left out because each is wrong on NaN, infinity or large values on some CPU.
#include "core/ops/tensor/elementwise.h"

#include <array>

#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/families.h"
#include "core/kernels/xnnpack/library.h"

namespace tenon::xnnpack {
namespace {

xnn_binary_operator OperatorOf(Primitive kind) {
  if (kind == Primitive::kAdd) return xnn_binary_add;
  if (kind == Primitive::kSub) return xnn_binary_subtract;
  return kind == Primitive::kMul ? xnn_binary_multiply : xnn_binary_divide;
}

// An input's shape, after as many ones as bring it to the output's rank.
Dims FullShape(const Layout& input, const Layout& output) {
  Dims shape = Dims::Filled(output.rank() - input.rank(), 1);
  shape.append(input.shape);
  return shape;
}

// All operands take the output's order of axes, whatever that is.
void Arrange(Problem& problem) {
  Layout& output = problem.outputs[0];
  const Dims order = output.StrideOrder();
  output = Layout::InOrder(output.dtype, output.shape, order);
  for (View& input : problem.inputs) {
    const Layout full = Layout::InOrder(input.dtype, FullShape(input, output), order);
    input.strides = full.strides.slice(output.rank() - input.rank());
  }
}

class BinaryKernel : public Kernel {
 public:
  explicit BinaryKernel(const KernelResources& resources)
      : allocator_(resources.allocator),
        pool_{.threads = resources.threads, .keeps_denormals = true} {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    op_.reset();
    TENON_ASSIGN_OR_RETURN(op_, CreateOperator(allocator_, [&](xnn_operator_t* op) {
                             return xnn_create_binary_elementwise_nd(
                                 OperatorOf(problem.params<BinaryParams>().kind), xnn_datatype_fp32,
                                 nullptr, nullptr, nullptr, 0, op);
                           }));
    const Layout& output = problem.outputs[0];
    const Dims order = output.StrideOrder();
    std::array<std::array<size_t, XNN_MAX_TENSOR_DIMS>, 2> shapes{};
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Dims shape = FullShape(problem.inputs[i], output);
      for (int axis = 0; axis < order.size(); ++axis) shapes[i][axis] = shape[order[axis]];
    }
    TENON_RETURN_IF_ERROR(Call(allocator_, [&] {
      return xnn_reshape_binary_elementwise_nd(op_.get(), order.size(), shapes[0].data(),
                                               order.size(), shapes[1].data(), &pool_);
    }));
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    return RunAfterSetup(xnn_setup_binary_elementwise_nd(op_.get(), args.inputs[0].data,
                                                         args.inputs[1].data, args.outputs[0].data),
                         op_, pool_);
  }

 private:
  AllocatorPtr allocator_;
  pthreadpool pool_;
  OperatorPtr op_;
};

bool Applies(const Problem& problem) {
  return IsF32(problem) && problem.outputs[0].rank() <= XNN_MAX_TENSOR_DIMS;
}

}  // namespace

constexpr Algorithm kBinary = {
    .name = "xnnpack.binary",
    .operators = {"Add", "Sub", "Mul", "Div"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = Arrange,
    .overread = kOverread,
    .create = Create<BinaryKernel>,
};

}  // namespace tenon::xnnpack
