#include "core/kernels/simd/recurrent/recurrent_weights.h"

#include <memory>

#include "core/base/arithmetic.h"
#include "core/ops/nn/recurrent.h"

namespace tenon::simd {
namespace {

using enum RecurrentParams::Input;

// Some gates of dense weights, with a row for each column of the product.
struct Gates {
  const float* weights;
  const float* bias;
  int64_t depth;
  int64_t columns;
};

template <typename Visit>
void ForEachPart(std::span<const View> inputs, RecurrentWeights& weights, const Visit& visit) {
  const int64_t all = inputs[kR].shape[1];
  const int64_t size = inputs[kR].shape[2];
  const int64_t candidate = all == 3 * size ? size : 0;
  for (int64_t direction = 0; direction < inputs[kR].shape[0]; ++direction) {
    const auto part = [&](size_t input, int64_t first, int64_t columns) -> Gates {
      const int64_t depth = inputs[input].shape[2];
      return {ConstRows{inputs[input].as<float>(), depth}.At(direction * all + first, 0).data,
              ConstRows{inputs[kBias].as<float>(), all}
                  .At(2 * direction + (input == kR ? 1 : 0), first)
                  .data,
              depth, columns};
    };
    auto& [of_input, of_state, of_candidate] = weights.matrices[direction];
    visit(part(kW, 0, all), of_input);
    visit(part(kR, 0, all - candidate), of_state);
    if (candidate != 0) visit(part(kR, all - candidate, candidate), of_candidate);
  }
}

bool Accepts(const Constants& constants) {
  const View& w = constants.inputs[kW];
  const View& r = constants.inputs[kR];
  if (w.dtype != DType::kF32 || r.dtype != DType::kF32 || w.rank() != 3 || r.rank() != 3 ||
      w.empty() || r.empty() || w.shape[0] > 2 || r.shape.slice(0, 2) != w.shape.slice(0, 2))
    return false;
  const View& bias = constants.inputs[kBias];
  return !constants.IsVariable(kBias) &&
         (!bias.present() ||
          (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[0], 2 * w.shape[1]}));
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  auto packed = std::make_shared<RecurrentWeights>();
  absl::Status status;
  ForEachPart(constants.inputs, *packed, [&](const Gates& gates, PackedMatrix& matrix) {
    MatrixSource source = MatrixSource::OfFilters(gates.weights, gates.columns, gates.depth, 1);
    source.bias = gates.bias;
    absl::StatusOr<PackedMatrix> result = PackedMatrix::Pack(source, allocator);
    status.Update(result.status());
    if (result.ok()) matrix = *std::move(result);
  });
  TENON_RETURN_IF_ERROR(status);
  return packed;
}

size_t RoomFor(const PackedMatrix& matrix) {
  return RoundUp<size_t>(matrix.panels().bytes(), kAlignment);
}

}  // namespace

constexpr Packer kRecurrentPacker = {Accepts, Pack};

size_t RecurrentWeights::Borrow(std::span<const View> inputs) {
  size_t bytes = 0;
  ForEachPart(inputs, *this, [&](const Gates& gates, PackedMatrix& matrix) {
    matrix = PackedMatrix::Borrowing(gates.depth, gates.columns);
    bytes += RoomFor(matrix);
  });
  return bytes;
}

void RecurrentWeights::Refill(std::span<const View> inputs, std::byte* memory) {
  ForEachPart(inputs, *this, [&](const Gates& gates, PackedMatrix& matrix) {
    matrix.Refill({gates.weights, 1}, gates.depth, gates.bias, memory);
    memory += RoomFor(matrix);
  });
}

}  // namespace tenon::simd
