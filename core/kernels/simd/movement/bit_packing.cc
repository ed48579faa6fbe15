// Pack and Unpack along the last axis, where a whole number of codes fills a byte.
#include "core/ops/quantized/bit_packing.h"

#include "core/base/arithmetic.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"

namespace tenon::simd {
namespace {

template <int kBits>
void PackRow(const uint8_t* codes, int64_t count, uint8_t* bytes) {
  for (int64_t first = 0; first < count; first += 8 / kBits) {
    unsigned byte = 0;
    for (int i = 0; i < 8 / kBits; ++i)
      byte |= first + i < count ? codes[first + i] << i * kBits : 0;
    *bytes++ = byte;
  }
}

template <int kBits>
void UnpackRow(const uint8_t* bytes, int64_t count, uint8_t* codes) {
  for (size_t i = 0; i < static_cast<size_t>(count); ++i)
    codes[i] = bytes[i * kBits / 8] >> i * kBits % 8 & ((1 << kBits) - 1);
}

absl::Status RunPacking(const KernelArgs& args) {
  const auto& params = args.problem.params<BitPackingParams>();
  const bool packs = args.problem.op->name() == "Pack";
  if (packs) TENON_RETURN_IF_ERROR(CheckValues(args, 0, 0, params.radix - 1));
  constexpr decltype(&PackRow<1>) kRows[][2] = {
      {UnpackRow<1>, PackRow<1>}, {UnpackRow<2>, PackRow<2>}, {UnpackRow<4>, PackRow<4>}};
  const auto convert = kRows[params.group_bits / 2][packs ? 1 : 0];
  const View& x = args.inputs[0];
  const View& y = args.outputs[0];
  const int64_t count = (packs ? x : y).shape.back();
  args.threads.ParallelRanges(y.count() / y.shape.back(), CeilDiv<int64_t>(1 << 16, count),
                              [&](int64_t begin, int64_t end, int /*thread*/) {
                                for (int64_t row = begin; row < end; ++row)
                                  convert(x.as<uint8_t>() + row * x.shape.back(), count,
                                          y.as<uint8_t>() + row * y.shape.back());
                              });
  return absl::OkStatus();
}

bool Applies(const Problem& problem) {
  const auto& params = problem.params<BitPackingParams>();
  return problem.inputs[0].dtype == DType::kU8 && problem.outputs[0].dtype == DType::kU8 &&
         params.axis == problem.inputs[0].rank() - 1 && params.group_size == 1 &&
         4 % params.group_bits == 0 && params.radix == int64_t{1} << params.group_bits;
}

}  // namespace

constexpr Algorithm kBitPacking = {
    .name = "simd.bit_packing",
    .operators = {"Pack", "Unpack"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = ArrangeDense,
    .run = RunPacking,
};

}  // namespace tenon::simd
