#include "tests/core/ops/op_case.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/ops/catalog.h"
#include "core/ops/schema/validation.h"
#include "core/select/single_op.h"
#include "core/tensor/element.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon::test {
namespace {

using Results = absl::StatusOr<std::vector<Tensor>>;

// Column-major, backwards and with gaps.
Layout Awkward(DType dtype, const Dims& shape) {
  Dims order = AllAxes(shape.size());
  std::ranges::reverse(order);
  Layout layout = Layout::InOrder(dtype, shape, order);
  for (int64_t& stride : layout.strides) stride *= -2;
  return layout;
}

Tensor MakeTensor(const Values& values, bool awkward) {
  if (values.dtype == kUndefined) return {};
  const Layout layout =
      awkward ? Awkward(values.dtype, values.shape) : Layout::Dense(values.dtype, values.shape);
  Tensor tensor = Tensor::Allocate(Context::Default().value()->allocator(), layout).value();
  for (int64_t i = 0; i < layout.count(); ++i) {
    const Number number = values.numbers.at(values.numbers.size() == 1 ? 0 : i);
    const int64_t offset = layout.OffsetOf(IndexAt(layout.shape, i));
    if (kFloats.contains(values.dtype)) {
      StorerFor<double>(values.dtype)(tensor.view().data, offset, static_cast<double>(number));
    } else {
      const uint64_t bits =
          number < 0 ? static_cast<int64_t>(number) : static_cast<uint64_t>(number);
      StorerFor<uint64_t>(values.dtype)(tensor.view().data, offset, bits);
    }
  }
  return tensor;
}

Number NumberAt(const View& view, int64_t position) {
  const int64_t offset = view.OffsetOf(IndexAt(view.shape, position));
  if (kFloats.contains(view.dtype)) return LoaderFor<double>(view.dtype)(view.data, offset);
  if (view.dtype == kU64) return LoaderFor<uint64_t>(view.dtype)(view.data, offset);
  return LoaderFor<int64_t>(view.dtype)(view.data, offset);
}

void ExpectValues(const View& actual, const Values& expected, double tolerance) {
  ASSERT_EQ(actual.dtype, expected.dtype);
  ASSERT_EQ(actual.shape, expected.shape);
  for (int64_t i = 0; i < actual.count(); ++i) {
    const Number got = NumberAt(actual, i);
    const Number wanted = expected.numbers.at(expected.numbers.size() == 1 ? 0 : i);
    const bool close = std::isfinite(wanted) &&
                       std::abs(got - wanted) <= tolerance * std::max<Number>(std::abs(wanted), 1);
    EXPECT_TRUE(close || got == wanted || (std::isnan(got) && std::isnan(wanted)))
        << "element " << i << " is " << got << ", not " << wanted;
  }
}

template <typename Case>
Results Run(const Case& test, size_t output_count, Backend backend, bool awkward) {
  const OpDef* def = FindOpDef(test.op);
  if (def == nullptr) return InternalError("no operator is named ", test.op);
  TENON_ASSIGN_OR_RETURN(const Operator op, Operator::Create(*def, test.attributes));
  std::vector<Tensor> tensors;
  std::vector<View> inputs;
  for (const Values& values : test.inputs) {
    inputs.push_back(tensors.emplace_back(MakeTensor(values, awkward)).view());
  }
  return Evaluate(Context::Default().value(), op, inputs, output_count, {.backend = backend});
}

template <typename Case>
void RunEveryWay(const Case& test, size_t output_count,
                 const std::function<void(const Results&)>& check) {
  for (const auto& [backend, name] :
       {std::pair(Backend::kNaive, "naive"), std::pair(Backend::kXnnpack, "xnnpack"),
        std::pair(Backend::kSimd, "simd")}) {
    for (const bool awkward : {false, true}) {
      const testing::ScopedTrace trace(
          test.where.file_name(), static_cast<int>(test.where.line()),
          absl::StrCat(test.op, " on ", name, awkward ? ", strided" : ""));
      check(Run(test, output_count, backend, awkward));
    }
  }
}

}  // namespace

Values List(DType dtype, const std::vector<Number>& numbers) {
  return {dtype, {std::ssize(numbers)}, numbers};
}

Values Counting(DType dtype, const Dims& shape, int first) {
  Values values = {dtype, shape, std::vector<Number>(shape.product())};
  std::iota(values.numbers.begin(), values.numbers.end(), first);
  return values;
}

void ExpectResults(const std::vector<OpCase>& cases) {
  for (const OpCase& test : cases) {
    RunEveryWay(test, test.outputs.size(), [&](const Results& results) {
      ASSERT_TRUE(results.ok()) << results.status();
      for (size_t i = 0; i < test.outputs.size(); ++i) {
        ExpectValues(results->at(i).view(), test.outputs[i], test.tolerance);
      }
    });
  }
}

void ExpectErrors(const std::vector<ErrorCase>& cases) {
  for (const ErrorCase& test : cases) {
    RunEveryWay(test, test.output_count, [&](const Results& results) {
      EXPECT_EQ(results.status().code(), test.code) << results.status();
      EXPECT_THAT(results.status().message(), testing::HasSubstr(test.message));
    });
  }
}

}  // namespace tenon::test
