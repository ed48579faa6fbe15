#include "tests/core/graph/test_graph.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <span>
#include <stdexcept>

#include "absl/strings/str_join.h"
#include "core/graph/passes/optimize.h"
#include "core/ops/catalog.h"
#include "core/runtime/runner.h"
#include "core/select/single_op.h"
#include "gmock/gmock.h"

namespace tenon::test {
namespace {

void ExpectClose(const View& got, const View& expected) {
  ASSERT_EQ(got.ToString(), expected.ToString());
  const Doubles values = ToDoubles(expected);
  double largest = 1;
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  EXPECT_THAT(ToDoubles(got),
              testing::Pointwise(testing::NanSensitiveDoubleNear(1e-5 * largest), values));
}

}  // namespace

void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

void ExpectError(const absl::Status& status, absl::StatusCode code, std::string_view message) {
  EXPECT_EQ(status.code(), code) << status << "; expected: " << message;
  EXPECT_THAT(std::string(status.message()), testing::HasSubstr(std::string(message)));
}

const AllocatorPtr& Heap() {
  static const AllocatorPtr heap = std::make_shared<Allocator>();
  return heap;
}

Tensor Values(const Dims& shape, const Doubles& values, DType dtype) {
  return Must(Tensor::FromDoubles(Heap(), dtype, shape, values));
}

Tensor Random(const Dims& shape, double low, double high, DType dtype) {
  static std::mt19937 engine(1);
  Doubles values(shape.product());
  for (double& value : values) value = std::uniform_real_distribution(low, high)(engine);
  return Values(shape, values, dtype);
}

absl::StatusOr<std::vector<Tensor>> RunGraph(const Graph& graph, const std::vector<Tensor>& inputs,
                                             bool passes) {
  ModelOptions options{.passes = passes};
  if (!passes) options.policy = Policy{.backend = Backend::kNaive};
  TENON_ASSIGN_OR_RETURN(const ModelPtr model,
                         Model::Create(Must(Context::Default()), graph, options));
  TENON_ASSIGN_OR_RETURN(const std::unique_ptr<Runner> runner, Runner::Create(model));
  std::vector<NamedView> named(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) named[i] = {graph.inputs.at(i).name, inputs[i].view()};
  TENON_RETURN_IF_ERROR(runner->Run(named));
  std::vector<Tensor> outputs;
  for (const Port& port : graph.outputs) {
    TENON_ASSIGN_OR_RETURN(outputs.emplace_back(), runner->TakeOutput(port.name));
  }
  return outputs;
}

Graph Optimized(Graph graph, bool keep_originals) {
  const auto evaluate = [](const Operator& op, std::span<const Tensor> inputs, size_t outputs) {
    std::vector<View> views(inputs.size());
    std::ranges::transform(inputs, views.begin(), &Tensor::view);
    return Evaluate(Must(Context::Default()), op, views, outputs, {.backend = Backend::kNaive});
  };
  Must(Optimize(graph, {Heap(), keep_originals}, evaluate));
  return graph;
}

std::string Labels(const Graph& graph) {
  return absl::StrJoin(graph.nodes, " ", [](std::string* out, const Node& node) {
    const bool has_program = node.op.valid() && !node.op.Ints("program").empty();
    out->append(has_program ? "{" + node.Label() + "}" : node.Label());
  });
}

std::string TestGraph::NewName() const { return absl::StrCat("v", builder_.draft().values.size()); }

std::string TestGraph::Input(const Tensor& sample, bool fixed) {
  return AddInput(sample, fixed ? std::optional(sample.view().shape) : std::nullopt);
}

std::string TestGraph::Input(const Tensor& sample, std::initializer_list<int64_t> declared) {
  return AddInput(sample, Dims(declared));
}

std::string TestGraph::AddInput(const Tensor& sample, const std::optional<Dims>& shape) {
  const Port port{.name = NewName(), .dtype = sample.view().dtype, .shape = shape};
  Must(builder_.AddInput(port));
  samples_.push_back(sample);
  return port.name;
}

std::string TestGraph::Constant(const Tensor& tensor) {
  std::string name = NewName();
  Must(builder_.AddConstant(name, tensor));
  return name;
}

std::string TestGraph::Integers(const Doubles& values) {
  return Constant(Values({std::ssize(values)}, values, DType::kI64));
}

std::string TestGraph::Op(std::string_view op, const Names& inputs,
                          const std::vector<Attribute>& attributes) {
  const Names outputs = {NewName()};
  Must(builder_.AddNode("", Must(MakeOperator(op, attributes)), inputs, outputs));
  return outputs.front();
}

Graph TestGraph::Build(const Names& outputs) const {
  GraphBuilder copy = builder_;
  for (const std::string& output : outputs) Must(copy.AddOutput({.name = output}));
  return Must(std::move(copy).Build());
}

void TestGraph::Expect(const Names& outputs, std::string_view labels,
                       std::source_location caller) const {
  const testing::ScopedTrace trace(caller.file_name(), static_cast<int>(caller.line()), labels);
  const Graph graph = Build(outputs);
  EXPECT_EQ(Labels(Optimized(graph)), labels);
  const std::vector<Tensor> expected = Must(RunGraph(graph, samples_, /*passes=*/false));
  const std::vector<Tensor> got = Must(RunGraph(graph, samples_, /*passes=*/true));
  for (size_t i = 0; i < outputs.size(); ++i) ExpectClose(got[i].view(), expected[i].view());
}

}  // namespace tenon::test
