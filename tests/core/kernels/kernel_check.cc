#include "tests/core/kernels/kernel_check.h"

#include <algorithm>
#include <array>

#include "core/check/checker.h"
#include "core/ops/catalog.h"
#include "core/select/single_op.h"
#include "core/select/table.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

const ContextPtr& SharedContext() {
  static const ContextPtr context = Context::Create({.threads = 2}).value();
  return context;
}

const Algorithm& Named(std::string_view name, const Operator& op) {
  const auto all = AlgorithmsFor(op.def());
  const std::vector<const Algorithm*> list(all.begin(), all.end());
  return *list.at(std::ranges::find(list, name, &Algorithm::name) - list.begin());
}

}  // namespace

Operator Op(std::string_view name, const std::vector<Attribute>& attributes) {
  return Operator::Create(*FindOpDef(name), attributes).value();
}

CheckInput F32(const Dims& shape) { return {Layout::Dense(DType::kF32, shape)}; }

CheckInput Weights(const Dims& shape) {
  return {.layout = Layout::Dense(DType::kF32, shape), .constant = true};
}

CheckInput ChannelsLast(const Dims& shape) { return {Layout::ChannelsLast(DType::kF32, shape)}; }

CheckInput Holding(const std::vector<double>& values, DType dtype) {
  return {Layout::Dense(dtype, {static_cast<int64_t>(values.size())}), Generator::Values(values)};
}

void ExpectMatchesNaive(std::string_view algorithm, CheckCase spec) {
  static Checker checker(SharedContext());
  spec.algorithm = &Named(algorithm, spec.op);
  spec.threads = 0;
  spec.stability = Stability::kAsClaimed;
  const bool before = spec.fence.guard_page == GuardPage::kBefore;
  spec.fence = {before ? GuardPage::kBefore : GuardPage::kAfter, spec.algorithm->overread};
  const absl::StatusOr<CheckReport> report = checker.Check(spec);
  ASSERT_TRUE(report.ok()) << report.status();
  EXPECT_EQ(report->algorithm, spec.algorithm);
  EXPECT_TRUE(report->passed()) << report->failure;
}

bool Applies(std::string_view algorithm, const Operator& op, const Dims& input) {
  Problem problem;
  const absl::Status status = problem.Resolve(op, std::array{View{F32(input).layout}}, 1);
  EXPECT_TRUE(status.ok()) << status;
  return status.ok() && Named(algorithm, op).applies(problem);
}

Tensor RunForced(std::string_view algorithm, const Operator& op, const std::vector<View>& inputs) {
  return Evaluate(SharedContext(), op, inputs, 1, {.algorithm = std::string(algorithm)}).value()[0];
}

Tensor RunPacked(std::string_view algorithm, const Operator& op, const View& input,
                 const Tensor& weights, int threads) {
  const SingleOpOptions options = {.policy = Policy{.algorithm = std::string(algorithm)},
                                   .constants = {Tensor(), weights}};
  return SingleOp::Create(Context::Create({.threads = threads}).value(), op, options)
      .value()
      ->Evaluate({&input, 1}, 1)
      .value()[0];
}

Tensor Filled(const Dims& shape, double value) {
  Tensor tensor = Tensor::Allocate(SharedContext()->allocator(), F32(shape).layout).value();
  std::fill_n(tensor.view().as<float>(), shape.product(), static_cast<float>(value));
  return tensor;
}

}  // namespace tenon
