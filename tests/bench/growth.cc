// The time to load long graphs and run them once. A linear one has one rate of nodes at both sizes.

#include <string>

#include "benchmark/benchmark.h"
#include "tests/core/onnx/writer.h"
#include "tests/limits/long_models.h"

namespace tenon::test {
namespace {

void LoadAndRun(benchmark::State& state, const LongModel& model) {
  const std::string bytes = ModelBytes(model.graph(static_cast<int>(state.range())));
  while (state.KeepRunning()) Must(RunOnOne(Must(Load(bytes))));
  state.SetItemsProcessed(state.iterations() * state.range());
}

}  // namespace
}  // namespace tenon::test

int main(int argc, char** argv) {
  for (const tenon::test::LongModel& model : tenon::test::LongModels()) {
    benchmark::RegisterBenchmark(std::string(model.name), tenon::test::LoadAndRun, model)
        ->Arg(10'000)
        ->Arg(100'000)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
