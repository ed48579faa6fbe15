#include "core/ops/quantized/block_gather.h"

#include <span>

#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::naive {
namespace {

double CodeAt(const Reals& codes, Dims index, int per_byte) {
  if (per_byte == 1) return codes.Get(index);
  const int bits = 8 / per_byte;
  const int64_t shift = index.back() % per_byte * bits;
  index.back() /= per_byte;
  return (static_cast<int>(codes.Get(index)) >> shift) & ((1 << bits) - 1);
}

absl::Status RunBlockGather(const KernelArgs& args) {
  using enum BlockGatherParams::Input;
  const auto& params = args.problem.params<BlockGatherParams>();
  const Reals data(args.inputs[kData]);
  const Integers indices(args.inputs[kIndexes]);
  const Reals scales(Broadcast(args.inputs[kScales], params.blocks));
  const Reals zeros(args.inputs[kZeros]);
  const Reals y(args.outputs[0]);
  const int axis = params.gather_axis;
  const int after = axis + indices.view().rank();
  const int64_t length = params.codes[axis];
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const int64_t picked = indices.Get(index.slice(axis, after));
    if (picked < -length || picked >= length) return y.Set(index, 0);
    Dims source = index.slice(0, axis);
    source.push_back(picked < 0 ? picked + length : picked);
    source.append(index.slice(after));
    Dims block = source;
    block[params.block_axis] /= params.block_size;
    const double zero =
        zeros.view().present() ? CodeAt(zeros, block, params.per_byte) : params.default_zero;
    y.Set(index, (CodeAt(data, source, params.per_byte) - zero) * scales.Get(block));
  });
  return absl::OkStatus();
}

absl::Status RunBlockColumns(const KernelArgs& args) {
  using enum BlockProductParams::Input;
  const auto& params = args.problem.params<BlockProductParams>();
  TENON_RETURN_IF_ERROR(CheckValues(args, kGroups, 0, params.blocks - 1));
  const Integers indices(args.inputs[0]);
  const BlockWeights weights(params, args.inputs);
  const Reals y(args.outputs[0]);
  ForEachIndex(args.threads, {params.rows, params.k}, [&](const Dims& index) {
    const int64_t picked = indices.Load(index[0]);
    const bool exists = picked >= -params.n && picked < params.n;
    y.Store(index[0] * params.k + index[1],
            exists ? weights.At(index[1], picked < 0 ? picked + params.n : picked) : 0);
  });
  return absl::OkStatus();
}

constexpr Algorithm kBlockGatherAlgorithms[] = {
    {.name = kName,
     .operators = {"com.microsoft.GatherBlockQuantized"},
     .attributes = kAttributes,
     .run = RunBlockGather},
    {.name = kName,
     .operators = {"GatherBlockColumns"},
     .attributes = kAttributes,
     .arrange = ArrangeDense,
     .run = RunBlockColumns},
};

}  // namespace

std::span<const Algorithm> BlockGatherAlgorithms() { return kBlockGatherAlgorithms; }

}  // namespace tenon::naive
