// What a token costs a Runner that keeps a cache. tests/onnx/decoding_test.py checks the results.
#include <string>
#include <vector>

#include "core/ops/catalog.h"
#include "gmock/gmock.h"
#include "tests/core/runtime/heap_calls.h"
#include "tests/core/runtime/test_runner.h"

namespace tenon::test {
namespace {

constexpr int64_t kCapacity = 400;

// Inputs x and mask, and two layers that each keep keys and values.
Graph Decoder(bool concatenates) {
  TestGraph graph;
  std::string x = graph.Input(Random({1, 1, 8}), {1, -1, 8});
  const std::string mask = graph.Input(Values({1, 1}, {1}, DType::kI64), {1, -1});
  const auto narrow = [&](const std::string& value) {
    return graph.Op("Cast", {value}, {{"to", static_cast<int64_t>(DType::kI32)}});
  };
  const std::string count = graph.Op("ReduceSum", {mask});
  const std::string last = narrow(graph.Op("Sub", {count, graph.Integers({1})}));
  const std::string total = narrow(graph.Op("Shape", {mask}, {{"start", int64_t{1}}}));
  Names outputs;
  for (const std::string layer : {"0", "1"}) {
    const Names past = {"past_k" + layer, "past_v" + layer};
    const Names results = {"y" + layer, "present_k" + layer, "present_v" + layer};
    for (const std::string& name : past)
      Must(graph.builder().AddInput(
          {.name = name, .dtype = DType::kF32, .shape = Dims{1, 1, -1, 8}}));
    const auto add = [&](std::string_view op, const std::vector<Attribute>& attributes,
                         const Names& from, const Names& to) {
      Must(graph.builder().AddNode("", Must(MakeOperator(op, attributes)), from, to));
    };
    x = graph.Op("MatMul", {x, graph.Constant(Random({8, 8}))});
    if (concatenates) {
      const std::string heads = graph.Op("Unsqueeze", {x, graph.Integers({1})});
      for (const size_t i : {0, 1})
        add("Concat", {{"axis", int64_t{2}}}, {past[i], heads}, {results[1 + i]});
      const std::string y = graph.Op("Attention", {heads, results[1], results[2]});
      add("Squeeze", {}, {y, graph.Integers({1})}, {results[0]});
    } else {
      add("com.microsoft.GroupQueryAttention",
          {{"num_heads", int64_t{1}}, {"kv_num_heads", int64_t{1}}},
          {x, x, x, past[0], past[1], last, total}, results);
    }
    x = results[0];
    outputs.insert(outputs.end(), results.begin() + 1, results.end());
  }
  outputs.insert(outputs.begin(), graph.Op("Neg", {x}));
  return graph.Build(outputs);
}

class StateTest : public testing::TestWithParam<bool> {
 protected:
  StateTest() { Must(runner_->KeepState({.capacity = kCapacity})); }

  absl::Status Feed(int64_t count) {
    inputs_[0].view = SliceOf(tokens_.view(), 1, 0, count);
    inputs_[1].view = {Layout::Dense(DType::kI64, {1, runner_->state()->length() + count}),
                       ones_.view().data};
    return runner_->Run(inputs_);
  }

  Tensor tokens_ = Random({1, 8, 8});
  Tensor ones_ = Values({kCapacity}, Doubles(kCapacity, 1), DType::kI64);
  TestRunner runner_{Decoder(GetParam()), {}, Must(Context::Create({.threads = 1}))};
  std::vector<NamedView> inputs_ = runner_.Named({tokens_, ones_});
};

TEST_P(StateTest, ATokenAllocatesNothingAndTheCacheStaysWhereItIs) {
  for (const int64_t count : {8, 1, 1}) Must(Feed(count));
  const void* cache = Must(runner_->state()->Get("past_v1")).data;
  const size_t arena = runner_->arena_bytes();
  const size_t before = HeapCalls();
  while (runner_->state()->length() < kCapacity) ASSERT_TRUE(Feed(1).ok());
  EXPECT_EQ(HeapCalls() - before, 0);
  EXPECT_EQ(runner_->arena_bytes(), arena);
  EXPECT_EQ(Must(runner_->state()->Get("past_v1")).data, cache);
}

TEST_P(StateTest, WarmingPlanningAndTrimmingLeaveIt) {
  Must(Feed(5));
  const Doubles before = ToDoubles(Must(runner_->state()->Get("past_k0")));
  const InputShape shapes[] = {{std::string(inputs_[0].name), {1, 3, 8}},
                               {std::string(inputs_[1].name), {1, 8}}};
  Must(runner_->Warm(shapes));
  EXPECT_EQ(Must(runner_->PlanMemory(shapes)).output_bytes, 3 * 8 * sizeof(float));
  runner_->Trim();
  EXPECT_EQ(ToDoubles(Must(runner_->state()->Get("past_k0"))), before);
  Must(Feed(1));
  EXPECT_EQ(runner_->state()->length(), 6);
}

INSTANTIATE_TEST_SUITE_P(, StateTest, testing::Bool());

}  // namespace
}  // namespace tenon::test
