#include "core/ops/quantized/bit_packing.h"

#include <algorithm>

#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/quantized/block_formats.h"

namespace tenon::naive {
namespace {

using Words = Elements<uint64_t>;

// The number that a group's codes spell, in the row of `index`. Codes past the row's end are 0.
uint64_t NumberOfGroup(const BitPackingParams& params, const Words& codes, Dims index,
                       int64_t group) {
  const int64_t first = group * params.group_size;
  const int64_t end = std::min(first + params.group_size, codes.view().shape[params.axis]);
  uint64_t number = 0;
  for (index[params.axis] = end - 1; index[params.axis] >= first; --index[params.axis]) {
    number = number * params.radix + codes.Get(index);
  }
  return number;
}

// `count` bits of a stream from bit `first` on, where `piece(n)` gives its nth `width` bits.
uint64_t ReadBits(int64_t first, int64_t count, int64_t width,
                  absl::FunctionRef<uint64_t(int64_t)> piece) {
  uint64_t bits = piece(first / width) >> first % width;
  for (int64_t read = width - first % width; read < count; read += width) {
    bits |= piece((first + read) / width) << read;
  }
  return bits & ((uint64_t{1} << count) - 1);
}

absl::Status RunPack(const KernelArgs& args) {
  const auto& params = args.problem.params<BitPackingParams>();
  TENON_RETURN_IF_ERROR(CheckValues(args, 0, 0, params.radix - 1));
  const Words codes(args.inputs[0]);
  const Words words(args.outputs[0]);
  ForEachIndex(args.threads, words.view().shape, [&](const Dims& index) {
    const auto number = [&](int64_t group) { return NumberOfGroup(params, codes, index, group); };
    words.Set(index, ReadBits(index[params.axis] * params.word_bits, params.word_bits,
                              params.group_bits, number));
  });
  return absl::OkStatus();
}

absl::Status RunUnpack(const KernelArgs& args) {
  const auto& params = args.problem.params<BitPackingParams>();
  const Words words(args.inputs[0]);
  const Words codes(args.outputs[0]);
  ForEachIndex(args.threads, codes.view().shape, [&](const Dims& index) {
    const auto word = [&](int64_t position) {
      Dims source = index;
      source[params.axis] = position;
      return words.Get(source);
    };
    const int64_t group = index[params.axis] / params.group_size;
    uint64_t number =
        ReadBits(group * params.group_bits, params.group_bits, params.word_bits, word);
    for (int64_t digit = index[params.axis] % params.group_size; digit > 0; --digit)
      number /= params.radix;
    codes.Set(index, number % params.radix);
  });
  return absl::OkStatus();
}

absl::Status RunDequantizePacked(const KernelArgs& args) {
  const auto& format = args.problem.params<BlockFormat>();
  const Reals y(args.outputs[0]);
  const Layout positions = Layout::Dense(y.view().dtype, y.view().shape);
  ForEachIndex(args.threads, positions.shape, [&](const Dims& index) {
    const int64_t position = positions.OffsetOf(index);
    const uint8_t* block = args.inputs[0].as<uint8_t>() + position / format.elements * format.bytes;
    y.Set(index, format.decode(block, static_cast<int>(position % format.elements)));
  });
  return absl::OkStatus();
}

constexpr Algorithm kBitPackingAlgorithms[] = {
    {.name = kName,
     .operators = {"DequantizePacked"},
     .attributes = kAttributes,
     .arrange = ArrangeDense,
     .run = RunDequantizePacked},
    {.name = kName, .operators = {"Pack"}, .attributes = kAttributes, .run = RunPack},
    {.name = kName, .operators = {"Unpack"}, .attributes = kAttributes, .run = RunUnpack},
};

}  // namespace

std::span<const Algorithm> BitPackingAlgorithms() { return kBitPackingAlgorithms; }

}  // namespace tenon::naive
