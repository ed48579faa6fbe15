// 100,000 runs of one model on 8 threads, each on another shape than the run before.

#include <malloc.h>

#include <atomic>
#include <barrier>
#include <random>
#include <thread>
#include <vector>

#include "core/runtime/runner.h"
#include "gtest/gtest.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

constexpr int kThreads = 8;
constexpr int kRounds = 10;
constexpr int kRunsInARound = 100'000 / kThreads / kRounds;

// With packed weights, views, shape arithmetic and a shape that depends on data.
Graph Network() {
  TestGraph g;
  const std::string x = g.Input(Random({1, 4, 5, 5}));
  const std::string conv = g.Op("Relu", {g.Op("Conv", {x, g.Constant(Random({8, 4, 3, 3}))})});
  const std::string pooled = g.Op("MaxPool", {conv}, {{"kernel_shape", Ints{2, 2}}});
  const std::string last = g.Op("Transpose", {pooled}, {{"perm", Ints{0, 2, 3, 1}}});
  const std::string scores = g.Op("Softmax", {g.Op("MatMul", {last, g.Constant(Random({8, 5}))})});
  const std::string same = g.Op("Reshape", {g.Op("Flatten", {scores}), g.Op("Shape", {scores})});
  const std::string high = g.Op("NonZero", {g.Op("Greater", {same, g.Scalar(0.5)})});
  return g.Build({same, g.Op("Neg", {high})});
}

std::string BitsOfARun(Runner& runner, const Tensor& input) {
  const NamedView named = {runner.model().inputs()[0].name, input.view()};
  Must(runner.Run({&named, 1}));
  std::string bits;
  for (const Port& port : runner.model().outputs()) {
    const View output = Must(runner.Output(port.name));
    bits.append(output.as<char>(), output.bytes());
  }
  return bits;
}

TEST(Soak, MemoryStaysFlatAndResultsTheSame) {
  const ContextPtr context = Must(Context::Create({.threads = 2}));
  const ModelPtr model = Must(Model::Create(context, Network()));
  std::vector<Tensor> inputs;
  std::vector<std::string> expected;
  for (int64_t i = 0; i < 64; ++i) {
    inputs.push_back(Random({1 + i % 2, 4, 4 + i / 8, i == 0 ? 600 : 4 + i % 8}));
    expected.push_back(BitsOfARun(*Must(Runner::Create(model)), inputs.back()));
  }

  struct Held {
    int64_t accounted;
    int64_t heap;
  };
  std::vector<Held> held;
  held.reserve(kRounds);
  std::barrier round_ends(kThreads, [&]() noexcept {
    const struct mallinfo2 heap = mallinfo2();
    held.push_back({static_cast<int64_t>(context->allocator()->bytes_in_use()),
                    static_cast<int64_t>(heap.uordblks + heap.hblkhd)});
  });
  std::atomic<int> same = 0;
  const auto work = [&](int thread) {
    const auto runner = Must(Runner::Create(model, {.threads = 1 + thread % 2}));
    std::minstd_rand random(thread + 1);
    size_t which = 2;
    for (int round = 0; round < kRounds; ++round) {
      for (int run = kRunsInARound; run > 0; --run) {
        // Each round ends alike, so that the rounds can be compared.
        which = run <= 2 ? run - 1 : 2 + (which + 61 + random() % 61) % 62;
        if (BitsOfARun(*runner, inputs[which]) == expected[which]) ++same;
      }
      round_ends.arrive_and_wait();
    }
  };
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
  threads.clear();

  EXPECT_EQ(same, 100'000);
  EXPECT_EQ(held.back().accounted, held[1].accounted);
  // Under a byte for each run. The heap's own caches move a little.
  EXPECT_LT(held.back().heap - held[1].heap, 80'000);
}

}  // namespace
}  // namespace tenon::test
