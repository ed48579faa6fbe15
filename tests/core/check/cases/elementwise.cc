#include <cstdint>

#include "core/ops/tensor/elementwise.h"
#include "core/tensor/element.h"
#include "tests/core/check/cases/families.h"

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
  const bool variadic = (draw.def().input(0).flags & kVariadic) != 0;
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

}  // namespace

CaseGenerators ElementwiseCases() {
  return {{NamesOf(UnaryOps()), DrawUnary},
          {NamesOf(BinaryOps()), DrawBinary},
          {{"AddUpdate"}, DrawAddUpdate},
          {{"Cast", "CastLike", "CastUp"}, DrawCast},
          {{"Clip"}, DrawClip},
          {{"Where"}, DrawWhere}};
}

}  // namespace tenon::test
