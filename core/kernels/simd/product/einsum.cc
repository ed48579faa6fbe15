// Einsum on the product, the elementwise engine, the reducer and the mover.
#include "core/ops/nn/einsum.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/interrupt.h"
#include "core/kernels/simd/elementwise/engine.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/einsum_plan.h"
#include "core/kernels/simd/product/stack_product.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/ops/fused/program_builder.h"
#include "core/ops/tensor/reduce.h"

namespace tenon::simd {
namespace {

class EinsumKernel : public Kernel {
 public:
  explicit EinsumKernel(const KernelResources& resources) : resources_(resources) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    TENON_ASSIGN_OR_RETURN(plan_, EinsumPlan::Of(problem));
    workers_ = std::vector<Worker>(plan_.steps.size());
    ByteCount most = 0;
    for (size_t i = 0; i < workers_.size(); ++i) {
      TENON_ASSIGN_OR_RETURN(const ByteCount bytes, PrepareStep(plan_.steps[i], workers_[i]));
      most = std::max(most, bytes);
    }
    return plan_.term_bytes + most;
  }

  absl::Status Run(const KernelArgs& args) override {
    for (size_t i = 0; i < workers_.size() && !Interrupted(); ++i)
      TENON_RETURN_IF_ERROR(RunStep(plan_.steps[i], workers_[i], args));
    return absl::OkStatus();
  }

 private:
  using enum EinsumStep::Kind;

  // A step uses the members for its kind.
  struct Worker {
    StridedCopy copy;
    Problem reduction;
    std::unique_ptr<Kernel> reducer;
    Engine engine;
    StackProduct product;
  };

  absl::StatusOr<ByteCount> PrepareStep(const EinsumStep& step, Worker& worker) const {
    const View inputs[] = {{step.a.layout}, {step.b.layout}};
    const Layout& result = step.result.layout;
    switch (step.kind) {
      case kCopy:
        worker.copy = StridedCopy(inputs[0], result);
        return 0;
      case kSum: {
        ReduceParams params = {.length = inputs[0].count() / result.count()};
        for (int loop = 0; loop < result.rank(); ++loop) {
          if (((step.a.loops & ~step.result.loops) >> loop & 1) != 0) params.axes.push_back(loop);
        }
        worker.reduction = {.inputs = {inputs[0]}, .outputs = {result}, .resolved = params};
        worker.reducer = kReduce.create(resources_);
        return worker.reducer->Prepare(worker.reduction);
      }
      case kMultiply: {
        ProgramBuilder builder;
        const int product = builder.Apply(
            Primitive::kMul, {builder.Input(0, result.dtype), builder.Input(1, result.dtype)});
        const ProgramCode code = *std::move(builder).Finish(product);
        return worker.engine.Prepare(ElementwiseProgram(code), ProgramInputs::Of(inputs), result);
      }
      case kProduct:
        break;
    }
    worker.product = StackProduct(inputs[0], inputs[1], {}, resources_.threads.count());
    return worker.product.workspace_bytes();
  }

  absl::Status RunStep(const EinsumStep& step, Worker& worker, const KernelArgs& args) const {
    const auto locate = [&](const EinsumTerm& term) -> View {
      if (term.place == EinsumTerm::Place::kWorkspace)
        return {term.layout, args.workspace + term.position};
      return {term.layout, term.place == EinsumTerm::Place::kInput ? args.inputs[term.position].data
                                                                   : args.outputs[0].data};
    };
    const View inputs[] = {locate(step.a), locate(step.b)};
    View result = locate(step.result);
    std::byte* workspace = args.workspace + plan_.term_bytes;
    switch (step.kind) {
      case kCopy:
        worker.copy.Run(inputs[0].data, result.data, args.threads);
        break;
      case kSum:
        return worker.reducer->Run(
            {worker.reduction, {inputs, 1}, {&result, 1}, workspace, args.threads});
      case kMultiply:
        return worker.engine.Run(ProgramInputs::Of(inputs), result.data, workspace, args.threads);
      case kProduct:
        worker.product.Run({inputs[0].data, inputs[1].data}, result.data, workspace, args.threads);
        break;
    }
    return absl::OkStatus();
  }

  KernelResources resources_;
  EinsumPlan plan_;
  std::vector<Worker> workers_;
};

bool Applies(const Problem& problem) {
  const std::span<const int64_t> lengths = problem.params<EinsumParams>().lengths;
  return DTypeSet{DType::kF32, DType::kF64, DType::kI32, DType::kI64}.contains(
             problem.inputs[0].dtype) &&
         std::ssize(lengths) <= kMaxRank &&
         std::ranges::count(lengths.subspan(problem.outputs[0].rank()), 0) == 0;
}

}  // namespace

constexpr Algorithm kEinsum = {
    .name = "simd.einsum",
    .operators = {"Einsum"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .create = Create<EinsumKernel>,
};

}  // namespace tenon::simd
