// The elementwise operators, each of which is lowered to a program for the one engine.
#include <initializer_list>
#include <string_view>

#include "core/kernels/simd/elementwise/algorithms.h"
#include "core/kernels/simd/elementwise/engine.h"
#include "core/ops/fused/lowering.h"

namespace tenon::simd {
namespace {

class ProgramKernel : public Kernel {
 public:
  explicit ProgramKernel(const KernelResources& /*resources*/) {}

  // An output that is updated already holds input 0.
  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const View output = {problem.outputs[0]};
    const ProgramCode code = *Lower(problem);
    return engine_.Prepare(ElementwiseProgram(code), InputsOf(problem, problem.inputs, output),
                           output);
  }

  absl::Status Run(const KernelArgs& args) override {
    return engine_.Run(InputsOf(args.problem, args.inputs, args.outputs[0]), args.outputs[0].data,
                       args.workspace, args.threads);
  }

 private:
  static ProgramInputs InputsOf(const Problem& problem, std::span<const View> inputs,
                                const View& output) {
    return {problem.updates_output ? output : inputs[0], inputs.subspan(1)};
  }

  Engine engine_;
};

bool HasProgram(const Problem& problem) { return Lower(problem).has_value(); }

using Names = std::initializer_list<const char*>;

constexpr Algorithm OnEngine(std::string_view name, Names operators) {
  return {.name = name,
          .operators = operators,
          .attributes = kReproducible,
          .applies = HasProgram,
          .create = Create<ProgramKernel>};
}

constexpr Names kUnaryNames = {
    "Abs",        "Acos",           "Acosh",    "Asin",     "Asinh",       "Atan",      "Atanh",
    "BitwiseNot", "Ceil",           "Celu",     "Cos",      "Cosh",        "Elu",       "Erf",
    "Exp",        "Expm1",          "Floor",    "Gelu",     "HardSigmoid", "HardSwish", "IsInf",
    "IsNaN",      "LeakyRelu",      "Log",      "Log1p",    "Mish",        "Neg",       "Not",
    "Reciprocal", "Relu",           "Round",    "Selu",     "Shrink",      "Sigmoid",   "Sign",
    "Sin",        "Sinh",           "Softplus", "Softsign", "Sqrt",        "Swish",     "Tan",
    "Tanh",       "ThresholdedRelu"};
constexpr Names kBinaryNames = {
    "Add",        "And",         "BitShift", "BitwiseAnd", "BitwiseOr",
    "BitwiseXor", "Div",         "Equal",    "Greater",    "GreaterOrEqual",
    "Less",       "LessOrEqual", "Max",      "Mean",       "Min",
    "Mod",        "Mul",         "Or",       "PRelu",      "Pow",
    "Sub",        "Sum",         "Xor"};
constexpr Names kCastNames = {"Cast", "CastLike", "CastUp"};
constexpr Names kClipName = {"Clip"};
constexpr Names kWhereName = {"Where"};
constexpr Names kAddUpdateName = {"AddUpdate"};
constexpr Names kBatchNormName = {"BatchNormalization"};
constexpr Names kQuantizeName = {"QuantizeLinear"};
constexpr Names kDequantizeName = {"DequantizeLinear"};
constexpr Names kFusedName = {"FusedElementwise"};

}  // namespace

constexpr Algorithm kUnary = OnEngine("simd.unary", kUnaryNames);
constexpr Algorithm kBinary = OnEngine("simd.binary", kBinaryNames);
constexpr Algorithm kCast = OnEngine("simd.cast", kCastNames);
constexpr Algorithm kClip = OnEngine("simd.clip", kClipName);
constexpr Algorithm kWhere = OnEngine("simd.where", kWhereName);
constexpr Algorithm kAddUpdate = OnEngine("simd.add_update", kAddUpdateName);
constexpr Algorithm kBatchNorm = OnEngine("simd.batch_norm", kBatchNormName);
constexpr Algorithm kQuantize = OnEngine("simd.quantize", kQuantizeName);
constexpr Algorithm kDequantize = OnEngine("simd.dequantize", kDequantizeName);
constexpr Algorithm kFusedElementwise = OnEngine("simd.elementwise", kFusedName);

}  // namespace tenon::simd
