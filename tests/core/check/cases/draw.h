// What a family of operators writes its random cases with. It gives shapes, values and attributes;
// the property test adds layouts, constants and fences. A draw that the operator refuses is
// dropped.
#ifndef TENON_TESTS_CORE_CHECK_CASES_DRAW_H_
#define TENON_TESTS_CORE_CHECK_CASES_DRAW_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/check/check_case.h"

namespace tenon::test {

class Draw : public Random {
 public:
  // `dtype` is for input 0, and `budget` about the most elements that it should have.
  Draw(const OpDef& def, DType dtype, int64_t budget, uint64_t seed);

  const OpDef& def() const { return def_; }
  bool Is(std::string_view name) const { return def_.name == name; }
  DType dtype() const { return dtype_; }
  // A large case is meant to be split among threads.
  bool large() const { return budget_ > 10000; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Int(0, std::ssize(choices) - 1)];
  }
  DType DTypeFor(size_t input);

  // From 1 to `most`: tiny, next to a multiple of a vector's width, or anything.
  int64_t Length(int64_t most);
  // Within the budget, and now and then empty.
  Dims Shape(int least_rank = 0, int most_rank = 5);
  // A shape that broadcasts to this one.
  Dims Narrowed(const Dims& shape);
  // Counted from either end.
  int64_t Spelled(int64_t axis, int rank) { return OneIn(2) ? axis : axis - rank; }
  // Some of the axes, in any order.
  Dims SomeAxes(int rank);

  // The next input, with special values in some cases. kUndefined stands for dtype().
  CheckInput& Data(const Dims& shape, Generator generator = {}, DType dtype = DType::kUndefined);
  // One whose values must stay as they are drawn, such as indices.
  CheckInput& Exact(const Dims& shape, Generator generator, DType dtype);
  void List(std::span<const int64_t> values, DType dtype = DType::kI64);
  void Absent() { spec_.inputs.emplace_back(); }
  void Outputs(int64_t count) { spec_.outputs.resize(count); }
  CheckCase& spec() { return spec_; }

  void Set(std::string_view name, AttributeValue value);
  void SetInts(std::string_view name, std::span<const int64_t> values);
  bool Flag(std::string_view name);
  std::string Choice(std::string_view name);
  // Each float attribute keeps its default, or gets a value in the range.
  void Floats(double low, double high);
  // A fused operator's activation.
  void Activation();
  // Now and then its residual, after absent inputs up to there. Most have the product's shape.
  // Also the operands of its activation.
  void Residual();

  // Draws each attribute with choices that is still unset.
  absl::StatusOr<CheckCase> Finish();

 private:
  void ActivationOperands(const Dims& shape);

  const OpDef& def_;
  DType dtype_;
  int64_t budget_;
  Specials specials_;
  CheckCase spec_;
  std::vector<Attribute> attributes_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_CHECK_CASES_DRAW_H_
