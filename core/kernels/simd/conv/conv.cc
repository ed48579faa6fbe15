// Any convolution with constant weights, as a product with blocks of the unfolded image.
#include <algorithm>

#include "core/base/counted.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/conv/tap_table.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/copy_rows.h"
#include "core/kernels/simd/product/product.h"

namespace tenon::simd {
namespace {

template <Variant kVariant>
absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  return PackFilters(constants, 2, MicrokernelOf(kVariant), allocator);
}

template <Variant kVariant>
constexpr Packer kPacker = {HasConstantFilters, Pack<kVariant>,
                            [](const Constants&) { return IsPreferred(kVariant); }};

void Arrange(Problem& problem) {
  Layout image = problem.inputs[0];
  ArrangePixels(image);
  ArrangeConv(problem);
  if (problem.params<ConvParams>().window.IsPointwise()) problem.inputs[0].strides = image.strides;
  if (const View gate = GateOf(problem.inputs); gate.present()) {
    problem.inputs[kGateInput].strides = Layout::Dense(gate.dtype, gate.shape).strides;
  }
}

class ConvKernel : public ProductKernel {
 public:
  explicit ConvKernel(const KernelResources& resources)
      : groups_(static_cast<const PackedFilters*>(resources.packed)->groups),
        skips_padding_(static_cast<const PackedFilters*>(resources.packed)->skips_padding),
        threads_(resources.threads.count()),
        functions_(BestCopyRows()) {}

 private:
  Plan PrepareProduct(const Problem& problem) override {
    const auto& params = problem.params<ConvParams>();
    unfolder_ = Unfolder(params);
    taps_ = !params.window.IsPointwise() && TapTable::Suits(params) ? TapTable(params) : TapTable();
    pointwise_ = params.window.IsPointwise();
    Layout image = problem.inputs[0];
    pitch_ = ArrangePixels(image);
    product_ = Product(groups_, unfolder_.rows(), threads_);
    return {Layout::ChannelsLast(DType::kF32, params.ProductShape()), params.output_channels,
            params.activation, product_.workspace_bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const auto& params = args.problem.params<ConvParams>();
    const float* gate = GateOf(args.inputs).as<float>();
    const ConstRows image = {args.inputs[0].as<float>(), pitch_};
    if (pointwise_ && gate == nullptr)
      return product_.Run(image, destination, args.workspace, args.threads);
    const auto gather = [&](ProductGrid::Cell& cell, int64_t k, int64_t depth, Rows scratch) {
      const ConstRows group = image.At(0, cell.matrix * params.group_input_channels());
      if (gate != nullptr) {
        Gate(group.At(0, k), {gate + k, params.input_channels}, params.window.input.product(),
             cell.row, cell.rows, depth, scratch);
      } else if (!taps_.empty()) {
        taps_.Unfold(group.data, cell.row, cell.rows, k, depth, scratch);
      } else {
        if (skips_padding_ && k != 0 && k + depth != groups_[0].depth())
          unfolder_.TrimPadding(cell.row, cell.rows, k, depth);
        if (cell.rows != 0) Unfold(group.data, cell.row, cell.rows, k, depth, scratch);
      }
      return ConstRows{scratch.data, scratch.stride};
    };
    product_.Run(gather, destination, args.workspace, args.threads);
  }

  // `gates` has a row for each sample of so many pixels.
  void Gate(ConstRows image, ConstRows gates, int64_t pixels, int64_t row, int64_t rows,
            int64_t depth, Rows to) const {
    for (int64_t done = 0, count = 0; done < rows; done += count) {
      count = std::min(rows - done, pixels - (row + done) % pixels);
      functions_.scaled(image.At(row + done, 0), gates.At((row + done) / pixels, 0).data,
                        to.At(done, 0), count, depth);
    }
  }

  void Unfold(const float* image, int64_t row, int64_t rows, int64_t k, int64_t depth,
              Rows scratch) const {
    unfolder_.ForEachPiece(row, rows, k, depth, [&](const Unfolder::Piece& piece) {
      const Rows to = scratch.At(piece.row, piece.column);
      if (piece.source != Unfolder::Piece::kPadding) {
        return functions_.floats({image + piece.source, piece.stride}, to, piece.rows,
                                 piece.columns);
      }
      for (int64_t i = 0; i < piece.rows; ++i) std::fill_n(to.At(i, 0).data, piece.columns, 0.0F);
    });
  }

  const CountedVector<PackedMatrix>& groups_;
  bool skips_padding_;
  int threads_;
  const CopyRows& functions_;
  Unfolder unfolder_;
  TapTable taps_;
  bool pointwise_ = false;
  int64_t pitch_ = 0;  // Of the input's pixels.
  Product product_;
};

constexpr Algorithm kAnyVariant = {
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = Arrange,
    .overread = CopyRows::kOverrun * sizeof(float),
    .create = Create<ConvKernel>,
};

}  // namespace

constexpr Algorithm kConv = Named("simd.conv", kAnyVariant, kPacker<Variant::kDefault>);
constexpr Algorithm kConvSecondTile =
    Named("simd.conv_second_tile", kAnyVariant, kPacker<Variant::kSecondTile>);
constexpr Algorithm kConvBf16 = Named("simd.conv_bf16", kAnyVariant, kPacker<Variant::kBf16>);

}  // namespace tenon::simd
