#include <cstdint>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

int64_t Side(Draw& draw, int64_t most) {
  return !draw.large() && draw.OneIn(30) ? 0 : draw.Length(draw.large() ? 2 * most : most);
}

Dims Stacked(Dims batch, const Dims& matrix) {
  batch.append(matrix);
  return batch;
}

void DrawMatMul(Draw& draw) {
  const int64_t m = Side(draw, 34);
  const int64_t k = Side(draw, 70);
  const int64_t n = Side(draw, 70);
  const bool gemm = draw.Is("Gemm");
  Dims batch;
  for (int64_t axes = draw.Int(0, 2); axes > 0; --axes) batch.push_back(draw.Int(1, 3));
  const bool plain = draw.OneIn(2);
  if (gemm && !plain) draw.Floats(-2, 2);
  const bool transpose_a = gemm && !plain && draw.Flag("transA");
  const bool transpose_b = !draw.Is("MatMul") && draw.Flag("transB");

  Dims a = Stacked(batch, transpose_a ? Dims{k, m} : Dims{m, k});
  Dims b = transpose_b ? Dims{n, k} : Dims{k, n};
  if (draw.OneIn(12)) a = {k};
  if (draw.Is("MatMul") && !plain) b = draw.OneIn(6) ? Dims{k} : Stacked(draw.Narrowed(batch), b);
  // Rows are samples too: the order of a sum may depend on K and N alone.
  const bool batched = a.size() > 1 && !transpose_a;
  draw.Data(a).batched = batched;
  draw.Data(b).batched = batched && b.size() > 2 && b.size() == a.size() && b[0] == a[0];
  if (!draw.Is("MatMul") && !draw.OneIn(3)) {
    const Dims c = gemm && !plain ? draw.Narrowed({m, n}) : Dims{n};
    draw.Data(c).batched = batched && c.size() == a.size() && c[0] == a[0];
  }
  if (!draw.Is("FusedMatMul")) return;
  draw.Activation();
  draw.Residual();
}

void DrawGroupedMatMul(Draw& draw) {
  const int64_t groups = draw.Int(1, 4);
  const int64_t m = Side(draw, 20);
  const int64_t k = Side(draw, 40);
  const int64_t n = Side(draw, 20);
  draw.Data({m, k}).batched = true;
  draw.Data(draw.Flag("transB") ? Dims{groups, n, k} : Dims{groups, k, n});
  draw.Exact({m, draw.Int(0, 3)}, Generator::Uniform(0, static_cast<double>(groups - 1)),
             draw.DTypeFor(2))
      .batched = true;
  if (draw.OneIn(2)) draw.Data({groups, n});
}

void DrawDeterminant(Draw& draw) {
  const int64_t side = draw.Int(0, 5);
  draw.Data({draw.Int(1, 4), side, side}).batched = true;
}

void DrawGatherColumns(Draw& draw) {
  const int64_t columns = draw.Length(draw.large() ? 300 : 70);
  const int64_t depth = draw.Length(draw.large() ? 300 : 20);
  const auto limit = static_cast<double>(columns);
  draw.Exact({draw.Int(0, 2), draw.Length(9)}, Generator::Uniform(-limit, limit - 1), draw.dtype())
      .batched = true;
  // Few values make a large matrix narrow.
  draw.Exact(draw.Flag("transB") ? Dims{columns, depth} : Dims{depth, columns},
             draw.OneIn(2) ? Generator::Values({1, -2, 0.5, 7}) : Generator::Uniform(-1, 1),
             DType::kF32);
}

}  // namespace

CaseGenerators MatMulCases() {
  return {{{"GatherColumns"}, DrawGatherColumns},
          {{"MatMul", "Gemm", "FusedMatMul"}, DrawMatMul},
          {{"GroupedMatMul"}, DrawGroupedMatMul},
          {{"Det"}, DrawDeterminant}};
}

}  // namespace tenon::test
