// Matrix products and convolutions of codes by constant weights.
#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/base/counted.h"
#include "core/kernels/fitting.h"
#include "core/kernels/repacking.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/column_terms.h"
#include "core/kernels/simd/product/copy_rows.h"
#include "core/kernels/simd/product/integer_matrix.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/kernels/simd/product/product_grid.h"
#include "core/kernels/simd/product/unfolder.h"
#include "core/ops/quantized/quantize.h"

namespace tenon::simd {
namespace {

struct Packed : PackedWeights {
  ColumnTerms terms;
  CountedVector<IntegerMatrix> groups;
};

// `source` describes the first of the groups, which follow each other.
absl::StatusOr<PackedWeightsPtr> PackGroups(const Constants& constants, const MatrixSource& source,
                                            int64_t groups, const AllocatorPtr& allocator) {
  auto packed = std::make_shared<Packed>();
  TENON_RETURN_IF_ERROR(packed->terms.Pack(constants, groups * source.columns, allocator));
  const std::vector<double> zeros =
      ColumnTerms::Spread(constants, packed->terms.at().right_zero, groups * source.columns, 0);
  const View& weights = ColumnTerms::WeightsOf(constants);
  for (int64_t first = 0; first < groups * source.columns; first += source.columns) {
    const CodeSource codes = {weights.as<uint8_t>() + first * source.column_stride,
                              weights.dtype == DType::kI8, source.offsets, source.column_stride,
                              std::span(zeros).subspan(first, source.columns)};
    TENON_ASSIGN_OR_RETURN(
        packed->groups.emplace_back(),
        IntegerMatrix::Pack(codes, FindMicrokernel(WeightFormat::kI8), allocator));
  }
  return packed;
}

Layout MatrixOf(const Constants& constants) {
  return constants.op.Flag("transB") ? ColumnTerms::WeightsOf(constants).Permuted({1, 0})
                                     : ColumnTerms::WeightsOf(constants).layout();
}

// Sums wrap in i32, which is right only where that is the result.
bool SumsFit(const Constants& constants, int64_t columns) {
  const bool gives_sums =
      constants.op.name() == "MatMulInteger" || constants.op.name() == "ConvInteger";
  return gives_sums || ColumnTerms::WeightsOf(constants).count() <= kDeepestExactSum * columns;
}

// MatMulIntegerToFloat gives the dtype of its scales, and the only floats stored here are f32.
bool GivesOtherFloats(const Constants& constants) {
  const QuantizedInputs at = QuantizedInputs::Of(constants.op.def());
  return at.real_bias != 0 && constants.inputs[at.right_scale].dtype != DType::kF32;
}

bool AcceptsMatrix(const Constants& constants) {
  return !GivesOtherFloats(constants) && ColumnTerms::WeightsOf(constants).rank() == 2 &&
         !constants.op.Flag("transA") && SumsFit(constants, MatrixOf(constants).shape[1]) &&
         ColumnTerms::AreConstant(constants, MatrixOf(constants).shape[1]);
}

absl::StatusOr<PackedWeightsPtr> PackMatrix(const Constants& constants,
                                            const AllocatorPtr& allocator) {
  const Layout b = MatrixOf(constants);
  return PackGroups(
      constants, MatrixSource::Strided(nullptr, b.shape[0], b.strides[0], b.shape[1], b.strides[1]),
      1, allocator);
}

bool AcceptsFilters(const Constants& constants) {
  const View& w = ColumnTerms::WeightsOf(constants);
  const int64_t groups = constants.op.Int("group");
  return w.rank() >= 3 && w.rank() <= 2 + Unfolder::kMaxAxes && groups >= 1 &&
         w.shape[0] % groups == 0 && SumsFit(constants, w.shape[0]) &&
         ColumnTerms::AreConstant(constants, w.shape[0]);
}

absl::StatusOr<PackedWeightsPtr> PackFilters(const Constants& constants,
                                             const AllocatorPtr& allocator) {
  const Dims& shape = ColumnTerms::WeightsOf(constants).shape;
  const int64_t groups = constants.op.Int("group");
  return PackGroups(
      constants,
      MatrixSource::OfFilters(nullptr, shape[0] / groups, shape[1], shape.slice(2).product()),
      groups, allocator);
}

constexpr Packer kMatrixPacker = {AcceptsMatrix, PackMatrix};
constexpr Packer kFilterPacker = {AcceptsFilters, PackFilters};

class IntegerKernel : public Kernel {
 public:
  explicit IntegerKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        activations_(packed_.groups[0].panels().microkernel().activations),
        threads_(resources.threads.count()) {}

