// What an operator's `infer` says of symbols holds for the lengths that they may stand for.
#include "core/ops/schema/symbols.h"

#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <vector>

#include "core/check/operands.h"
#include "gtest/gtest.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

// The inputs of a valid case, with symbols for some of their lengths and shaping values.
class SymbolicCase {
 public:
  SymbolicCase(const Operator& op, std::span<const Tensor> inputs, uint64_t seed)
      : op_(op), inputs_(inputs), random_(seed) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const View& input = inputs[i].view();
      const bool shaping = op.def().input(i).Is(kShaping);
      std::vector<int64_t>& numbers = numbers_.emplace_back();
      if (!shaping) numbers.assign(input.shape.begin(), input.shape.end());
      if (shaping && input.dtype == DType::kI64) numbers = ToIntegers(input);
      for (int64_t& number : numbers) Abstract(number, shaping);
    }
  }

  // Checks the first values and then others. Says whether the operator took the symbols.
  bool Check(size_t outputs) {
    Problem general;
    general.symbolic = true;
    if (!Resolve(numbers_, outputs, general)) return false;
    for (int trial = 0; trial < 24; ++trial) {
      Problem real;
      const bool accepted = Resolve(Substituted(), outputs, real);
      EXPECT_TRUE(accepted || !op_.def().Is(kProvesShapes)) << op_.ToString();
      for (size_t i = 0; accepted && i < outputs; ++i) {
        const auto holds = [&](int64_t claimed, int64_t length) {
          return claimed == kUnknown ||
                 (IsSymbol(claimed) ? values_.at(claimed) : claimed) == length;
        };
        EXPECT_TRUE(std::ranges::equal(general.outputs[i].shape, real.outputs[i].shape, holds))
            << op_.ToString() << " claims " << general.outputs[i].shape.ToString() << " for "
            << real.outputs[i].ToString();
      }
      for (auto& [symbol, value] : values_) {
        if (random_() % 3 == 0) value = kLengths[random_() % std::size(kLengths)];
      }
    }
    return !values_.empty();
  }

 private:
  using Numbers = std::vector<std::vector<int64_t>>;

  static constexpr int64_t kLengths[] = {0, 1, 1, 2, 3, 4, 6, 50};

  // Equal numbers mostly get the same symbol.
  void Abstract(int64_t& number, bool shaping) {
    if (random_() % 3 != 0) return;
    if (number < 0 || number > 1000 || (shaping && random_() % 4 == 0)) {
      if (shaping) number = kUnknown;
      return;
    }
    const int64_t symbol = Symbol(2 * number + (random_() % 4 == 0 ? 1 : 0));
    values_[symbol] = std::exchange(number, symbol);
  }

  Numbers Substituted() {
    Numbers numbers = numbers_;
    for (std::vector<int64_t>& list : numbers) {
      for (int64_t& number : list) {
        if (!IsSymbol(number)) continue;
        number = number == kUnknown ? static_cast<int64_t>(random_() % 6) - 2 : values_.at(number);
      }
    }
    return numbers;
  }

  bool Resolve(Numbers numbers, size_t outputs, Problem& problem) const {
    std::vector<View> views;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      View& view = views.emplace_back(inputs_[i].view());
      if (!view.present()) continue;
      if (!op_.def().input(i).Is(kShaping)) {
        view = {Layout::Dense(view.dtype, Dims(numbers[i]))};
      } else if (view.dtype == DType::kI64) {
        view = {Layout::Dense(view.dtype, view.shape), numbers[i].data()};
      }
    }
    return problem.Resolve(op_, views, outputs).ok();
  }

  const Operator& op_;
  std::span<const Tensor> inputs_;
  std::mt19937_64 random_;
  Numbers numbers_;  // For each input, its shape or, if it is a shaping one, its values.
  std::map<int64_t, int64_t> values_;
};

TEST(SymbolsTest, EachRuleThatTakesThemHoldsForAnyLengths) {
  for (const OpDef* def : OpDefsWithKernels()) {
    if (!def->Is(kTakesSymbols)) continue;
    int taken = 0;
    for (uint64_t seed = 0; seed < 40; ++seed) {
      const std::vector<DType> dtypes = def->input(0).dtypes.members();
      Draw draw(*def, def->name == "Range" ? DType::kI64 : dtypes[seed % dtypes.size()], 100, seed);
      GeneratorFor(*def)->draw(draw);
      const absl::StatusOr<CheckCase> spec = draw.Finish();
      if (!spec.ok()) continue;
      const auto operands = CaseOperands::Generate(*spec, std::make_shared<Allocator>());
      for (uint64_t choice = 0; operands.ok() && choice < 8; ++choice) {
        SymbolicCase symbolic(spec->op, operands->inputs, seed * 8 + choice);
        taken += symbolic.Check(spec->outputs.size()) ? 1 : 0;
      }
    }
    EXPECT_GT(taken, 0) << def->name;
  }
}

}  // namespace
}  // namespace tenon::test
