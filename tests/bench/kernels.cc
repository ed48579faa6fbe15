// Times every fast algorithm that applies to each case, on one thread.
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "core/ops/catalog.h"
#include "core/select/single_op.h"
#include "tests/bench/kernel_cases.h"

namespace tenon::bench {
namespace {

// An op with its operands, after a first run.
struct Rig {
  std::vector<Tensor> memory;
  std::vector<View> inputs;
  std::vector<View> outputs;
  std::unique_ptr<SingleOp> op;
};

// An empty `algorithm` leaves the choice to the heuristic.
absl::StatusOr<Rig> SetUp(const KernelCase& spec, const std::string& algorithm) {
  TENON_ASSIGN_OR_RETURN(const ContextPtr context, Context::Create({.threads = 1}));
  Rig rig;
  Random random(0);
  SingleOpOptions options = {.policy = Policy{.algorithm = algorithm}, .keep_weights = true};
  for (const CheckInput& input : spec.inputs) {
    TENON_ASSIGN_OR_RETURN(const Tensor tensor,
                           Tensor::Allocate(context->allocator(), input.layout));
    TENON_RETURN_IF_ERROR(input.generator.Fill(tensor.view(), random));
    rig.memory.push_back(tensor);
    rig.inputs.push_back(input.constant ? View() : tensor.view());
    options.constants.push_back(input.constant ? tensor : Tensor());
  }
  TENON_ASSIGN_OR_RETURN(const Operator op, Operator::Create(*FindOpDef(spec.op), spec.attributes));
  TENON_ASSIGN_OR_RETURN(rig.op, SingleOp::Create(context, op, options));
  TENON_ASSIGN_OR_RETURN(const std::vector<Layout> layouts, rig.op->OutputLayouts(rig.inputs, 1));
  TENON_ASSIGN_OR_RETURN(const Tensor output, Tensor::Allocate(context->allocator(), layouts[0]));
  rig.memory.push_back(output);
  rig.outputs = {output.view()};
  TENON_RETURN_IF_ERROR(rig.op->Run(rig.inputs, rig.outputs));
  return rig;
}

void Time(benchmark::State& state, const KernelCase& spec, const std::string& algorithm) {
  absl::StatusOr<Rig> rig = SetUp(spec, algorithm);
  absl::Status status = rig.status();
  while (status.ok() && state.KeepRunning()) status = rig->op->Run(rig->inputs, rig->outputs);
  if (!status.ok()) {
    state.SkipWithError(status.ToString());
  } else if (spec.multiplications > 0) {
    state.counters["operations"] =
        benchmark::Counter(2 * spec.multiplications, benchmark::Counter::kIsIterationInvariantRate);
  }
}

absl::Status Register(const KernelCase& spec) {
  TENON_ASSIGN_OR_RETURN(Rig rig, SetUp(spec, ""));
  TENON_ASSIGN_OR_RETURN(const std::vector<StepReport> candidates,
                         rig.op->ListAlgorithms(rig.inputs, rig.outputs));
  for (const StepReport& candidate : candidates) {
    if ((candidate.attributes & kNaive) != 0) continue;
    const std::string algorithm(candidate.algorithm);
    benchmark::RegisterBenchmark(absl::StrCat(spec.op, "/", spec.size, "/", algorithm), Time, spec,
                                 algorithm)
        ->Unit(benchmark::kMicrosecond);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const tenon::bench::KernelCase& spec : tenon::bench::KernelCases()) {
    if (const absl::Status status = tenon::bench::Register(spec); !status.ok()) {
      std::cerr << spec.op << " " << spec.size << ": " << status << "\n";
      return 1;
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