  absl::Status Run(const KernelArgs& args) final {
    const Requantization how = packed_.terms.Of(args);
    const auto size = static_cast<int64_t>(SizeOf(how.dtype));
    grid_.ForEach(args.threads, [&](const ProductGrid::Cell& cell) {
      const IntegerMatrix& matrix = packed_.groups[cell.matrix];
      const int64_t first = cell.matrix * matrix.columns();
      const RowsOf<std::byte> output = {args.outputs[0].as<std::byte>() + first * size,
                                        pitch_ * size};
      std::byte* scratch = args.workspace + cell.thread * layout_.bytes();
      const Room room = {{codes_.In(scratch), stride_}, scales_.In(scratch), zeros_.In(scratch)};
      auto [a, terms] = Gather(args, cell.matrix, cell.row, cell.rows, room);
      if (matrix.needs_row_sums())
        terms.sums = SumCodes(a, activations_, cell.rows, depth_, row_sums_.In(scratch));
      matrix.Multiply(a, cell.rows, cell.begin, cell.end, terms, how.At(first),
                      output.At(cell.row, 0), sums_.In(scratch));
    });
    return absl::OkStatus();
  }

 protected:
  // For a block of rows.
  struct Room {
    RowsOf<uint8_t> codes;
    float* scales;
    int32_t* zeros;
  };
  struct Block {
    RowsOf<const uint8_t> codes;
    RowTerms terms;
  };

  // Whether the codes differ in sign from those that the microkernel takes.
  bool Flips(const KernelArgs& args) const { return args.inputs[0].dtype != activations_; }

  // That of the codes once they are flipped.
  int ZeroOf(const KernelArgs& args, int64_t offset = 0) const {
    const int shift = activations_ == DType::kU8 ? 128 : -128;
    return terms().LeftZero(args, offset) + (Flips(args) ? shift : 0);
  }

  // Rows that lie evenly spaced in the input.
  RowsOf<const uint8_t> Take(const KernelArgs& args, RowsOf<const uint8_t> codes, int64_t rows,
                             const Room& room) const {
    if (!Flips(args)) return codes;
    BestCopyRows().codes(codes, true, room.codes, rows, depth_);
    return {room.codes.data, room.codes.stride};
  }

  const ColumnTerms& terms() const { return packed_.terms; }

  size_t Plan(int64_t rows, int64_t depth, int64_t pitch) {
    pitch_ = pitch;
    const IntegerMatrix& matrix = packed_.groups[0];
    depth_ = depth;
    // Each block of rows reads all the weights again, which costs little if they stay in the cache.
    const int64_t most_rows = matrix.panels().bytes() <= kL2ShareBytes
                                  ? 96
                                  : std::clamp<int64_t>(kL2ShareBytes / depth, 60, 132);
    grid_ = ProductGrid(std::ssize(packed_.groups), rows, matrix.panels(), most_rows, threads_);
    stride_ = RoundUp<int64_t>(depth, kAlignment) + CopyRows::kCodeOverrun;
    layout_ = {};
    codes_ = layout_.Add<uint8_t>(grid_.block_rows() * stride_);
    scales_ = layout_.Add<float>(grid_.block_rows());
    zeros_ = layout_.Add<int32_t>(grid_.block_rows());
    row_sums_ = layout_.Add<int32_t>(grid_.block_rows());
    sums_ = layout_.Add<int32_t>(grid_.block_rows() * Panels::kStripColumns);
    return threads_ * layout_.bytes();
  }

  // Rows of the left operand, as the microkernel takes them.
  virtual Block Gather(const KernelArgs& args, int64_t group, int64_t row, int64_t rows,
                       const Room& room) const = 0;

 private:
  const Packed& packed_;
  DType activations_;
  int threads_;
  ProductGrid grid_;
  int64_t depth_ = 0;
  int64_t pitch_ = 0;  // Of the output's rows.
  int64_t stride_ = 0;
  ScratchLayout layout_;
  ScratchSlot<uint8_t> codes_;
  ScratchSlot<float> scales_;
  ScratchSlot<int32_t> zeros_;
  ScratchSlot<int32_t> row_sums_;
  ScratchSlot<int32_t> sums_;
};

class MatMulKernel : public IntegerKernel {
 public:
  using IntegerKernel::IntegerKernel;

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    return Plan(params.batch.product() * params.m, params.k, params.n);
  }

