#include <cstdint>

#include "core/kernels/naive/dot.h"
#include "core/kernels/naive/elements.h"
#include "core/kernels/naive/families.h"
#include "core/ops/matmul.h"

namespace tenon::naive {
namespace {

// The row of A and the column of B that meet at an index of Y.
template <typename Sum>
Sum Product(DotFunction<Sum> dot, const View& a, const View& b, const Dims& index) {
  const int rows = index.size() - 2;
  Dims in_a = index;
  Dims in_b = index;
  in_a.back() = 0;
  in_b[rows] = 0;
  return dot({a.data, a.OffsetOf(in_a), a.strides.back()},
             {b.data, b.OffsetOf(in_b), b.strides[rows]}, a.shape.back());
}

absl::Status RunMatMul(const KernelArgs& args) {
  const auto& params = args.problem.params<MatMulParams>();
  const View a = Reframed(args.inputs[0], params.MatrixA(args.inputs[0]));
  const View b = Reframed(args.inputs[1], params.MatrixB(args.inputs[1]));
  const View addend = args.inputs.size() > 2 ? args.inputs[2] : View();
  const View c = Reframed(addend, params.MatrixC(addend));
  const View y = Reframed(args.outputs[0], params.MatrixY(args.outputs[0]));

  const Reals real_c(c);
  const Reals real_y(y);
  const auto finish = [&](const Dims& index, double product) {
    const double sum = params.alpha * product + params.beta * real_c.GetOr(index, 0);
    real_y.Set(index, params.activation.Apply(sum));
  };
  if (kFloats.contains(y.dtype)) {
    const DotFunction<double> dot = RealDotFor(y.dtype);
    ForEachIndex(args.threads, y.shape,
                 [&](const Dims& index) { finish(index, Product(dot, a, b, index)); });
    return absl::OkStatus();
  }

  // Integers wrap, unless a fraction or a clamp takes the last step into f64.
  const bool wraps = AreWhole({params.alpha, params.beta}) && params.activation.IsIdentity();
  const DotFunction<uint64_t> dot = IntegerDotFor(y.dtype);
  const Elements<uint64_t> whole_c(c);
  const Elements<uint64_t> whole_y(y);
  ForEachIndex(args.threads, y.shape, [&](const Dims& index) {
    const uint64_t product = Product(dot, a, b, index);
    if (wraps) {
      whole_y.Set(index, WholeFactor(params.alpha) * product +
                             WholeFactor(params.beta) * whole_c.GetOr(index, 0));
    } else {
      whole_y.Set(index, product);
      finish(index, real_y.Get(index));
    }
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"MatMul", "Gemm", "FusedMatMul"},
     .attributes = kAttributes,
     .run = RunMatMul},
};

}  // namespace

std::span<const Algorithm> MatMulAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
