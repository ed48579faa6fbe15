// Any convolution with constant weights, as a product with blocks of the unfolded image.
#include <algorithm>
#include <memory>

#include "core/base/counted.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/copy_rows.h"
#include "core/kernels/simd/product/product.h"

namespace tenon::simd {
namespace {

struct Packed : PackedWeights {
  CountedVector<PackedMatrix> groups;
};

template <Variant kVariant>
absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = constants.inputs[1];
  const int64_t columns = w.shape[0] / constants.op.Int("group");
  MatrixSource source =
      MatrixSource::OfFilters(nullptr, columns, w.shape[1], w.shape.slice(2).product());
  auto packed = std::make_shared<Packed>();
  for (int64_t first = 0; first < w.shape[0]; first += columns) {
    source.data = w.as<float>() + first * source.column_stride;
    if (constants.inputs[2].present()) source.bias = constants.inputs[2].as<float>() + first;
    TENON_ASSIGN_OR_RETURN(packed->groups.emplace_back(),
                           PackedMatrix::Pack(source, allocator, MicrokernelOf(kVariant)));
  }
  return packed;
}

// Narrow groups leave most of each vector empty.
template <Variant kVariant>
bool Pays(const Constants& constants) {
  const int64_t groups = constants.op.Int("group");
  return IsPreferred(kVariant) && (groups == 1 || constants.inputs[1].shape[0] / groups >= 8);
}

template <Variant kVariant>
constexpr Packer kPacker = {HasConstantFilters, Pack<kVariant>, Pays<kVariant>};

void Arrange(Problem& problem) {
  ArrangeConv(problem);
  if (const View gate = GateOf(problem.inputs); gate.present()) {
    problem.inputs[kGateInput].strides = Layout::Dense(gate.dtype, gate.shape).strides;
  }
}

class ConvKernel : public ProductKernel {
 public:
  explicit ConvKernel(const KernelResources& resources)
      : groups_(static_cast<const Packed*>(resources.packed)->groups),
        threads_(resources.threads.count()),
        functions_(BestCopyRows()) {}

 private:
  Plan PrepareProduct(const Problem& problem) override {
    const auto& params = problem.params<ConvParams>();
    unfolder_ = Unfolder(params);
    pointwise_ = params.window.IsPointwise();
    product_ = Product(groups_, unfolder_.rows(), threads_);
    return {Layout::ChannelsLast(DType::kF32, params.ProductShape()), params.output_channels,
            params.activation, product_.workspace_bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const auto& params = args.problem.params<ConvParams>();
    const float* gate = GateOf(args.inputs).as<float>();
    const ConstRows image = {args.inputs[0].as<float>(), params.input_channels};
    if (pointwise_ && gate == nullptr)
      return product_.Run(image, destination, args.workspace, args.threads);
    const auto gather = [&](const ProductGrid::Cell& cell, int64_t k, int64_t depth, Rows scratch) {
      const ConstRows group = image.At(0, cell.matrix * params.group_input_channels());
      if (gate != nullptr) {
        Gate(group.At(0, k), {gate + k, params.input_channels}, params.window.input.product(),
             cell.row, cell.rows, depth, scratch);
      } else {
        Unfold(group.data, cell.row, cell.rows, k, depth, scratch);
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
  int threads_;
  const CopyRows& functions_;
  Unfolder unfolder_;
  bool pointwise_ = false;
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
