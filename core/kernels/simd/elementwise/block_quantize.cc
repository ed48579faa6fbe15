// QuantizeLinear and DequantizeLinear by blocks. With the axis split in two, the scales broadcast.
#include <array>

#include "core/kernels/simd/elementwise/algorithms.h"
#include "core/kernels/simd/elementwise/engine.h"
#include "core/ops/fused/lowering.h"
#include "core/ops/quantized/quantize.h"

namespace tenon::simd {
namespace {

// The whole blocks, or the short one after them.
struct Part {
  // `length` elements of the view stand for each block, and `kept` of them are in this part's.
  View Of(View view, int axis, int64_t length, int64_t kept) const {
    if (!view.present()) return view;
    const int64_t stride = view.strides[axis];
    if (view.data != nullptr)
      view.data =
          view.as<std::byte>() + first * length * stride * static_cast<int64_t>(SizeOf(view.dtype));
    view.shape[axis] = kept;
    view.shape.insert(axis, blocks);
    view.strides.insert(axis, blocks > 1 ? length * stride : 0);
    return view;
  }

  int64_t first = 0;
  int64_t blocks = 0;
  int64_t block_size = 0;
  Engine engine;
};

class BlockKernel : public Kernel {
 public:
  explicit BlockKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    params_ = problem.params<QuantizeParams>();
    const int64_t length = problem.inputs[0].shape[params_.axis];
    const int64_t whole = length / params_.block_size;
    parts_ = {Part{0, whole, params_.block_size},
              Part{whole, length % params_.block_size != 0 ? 1 : 0, length % params_.block_size}};
    const ProgramCode code = *LowerBlockQuantization(problem);
    ByteCount most = 0;
    for (Part& part : parts_) {
      if (part.blocks == 0) continue;
      most = std::max(most, part.engine.Prepare(ElementwiseProgram(code),
                                                ProgramInputs::Of(InputsOf(part, problem.inputs)),
                                                Split(part, {problem.outputs[0]})));
    }
    return most;
  }

  absl::Status Run(const KernelArgs& args) override {
    for (Part& part : parts_) {
      if (part.blocks == 0) continue;
      TENON_RETURN_IF_ERROR(part.engine.Run(ProgramInputs::Of(InputsOf(part, args.inputs)),
                                            Split(part, args.outputs[0]).data, args.workspace,
                                            args.threads));
    }
    return absl::OkStatus();
  }

 private:
  View Split(const Part& part, const View& elements) const {
    return part.Of(elements, params_.axis, params_.block_size, part.block_size);
  }

  std::array<View, 3> InputsOf(const Part& part, std::span<const View> inputs) const {
    return {Split(part, inputs[0]), part.Of(inputs[1], params_.axis, 1, 1),
            part.Of(inputs[2], params_.axis, 1, 1)};
  }

  QuantizeParams params_;
  std::array<Part, 2> parts_;
};

bool Applies(const Problem& problem) {
  return problem.inputs[0].rank() < kMaxRank && LowerBlockQuantization(problem).has_value();
}

}  // namespace

constexpr Algorithm kBlockQuantize = {
    .name = "simd.block_quantize",
    .operators = {"DequantizeLinear", "QuantizeLinear"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .create = Create<BlockKernel>,
};

}  // namespace tenon::simd
