#include "core/kernels/simd/product/epilogue.h"

#include <optional>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/ops/fused/program_builder.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {
namespace {

// The residual, the clamp and the activation's program, as one program.
std::optional<ProgramCode> WholeEpilogue(const Activation& activation, bool has_residual) {
  ProgramBuilder builder;
  int x = builder.Input(0, DType::kF32);
  if (has_residual)
    x = builder.Apply(Primitive::kAdd, {x, builder.Input(kResidualInput, DType::kF32)});
  if (!Activation{activation.min, activation.max}.IsIdentity()) {
    x = builder.Apply(Primitive::kClip, {x, builder.Constant(activation.min, DType::kF32),
                                         builder.Constant(activation.max, DType::kF32)});
  }
  if (!activation.IsClamp()) {
    x = builder.Append(activation.program, [&](const Instruction& read) {
      return read.input == 0 ? x : builder.Read(read, read.input);
    });
  }
  return std::move(builder).Finish(x);
}

}  // namespace

TileActivation PrepareActivation(const Activation& activation, TileProgram& program) {
  if (!activation.IsClamp()) program.PrepareAlone(activation.program);
  return {activation.min, activation.max, activation.IsClamp() ? nullptr : &program};
}

absl::StatusOr<ByteCount> ProductKernel::Prepare(const Problem& problem) {
  plan_ = PrepareProduct(problem);
  const View residual = ResidualOf(problem.inputs);
  second_pass_ = problem.outputs[0].shape != plan_.product.shape ||
                 (residual.present() && residual.shape != plan_.product.shape);
  if (!second_pass_)
    pitch_ = RowPitch(problem.outputs[0], plan_.product, plan_.columns).value_or(plan_.columns);
  if (!second_pass_ && plan_.activation.IsClamp()) return plan_.workspace_bytes;
  plan_.workspace_bytes = RoundUp(plan_.workspace_bytes, kAlignment);
  if (second_pass_) return PrepareSecondPass(problem);
  const std::optional<size_t> bytes =
      program_.Prepare(plan_.activation.program,
                       {{plan_.product}, std::span(problem.inputs).subspan(1)}, plan_.columns);
  second_pass_ = !bytes;
  return bytes ? plan_.workspace_bytes + *bytes : PrepareSecondPass(problem);
}

absl::StatusOr<ByteCount> ProductKernel::PrepareSecondPass(const Problem& problem) {
  const std::optional<ProgramCode> code =
      WholeEpilogue(plan_.activation, ResidualOf(problem.inputs).present());
  if (!code) return UnsupportedError("the activation's program is too long");
  return plan_.workspace_bytes + RoundUp(plan_.product.bytes(), kAlignment) +
         engine_.Prepare(ElementwiseProgram(*code),
                         {{plan_.product}, std::span(problem.inputs).subspan(1)},
                         problem.outputs[0]);
}

absl::Status ProductKernel::Run(const KernelArgs& args) {
  const View& output = args.outputs[0];
  std::byte* spare = args.workspace + plan_.workspace_bytes;
  if (second_pass_) {
    const View product = {plan_.product, spare};
    RunProduct(args, {{product.as<float>(), plan_.columns}});
    return engine_.Run({product, args.inputs.subspan(1)}, output.data,
                       spare + RoundUp(product.bytes(), kAlignment), args.threads);
  }
  const Activation& activation = plan_.activation;
  if (!activation.IsClamp()) program_.Begin({output, args.inputs.subspan(1)}, spare, args.threads);
  RunProduct(args, {{output.as<float>(), pitch_},
                    {ResidualOf(args.inputs).as<float>(), plan_.columns},
                    {activation.min, activation.max, activation.IsClamp() ? nullptr : &program_}});
  return absl::OkStatus();
}

std::optional<int64_t> RowPitch(const Layout& layout, const Layout& compact, int64_t columns) {
  if (layout == compact) return columns;
  if (columns == 0 || compact.empty()) return std::nullopt;
  const std::optional<Layout> rows =
      layout.Permuted(compact.StrideOrder()).Reshaped({compact.count() / columns, columns});
  if (!rows || (columns != 1 && rows->strides[1] != 1) || rows->strides[0] < columns)
    return std::nullopt;
  return rows->strides[0];
}

int64_t ArrangePixels(Layout& image) {
  const Layout compact = Layout::ChannelsLast(image.dtype, image.shape);
  const std::optional<int64_t> pitch = RowPitch(image, compact, image.shape[1]);
  if (!pitch) image = compact;
  return pitch.value_or(image.shape[1]);
}

void ArrangeResult(Problem& problem, const Layout& product, int64_t columns) {
  Layout& output = problem.outputs[0];
  if (output.shape == product.shape && !RowPitch(output, product, columns)) output = product;
  if (const View residual = ResidualOf(problem.inputs);
      residual.present() && residual.shape == product.shape) {
    problem.inputs[kResidualInput].strides = product.strides;
  }
}

void ArrangeConv(Problem& problem) {
  View& x = problem.inputs[0];
  x.strides = Layout::ChannelsLast(x.dtype, x.shape).strides;
  const Dims shape = problem.params<ConvParams>().ProductShape();
  // Winograd's tiles step through the result and the residual alike.
  ArrangeResult(problem, Layout::ChannelsLast(x.dtype, shape),
                ResidualOf(problem.inputs).present() ? 0 : shape[1]);
}

}  // namespace tenon::simd
