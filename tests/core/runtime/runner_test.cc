#include <atomic>
#include <latch>
#include <map>
#include <new>
#include <thread>

#include "gmock/gmock.h"
#include "tests/core/runtime/heap_calls.h"
#include "tests/core/runtime/test_runner.h"

namespace tenon::test {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

// Fails every call from the one that `calls_left` counts down to.
struct CountingAllocator {
  ContextPtr NewContext() {
    const auto allocate = [](void* self, size_t size, size_t alignment) -> void* {
      const bool allowed = static_cast<CountingAllocator*>(self)->calls_left-- > 0;
      return allowed ? operator new(size, std::align_val_t{alignment}) : nullptr;
    };
    const auto deallocate = [](void*, void* data, size_t, size_t alignment) {
      operator delete(data, std::align_val_t{alignment});
    };
    return Must(Context::Create({.threads = 2, .allocator = {allocate, deallocate, this}}));
  }

  std::atomic<int64_t> calls_left = INT64_MAX;
};

// Convolutions, a data-dependent reshape and a matmul.
Graph SmallNetwork() {
  TestGraph graph;
  std::string x = graph.Input(Random({1, 3, 8, 8}));
  x = graph.Op("Relu", {graph.Op("Conv", {x, graph.Constant(Random({8, 3, 3, 3}))})});
  x = graph.Op("Conv", {x, graph.Constant(Random({8, 1, 3, 3}))}, {{"group", int64_t{8}}});
  x = graph.Op("Reshape", {x, graph.Op("Abs", {graph.Input(Values({2}, {0, 128}, DType::kI64))})});
  return graph.Build(
      {graph.Op("Softmax", {graph.Op("MatMul", {x, graph.Constant(Random({128, 40}))})})});
}

std::vector<Tensor> SmallInputs(int64_t batch) {
  return {Random({batch, 3, 8, 8}), Values({2}, {0, 128}, DType::kI64)};
}

// Gives the steps that ran.
std::string ExpectSecondRunAllocatesNothing(const Graph& graph, const std::vector<Tensor>& first,
                                            const std::vector<Tensor>& second,
                                            const ModelOptions& options = {}) {
  CountingAllocator allocator;
  const ContextPtr context = allocator.NewContext();
  // A sanitizer allocates as a thread starts, which must not happen during the count.
  std::latch both(2);
  context->threads().ParallelFor(2, [&](int64_t, int) { both.arrive_and_wait(); });
  const TestRunner runner(graph, options, context);
  const std::vector<NamedView> named = runner.Named(second);
  runner.Run(first);
  allocator.calls_left = 0;
  const size_t before = HeapCalls();
  const absl::Status status = runner->Run(named);
  EXPECT_EQ(HeapCalls() - before, 0);
  EXPECT_EQ(status, absl::OkStatus());
  return runner.Steps();
}

TEST(Runner, ARepeatedRunAllocatesNothing) {
  for (const ModelOptions& options : {ModelOptions(), Plain()})
    ExpectSecondRunAllocatesNothing(SmallNetwork(), SmallInputs(2), SmallInputs(2), options);
}

TEST(Runner, ARepeatedRunOfTheProductKernelsAllocatesNothing) {
  const Dims shape = {1, 64, 24, 24};
  TestGraph graph;
  std::string x = graph.Input(Random(shape), /*fixed=*/true);
  const auto conv = [&](const Dims& weights, int64_t group = 1) {
    x = graph.Op("Conv", {x, graph.Constant(Random(weights, -0.1, 0.1))}, {{"group", group}});
  };
  conv({64, 64, 3, 3});
  conv({32, 64, 1, 1});
  conv({32, 1, 3, 3}, 32);
  conv({8, 32, 1, 1});
  x = graph.Op("Attention", {x, x, x});
  x = graph.Op("MatMul", {x, graph.Constant(Random({20, 16}))});
  x = graph.Op("QuantizeLinear", {x, graph.Scalar(0.1)});
  x = graph.Op("MatMulInteger", {x, graph.Constant(Random({16, 8}, -100, 100, DType::kI8))});
  const std::string steps =
      ExpectSecondRunAllocatesNothing(graph.Build({x}), {Random(shape)}, {Random(shape)});
  for (const char* name :
       {"winograd_4x3", "bottleneck", "attention", "gemm", "quantize", "integer_matmul"}) {
    EXPECT_THAT(steps, HasSubstr(absl::StrCat(":simd.", name)));
  }
}

TEST(Runner, WinogradIsChosenByTheShapeOfOneSample) {
  const auto steps = [](int64_t batch, int64_t channels, int64_t side) {
    const Tensor x = Random({batch, channels, side, side});
    TestGraph graph;
    const std::string y = graph.Op(
        "Conv", {graph.Input(x, /*fixed=*/true), graph.Constant(Random({64, channels, 3, 3}))},
        {{"pads", Ints{1, 1, 1, 1}}});
    const TestRunner runner(graph.Build({y}));
    runner.Run({x});
    return runner.Steps();
  };
  for (const int64_t batch : {1, 8}) {
    EXPECT_THAT(steps(batch, 64, 28), HasSubstr("simd.winograd_4x3"));
    EXPECT_THAT(steps(batch, 64, 8), HasSubstr("simd.winograd_2x3"));
    EXPECT_THAT(steps(batch, 64, 3), HasSubstr("simd.conv"));
    EXPECT_THAT(steps(batch, 3, 28), HasSubstr("simd.conv"));
  }
}

TEST(Runner, EachFailedAllocationIsAnErrorThatLeavesNothingBehind) {
  const Graph graph = SmallNetwork();
  const std::vector<Tensor> inputs = SmallInputs(1);
  const Doubles expected = TestRunner(graph).Run(inputs);
  int failures = 0;
  for (bool failed = true; failed; ++failures) {
    CountingAllocator allocator;
    const ContextPtr context = allocator.NewContext();
    allocator.calls_left = failures;
    absl::Status status;
    if (const absl::StatusOr<ModelPtr> model = Model::Create(context, graph); model.ok()) {
      const TestRunner runner(*model);
      status = runner.TryRun(inputs);
      allocator.calls_left = INT64_MAX;
      EXPECT_EQ(runner.Run(inputs), expected);
    } else {
      status = model.status();
    }
    failed = !status.ok();
    EXPECT_TRUE(status.ok() || absl::IsResourceExhausted(status)) << status;
    EXPECT_EQ(context->allocator()->bytes_in_use(), 0);
  }
  EXPECT_GT(failures, 5);
}

TEST(Runner, RunnersShareOnePackedCopyOfTheWeightsAndTheSourceIsDropped) {
  const ContextPtr context = Must(Context::Create({.threads = 2}));
  const size_t weight_bytes = size_t{512} * 512 * 4;
  const auto load = [&](bool keep_weights) {
    TestGraph graph;
    const Tensor weights = Must(Tensor::CopyOf(context->allocator(), Random({512, 512}).view()));
    const std::string y =
        graph.Op("MatMul", {graph.Input(Random({1, 512})), graph.Constant(weights)});
    return Must(Model::Create(context, graph.Build({y}), {.keep_weights = keep_weights}));
  };
  {
    const ModelPtr kept = load(true);
    EXPECT_GE(context->allocator()->bytes_in_use(), 2 * weight_bytes);
  }
  const ModelPtr model = load(false);
  const Tensor input = Random({3, 512});
  const Doubles expected = TestRunner(model).Run({input});
  std::vector<TestRunner> runners;
  for (int i = 0; i < 8; ++i) runners.emplace_back(model);
  {
    std::vector<std::jthread> threads;
    for (const TestRunner& runner : runners) {
      threads.emplace_back([&] {
        for (int i = 0; i < 20; ++i) EXPECT_EQ(runner.Run({input}), expected);
      });
    }
  }
  EXPECT_LT(context->allocator()->bytes_in_use(), weight_bytes * 5 / 4);
}

TEST(Runner, BadInputsNameTheCauseAndLeaveItUsable) {
  TestGraph graph;
  const Tensor good = Values({2}, {1, 2});
  const std::string x = graph.Input(good, true);
  const TestRunner runner(graph.Build({graph.Op("Neg", {x})}));
  const NamedView right{x, good.view()};
  runner.Run({good});
  ExpectError(runner->Run({{{"pixels", good.view()}}}), StatusCode::kNotFound,
              "the model has no input 'pixels'; it has '" + x + "'");
  ExpectInvalid(runner->Run({}), "input '" + x + "' is missing");
  ExpectInvalid(runner->Run({{right, right}}), "is given twice");
  ExpectInvalid(runner.TryRun({Values({2}, {1, 2}, DType::kI32)}), "expected dtype f32, got i32");
  ExpectInvalid(runner.TryRun({Random({3})}), "expected shape [2], got [3]");
  ExpectInvalid(runner->Output(runner->model().outputs()[0].name).status(),
                "the latest one failed");
  EXPECT_EQ(runner.Run({good}), Doubles({-1, -2}));
}

TEST(Runner, AFixedShapeCanBeOverriddenAtLoad) {
  TestGraph graph;
  const std::string x = graph.Input(Random({1, 2}), true);
  const std::string y = graph.Op("Shape", {x});
  const TestRunner runner(graph.Build({y}), {.shapes = {{x, {Port::kFree, 3}}}});
  EXPECT_EQ(runner.Run({Random({5, 3})}), Doubles({5, 3}));
  ExpectInvalid(runner.TryRun({Random({1, 2})}), "expected shape [?, 3], got [1, 2]");
}

TEST(Runner, AnOutputMayBeAnInputAConstantOrAView) {
  TestGraph graph;
  const Tensor input = Values({2, 2}, {1, 2, 3, 4});
  const std::string x = graph.Input(input);
  const TestRunner runner(graph.Build({x, graph.Scalar(7), graph.Op("Transpose", {x})}));
  EXPECT_EQ(runner.Run({input}), Doubles({1, 2, 3, 4}));
  EXPECT_NE(runner.Output().data, input.view().data);
  EXPECT_EQ(ToDoubles(runner.Output(1)), Doubles({7}));
  EXPECT_EQ(ToDoubles(runner.Output(2)), Doubles({1, 3, 2, 4}));
  EXPECT_TRUE(runner.Output(2).IsDense());
}

TEST(Runner, AnOutputCanBeFedBackWhileItGrows) {
  TestGraph graph;
  const Tensor start = Values({1}, {1});
  const std::string x = graph.Input(start);
  const std::string y = graph.Op("Concat", {graph.Op("Neg", {x}), x}, {{"axis", int64_t{0}}});
  const TestRunner runner(graph.Build({y}));
  runner.Run({start});
  for (int i = 0; i < 2; ++i) Must(runner->Run({{{x, runner.Output()}}}));
  EXPECT_EQ(ToDoubles(runner.Output()), Doubles({-1, 1, 1, -1, 1, -1, -1, 1}));
}

TEST(Runner, WritesToTheCallersStridesAndHandsOverOutputs) {
  TestGraph graph;
  const Tensor input = Values({2}, {1, 2});
  const std::string y = graph.Op("Neg", {graph.Input(input)});
  const TestRunner runner(graph.Build({y}));
  const Tensor memory = Values({3}, {9, 9, 9});
  const View every_other{{DType::kF32, {2}, {2}}, memory.view().data};
  ExpectInvalid(runner->Run(runner.Named({input}), {{{y, memory.view()}}}),
                "expected f32[2], got f32[3]");
  ExpectInvalid(runner->Run(runner.Named({input}), {{{y, input.view()}}}), "overlaps input");
  Must(runner->Run(runner.Named({input}), {{{y, every_other}}}));
  EXPECT_EQ(ToDoubles(memory.view()), Doubles({-1, 9, -2}));
  ExpectInvalid(runner->Output(y).status(), "written to the caller's buffer");

  runner.Run({input});
  const Tensor taken = Must(runner->TakeOutput(y));
  EXPECT_EQ(runner.Run({Values({2}, {5, 6})}), Doubles({-5, -6}));
  EXPECT_EQ(ToDoubles(taken.view()), Doubles({-1, -2}));
}

TEST(Runner, AForcedAlgorithmRunsWhereItApplies) {
  const TestRunner runner(SmallNetwork(), {.policy = Policy{.algorithm = "xnnpack.softmax"}});
  runner.Run(SmallInputs(1));
  EXPECT_THAT(runner.Steps(), HasSubstr("Softmax:xnnpack.softmax"));
  EXPECT_THAT(runner.Steps(), testing::Not(HasSubstr("Conv:naive")));
}

TEST(Runner, AutotuningTunesEachNewShapeOnce) {
  const Graph graph = SmallNetwork();
  const TestRunner plain(graph, Plain());
  const TestRunner runner(graph, {.policy = Policy{.autotune = true}});
  std::vector<uint64_t> entries;
  for (const int64_t batch : {1, 2, 1, 2}) {
    const std::vector<Tensor> inputs = SmallInputs(batch);
    EXPECT_THAT(runner.Run(inputs),
                testing::Pointwise(testing::DoubleNear(1e-4), plain.Run(inputs)));
    entries.push_back(runner->model().context()->tuning_cache().revision());
  }
  EXPECT_GT(entries[0], 0);
  EXPECT_GT(entries[1], entries[0]);
  EXPECT_EQ(entries[3], entries[1]);
}

TEST(Runner, LaterRunsUseWhatTuningChose) {
  const Graph graph = SmallNetwork();
  const std::vector<Tensor> inputs = SmallInputs(1);
  std::map<std::string, std::string_view, std::less<>> winners;
  const auto record = [&](const TuneProgress& progress) {
    winners[std::string(progress.node)] = progress.outcome.winner;
    return true;
  };
  const TestRunner dropped(graph);
  ExpectInvalid(dropped->Tune(dropped.Named(inputs), record), "keep_weights");

  const TestRunner runner(graph, {.keep_weights = true});
  ExpectError(runner->Tune(runner.Named(inputs), [](const TuneProgress&) { return false; }),
              StatusCode::kCancelled, "tuning was cancelled");
  Must(runner->Tune(runner.Named(inputs), record));
  EXPECT_GT(runner->model().context()->tuning_cache().revision(), 0);
  EXPECT_THAT(runner.Run(inputs),
              testing::Pointwise(testing::DoubleNear(1e-4), dropped.Run(inputs)));
  for (size_t i = 0; i < runner->step_count(); ++i) {
    const StepReport step = runner->Report(i);
    if (step.algorithm == "view") continue;
    EXPECT_EQ(step.algorithm, winners[std::string(step.node)]);
  }
}

}  // namespace
}  // namespace tenon::test
