#include <cstdint>

#include "core/ops/tensor/elementwise.h"
#include "core/tensor/element.h"
#include "tests/core/check/cases/families.h"
#include "tests/core/check/cases/programs.h"

namespace tenon::test {
namespace {

Generator Operand(Draw& draw) {
  if (!kFloats.contains(draw.dtype())) return {};
  return draw.Pick<Generator>({{}, Generator::Normal(0, 8), Generator::Uniform(0, 3)});
}

void DrawUnary(Draw& draw) {
  const Dims shape = draw.Shape();
  draw.Data(shape, Operand(draw)).batched = !shape.empty();
  draw.Floats(0.1, 2);
  if (!draw.Is("IsInf")) return;
  draw.Flag("detect_negative");
  draw.Flag("detect_positive");
}

// Inputs that broadcast together. Those with the whole first axis hold the samples.
void Broadcasting(Draw& draw, const std::vector<DType>& dtypes, bool first_is_whole) {
  const Dims whole = draw.Shape();
  for (size_t i = 0; i < dtypes.size(); ++i) {
    const Dims shape = i == 0 && (first_is_whole || !draw.OneIn(4)) ? whole : draw.Narrowed(whole);
    const bool batched = !shape.empty() && shape.size() == whole.size() && shape[0] == whole[0];
    // Small whole numbers make equal pairs, and shifts and powers that fit.
    const Generator generator =
        draw.OneIn(4) ? Generator::Values({2, 0, 1, 3, 1, 5, 2}) : Generator();
    draw.Data(shape, generator, dtypes[i]).batched = batched;
  }
}

// Integer division by 0 is an error, as is a negative power of 0.
template <size_t kInput>
void AvoidZero(std::span<const View> inputs) {
  const View& divisor = inputs[kInput];
  const ElementLoader<int64_t> load = LoaderFor<int64_t>(divisor.dtype);
  const ElementStorer<int64_t> store = StorerFor<int64_t>(divisor.dtype);
  for (int64_t i = 0; i < divisor.count(); ++i) {
    const int64_t offset = divisor.OffsetOf(IndexAt(divisor.shape, i));
    if (load(divisor.data, offset) == 0) store(divisor.data, offset, 3);
  }
}

void DrawBinary(Draw& draw) {
  if (kIntegers.contains(draw.dtype())) {
    if (draw.Is("Div") || draw.Is("Mod")) draw.spec().constrain = AvoidZero<1>;
    if (draw.Is("Pow")) draw.spec().constrain = AvoidZero<0>;
  }
  const bool variadic = draw.def().input(0).Is(kVariadic);
  std::vector<DType> dtypes(variadic ? draw.Pick({1, 2, 2, 2, 3}) : 2, draw.dtype());
  if (draw.Is("Pow") && draw.OneIn(3)) dtypes[1] = draw.DTypeFor(1);
  if (draw.Is("Mod")) draw.Flag("fmod");
  Broadcasting(draw, dtypes, draw.Is("PRelu"));
}

void DrawAddUpdate(Draw& draw) {
  Broadcasting(draw, {draw.dtype(), draw.dtype()}, true);
  draw.Floats(-2, 2);
}

void DrawWhere(Draw& draw) {
  const DType dtype = draw.OneIn(3) ? DType::kF32 : draw.DTypeFor(1);
  Broadcasting(draw, {DType::kBool, dtype, dtype}, false);
}

void DrawCast(Draw& draw) {
  const Dims shape = draw.Shape();
  const DType to = draw.OneIn(3) ? DType::kF32 : draw.DTypeFor(0);
  draw.Data(shape, draw.OneIn(2) ? Generator() : Generator::Normal(0, 300)).batched =
      !shape.empty();
  if (draw.Is("CastUp")) return;
  if (draw.Is("Cast")) {
    draw.Set("to", static_cast<int64_t>(to));
  } else {
    draw.Data({2}, {}, to);
  }
}

void DrawClip(Draw& draw) {
  const Dims shape = draw.Shape();
  draw.Data(shape, Operand(draw)).batched = !shape.empty();
  for (const double typical : {-1, 1}) {
    if (draw.OneIn(4)) {
      draw.Absent();
    } else {
      draw.Data({}, Generator::Normal(typical, 1));
    }
  }
}

void DrawProgram(Draw& draw) {
  const bool smooth = draw.dtype() == DType::kF32 && draw.OneIn(2);
  std::vector<DType> dtypes(draw.Int(1, 5), draw.dtype());
  for (size_t i = 1; i < dtypes.size() && !smooth; ++i) dtypes[i] = draw.DTypeFor(i);
  Broadcasting(draw, dtypes, false);
  ProgramBuilder builder;
  std::vector<int> values;
  for (size_t i = 0; i < dtypes.size(); ++i) values.push_back(builder.Input(i, dtypes[i]));
  if (const Dims first = draw.spec().inputs[0].layout.shape; first.size() > 1 && draw.OneIn(2)) {
    const int64_t axis = draw.Int(1, first.size() - 1);
    draw.Data({first[axis]}, {}, DType::kF32);
    values.push_back(
        builder.Parameter(dtypes.size(), DType::kF32, values[0], draw.Spelled(axis, first.size())));
  }
  draw.Set("program", (smooth ? SmoothProgram : ExactProgram)(builder, values, draw));
}

void DrawMappedSum(Draw& draw) {
  const std::vector<DType> dtypes(draw.Int(1, 3), DType::kF32);
  Broadcasting(draw, dtypes, false);
  ProgramBuilder builder;
  std::vector<int> values;
  int rank = 0;
  for (size_t i = 0; i < dtypes.size(); ++i) {
    values.push_back(builder.Input(i, DType::kF32));
    rank = std::max(rank, draw.spec().inputs[i].layout.rank());
  }
  const Dims axes = draw.SomeAxes(rank);
  for (CheckInput& input : draw.spec().inputs) input.batched &= !axes.empty() && !axes.contains(0);
  draw.SetInts("axes", axes);
  draw.Flag("keepdims");
  draw.Flag("mean");
  draw.Set("program", SmoothProgram(builder, values, draw));
}

}  // namespace

CaseGenerators ElementwiseCases() {
  return {{NamesOf(UnaryOps()), DrawUnary},
          {NamesOf(BinaryOps()), DrawBinary},
          {{"AddUpdate"}, DrawAddUpdate},
          {{"Cast", "CastLike", "CastUp"}, DrawCast},
          {{"Clip"}, DrawClip},
          {{"FusedElementwise"}, DrawProgram},
          {{"FusedReduce"}, DrawMappedSum},
          {{"Where"}, DrawWhere}};
}

}  // namespace tenon::test