 private:
  Block Gather(const KernelArgs& args, int64_t /*group*/, int64_t row, int64_t rows,
               const Room& room) const override {
    const auto& params = args.problem.params<MatMulParams>();
    const View& a = args.inputs[0];
    const View zeros = QuantizedInputs::At(args.inputs, terms().at().left_zero);
    const View factors = QuantizedInputs::At(args.inputs, terms().at().left_scale);
    const bool by_row = zeros.count() > 1 || factors.count() > 1;
    const auto offset = [&](const View& values, int64_t at) {
      if (values.count() == 1) return int64_t{0};
      const Layout spread = PerRow(params, values);
      return spread.OffsetOf(IndexAt(spread.shape, at * params.n));
    };
    for (int64_t i = 0; i < (by_row ? rows : 1); ++i) {
      room.scales[i] = terms().RowScale(args, offset(factors, row + i));
      room.zeros[i] = ZeroOf(args, offset(zeros, row + i));
    }
    const RowTerms row_terms = {{room.scales, by_row ? 1 : 0}, {room.zeros, by_row ? 1 : 0}};
    return {Take(args, {a.as<uint8_t>() + row * params.k, params.k}, rows, room), row_terms};
  }
};

class ConvKernel : public IntegerKernel {
 public:
  using IntegerKernel::IntegerKernel;

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<ConvParams>();
    unfolder_ = Unfolder(params);
    taps_ = params.window.kernel.product();
    pointwise_ = params.window.IsPointwise();
    Layout result = problem.outputs[0];
    return Plan(unfolder_.rows(), params.group_input_channels() * taps_, ArrangePixels(result));
  }

 private:
  Block Gather(const KernelArgs& args, int64_t group, int64_t row, int64_t rows,
               const Room& room) const override {
    const int64_t channels = args.problem.params<ConvParams>().group_input_channels();
    const View& x = args.inputs[0];
    const int zero = *room.zeros = ZeroOf(args);
    *room.scales = terms().RowScale(args);
    const RowTerms row_terms = {{room.scales}, {room.zeros}};
    const RowsOf<const uint8_t> image = {x.as<uint8_t>() + group * channels, x.shape[1]};
    if (pointwise_) return {Take(args, image.At(row, 0), rows, room), row_terms};
    const auto copy = BestCopyRows().codes;
    unfolder_.ForEachPiece(row, rows, 0, channels * taps_, [&](const Unfolder::Piece& piece) {
      const RowsOf<uint8_t> part = room.codes.At(piece.row, piece.column);
      if (piece.source != Unfolder::Piece::kPadding) {
        return copy({image.data + piece.source, piece.stride}, Flips(args), part, piece.rows,
                    piece.columns);
      }
      for (int64_t i = 0; i < piece.rows; ++i) std::fill_n(part.At(i, 0).data, piece.columns, zero);
    });
    return {{room.codes.data, room.codes.stride}, row_terms};
  }

  Unfolder unfolder_;
  int64_t taps_ = 0;
  bool pointwise_ = false;
};

void ArrangeImages(Problem& problem) {
  View& x = problem.inputs[0];
  x.strides = Layout::ChannelsLast(x.dtype, x.shape).strides;
  ArrangePixels(problem.outputs[0]);
}

}  // namespace

constexpr Algorithm kIntegerMatMul = {
    .name = "simd.integer_matmul",
    .operators = {"MatMulInteger", "QLinearMatMul", "com.microsoft.MatMulIntegerToFloat",
                  "com.microsoft.QGemm"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .overread = CopyRows::kCodeOverrun,
    .packer = &kMatrixPacker,
    .create = Create<MatMulKernel>,
};

constexpr Algorithm kIntegerConv = {
    .name = "simd.integer_conv",
    .operators = {"ConvInteger", "QLinearConv"},
    .attributes = kReproducible,
    .arrange = ArrangeImages,
    .overread = CopyRows::kCodeOverrun,
    .packer = &kFilterPacker,
    .create = Create<ConvKernel>,
};

constexpr Algorithm kRepackedIntegerMatMul =
    Repacking<kIntegerMatMul>("simd.repacked_integer_matmul");
constexpr Algorithm kRepackedIntegerConv = Repacking<kIntegerConv>("simd.repacked_integer_conv");

}  // namespace tenon::simd
