#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/dot.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"
#include "core/kernels/naive/nn/epilogue.h"
#include "core/ops/nn/matmul.h"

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
  const View addend = args.inputs.size() > 2 && params.beta != 0 ? args.inputs[2] : View();
  const View c = Reframed(addend, params.MatrixC(addend));
  const Reals real_c(c);
  const auto finish = [&](const Dims& index, double product) {
    return params.alpha * product + params.beta * real_c.GetOr(index, 0);
  };
  if (kFloats.contains(a.dtype)) {
    const DotFunction<double> dot = RealDotFor(a.dtype);
    StoreProduct(args, params.activation, params.ProductShape(), [&](Dims index) {
      if (params.a_is_vector) index.insert(params.batch.size(), 0);
      if (params.b_is_vector) index.push_back(0);
      return finish(index, Product(dot, a, b, index));
    });
    return absl::OkStatus();
  }
  const View y = Reframed(args.outputs[0], params.MatrixY(args.outputs[0]));
  const Reals real_y(y);
  // Integers wrap, unless a fraction takes the last step into f64.
  const bool wraps = AreWhole({params.alpha, params.beta});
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
      real_y.Set(index, finish(index, real_y.Get(index)));
    }
  });
  return absl::OkStatus();
}

absl::Status RunGroupedMatMul(const KernelArgs& args) {
  const View& x = args.inputs[0];
  const View& given = args.inputs[1];
  const View w =
      args.problem.op->Flag("transB") ? Reframed(given, given.Permuted({0, 2, 1})) : given;
  TENON_RETURN_IF_ERROR(CheckValues(args, 2, 0, w.shape[0] - 1));
  const Integers groups(args.inputs[2]);
  const Reals bias(args.inputs[3]);
  const Reals y(args.outputs[0]);
  const DotFunction<double> dot = RealDotFor(x.dtype);
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const int64_t group = groups.Get({index[0], index[1]});
    const double product =
        dot({x.data, x.OffsetOf({index[0], 0}), x.strides[1]},
            {w.data, w.OffsetOf({group, 0, index[2]}), w.strides[1]}, x.shape[1]);
    y.Set(index, product + bias.GetOr({group, index[2]}, 0));
  });
  return absl::OkStatus();
}

// Gaussian elimination with partial pivoting, on a copy of one matrix.
class DeterminantTask {
 public:
  explicit DeterminantTask(const KernelArgs& args) : x_(args.inputs[0]), y_(args.outputs[0]) {}

  static int64_t ScratchSize(const Problem& problem) {
    return problem.inputs[0].shape.back() * problem.inputs[0].shape.back();
  }
  static absl::Status Begin() { return absl::OkStatus(); }
  Dims shape() const { return y_.view().shape; }

  void Run(const Dims& matrix, std::span<double> copy) const {
    const int64_t side = x_.view().shape.back();
    Dims corner = matrix;
    corner.append(Dims{0, 0});
    const int64_t origin = x_.view().OffsetOf(corner);
    const Dims strides = x_.view().strides.slice(matrix.size());
    for (int64_t i = 0; i < side; ++i) {
      if (ShouldStop(side)) return;
      for (int64_t j = 0; j < side; ++j)
        copy[i * side + j] = x_.Load(origin + i * strides[0] + j * strides[1]);
    }
    const auto row = [&](int64_t i) { return copy.subspan(i * side, side); };
    InterruptPoller poller;
    double determinant = 1;
    for (int64_t k = 0; k < side && determinant != 0; ++k) {
      int64_t pivot = k;
      for (int64_t i = k; i < side; ++i) {
        if (std::abs(row(i)[k]) > std::abs(row(pivot)[k])) pivot = i;
      }
      std::ranges::swap_ranges(row(k), row(pivot));
      determinant *= pivot == k ? row(k)[k] : -row(k)[k];
      for (int64_t i = k + 1; i < side; ++i) {
        if (poller.Interrupted(side)) return;
        const double factor = row(i)[k] / row(k)[k];
#pragma GCC unroll 4
        for (int64_t j = k + 1; j < side; ++j) row(i)[j] -= factor * row(k)[j];
      }
    }
    y_.Set(matrix, determinant);
  }

 private:
  Reals x_;
  Reals y_;
};

absl::Status RunGatherColumns(const KernelArgs& args) {
  const View& b = args.inputs[1];
  const View table = args.problem.op->Flag("transB") ? b : View{b.Permuted({1, 0}), b.data};
  TENON_RETURN_IF_ERROR(CheckIndices(args.inputs[0], table.shape, 0));
  const Integers indices(args.inputs[0]);
  ForEachIndex(args.threads, args.outputs[0].shape, [&](const Dims& index) {
    const int64_t row = indices.Get(index);
    CopyElement(table, {row < 0 ? row + table.shape[0] : row, index.back()}, args.outputs[0],
                index);
  });
  return absl::OkStatus();
}

constexpr Algorithm kMatMulAlgorithms[] = {
    {.name = kName,
     .operators = {"GatherColumns"},
     .attributes = kAttributes,
     .run = RunGatherColumns},
    {.name = kName,
     .operators = {"MatMul", "Gemm", "FusedMatMul"},
     .attributes = kAttributes,
     .run = RunMatMul},
    {.name = kName,
     .operators = {"GroupedMatMul"},
     .attributes = kAttributes,
     .run = RunGroupedMatMul},
    {.name = kName,
     .operators = {"Det"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<DeterminantTask>>},
};

}  // namespace

std::span<const Algorithm> MatMulAlgorithms() { return kMatMulAlgorithms; }

}  // namespace tenon::naive
