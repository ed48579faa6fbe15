#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

Dims FullShape(Draw& draw, int least_rank, int most_rank) {
  Dims shape = draw.Shape(least_rank, most_rank);
  for (int64_t& length : shape) length = std::max<int64_t>(length, 1);
  return shape;
}

// Small whole numbers, of which many are equal, and whose sums and products stay exact.
Generator FewValues() { return Generator::Values({1, 0, 1, 1, 2, 0, 1}); }

void DrawTuples(Draw& draw) {
  const Dims shape = FullShape(draw, 1, 4);
  const int batch = draw.Is("GatherND") ? static_cast<int>(draw.Int(0, shape.size() - 1)) : 0;
  const int end = static_cast<int>(draw.Int(batch + 1, shape.size()));
  const auto shortest =
      static_cast<double>(*std::min_element(shape.begin() + batch, shape.begin() + end));
  Dims picked = shape.slice(0, batch);
  picked.push_back(draw.Int(0, draw.large() ? 4 : 20));
  if (draw.OneIn(3)) picked.push_back(2);
  Dims tuples = picked;
  tuples.push_back(end - batch);
  picked.append(shape.slice(end));
  draw.Data(shape);
  draw.Exact(tuples, Generator::Uniform(-shortest, shortest - 1), draw.DTypeFor(1));
  if (draw.Is("GatherND")) return draw.Set("batch_dims", int64_t{batch});
  draw.Exact(picked, FewValues(), draw.dtype());
}

void DrawScatterElements(Draw& draw) {
  Dims shape = draw.Data(FullShape(draw, 1, 4)).layout.shape;
  const int64_t axis = draw.Int(0, shape.size() - 1);
  const auto length = static_cast<double>(shape[axis]);
  shape[axis] = draw.Int(0, draw.large() ? 3 : 20);
  draw.Exact(shape, Generator::Uniform(-length, length - 1), draw.DTypeFor(1));
  draw.Exact(shape, FewValues(), draw.dtype());
  draw.Set("axis", draw.Spelled(axis, shape.size()));
}

void DrawOneHot(Draw& draw) {
  const int rank = draw.Data(draw.Shape(0, 3), Generator::Uniform(0, 6)).layout.rank();
  draw.List(Dims{draw.Int(0, 5)});
  draw.Data({2}, {}, draw.DTypeFor(2));
  draw.Set("axis", draw.Spelled(draw.Int(0, rank), rank + 1));
}

void DrawCompress(Draw& draw) {
  const Dims shape = draw.Data(draw.Shape(1, 4)).layout.shape;
  const int64_t axis = draw.Int(-1, shape.size() - 1);
  if (axis >= 0) draw.Set("axis", draw.Spelled(axis, shape.size()));
  draw.Exact({draw.Int(0, axis < 0 ? shape.product() : shape[axis])}, {}, DType::kBool);
}

void DrawReverseSequence(Draw& draw) {
  const Dims shape = draw.Data(draw.Shape(2, 4)).layout.shape;
  const int64_t batch = draw.Int(0, 1);
  draw.Exact({shape[batch]}, Generator::Uniform(0, static_cast<double>(shape[1 - batch])),
             DType::kI64);
  draw.Set("batch_axis", batch);
  draw.Set("time_axis", 1 - batch);
}

void DrawEyeLike(Draw& draw) {
  draw.Data(draw.Shape(2, 2));
  draw.Set("k", draw.Int(-3, 3));
}

void DrawTrilu(Draw& draw) {
  draw.Data(draw.Shape(2, 4));
  if (draw.OneIn(2)) draw.List(Dims{draw.Int(-3, 3)});
  draw.Flag("upper");
}

void DrawBlocks(Draw& draw) {
  const int64_t size = draw.Int(1, 3);
  const int64_t side = draw.Is("SpaceToDepth") ? size : 1;
  const int64_t depth = size * size / (side * side);
  const int64_t most = draw.large() ? 24 : 18;
  draw.Data({draw.Int(0, 2), depth * draw.Length(most), side * draw.Length(most / 4),
             side * draw.Length(most)})
      .batched = true;
  draw.Set("blocksize", size);
}

// To an integer of the same size; among floats, a NaN's payload would not be compared.
void DrawBitCast(Draw& draw) {
  draw.Data(draw.Shape());
  for (const DType to :
       (kUnsignedIntegers | DTypeSet{DType::kU4, DType::kU2, DType::kF6E2M3}).members()) {
    if (BitsOf(to) == BitsOf(draw.dtype())) draw.Set("to", static_cast<int64_t>(to));
  }
}

void DrawAlongAxis(Draw& draw) {
  const bool product = draw.Is("CumProd");
  const Dims shape =
      draw.Data(draw.Shape(1, 4), product || draw.OneIn(2) ? FewValues() : Generator())
          .layout.shape;
  const int64_t axis = draw.Int(0, shape.size() - 1);
  draw.spec().inputs[0].batched = axis > 0 && draw.def().name.starts_with("Cum");
  const int64_t spelled = draw.Spelled(axis, shape.size());
  if (draw.Is("TopK")) {
    draw.List(Dims{draw.Int(0, shape[axis])});
    draw.Set("axis", spelled);
    draw.Flag("largest");
    draw.Outputs(2);
  } else if (draw.Is("Unique")) {
    if (draw.OneIn(2)) draw.Set("axis", spelled);
    draw.Flag("sorted");
    draw.Outputs(draw.Int(1, 4));
  } else if (draw.Is("LogCumSumExp")) {
    draw.Set("axis", spelled);
  } else {
    draw.List(Dims{spelled}, draw.DTypeFor(1));
    draw.Flag("exclusive");
    draw.Flag("reverse");
  }
}

void DrawNgrams(Draw& draw) {
  draw.Exact(draw.Shape(1, 2), Generator::Uniform(0, 3), draw.dtype());
  draw.SetInts("pool_int64s", std::array<int64_t, 9>{2, 0, 1, 1, 2, 3, 2, 3, 0});
  draw.SetInts("ngram_counts", Dims{0, 2, 6});
  draw.SetInts("ngram_indexes", Dims{3, 0, 4, 1, 2});
  draw.Set("weights", std::vector<float>{0.5, 2, 3, 0.25, 1});
  draw.Set("min_gram_length", draw.Int(1, 2));
  draw.Set("max_gram_length", draw.Int(2, 3));
  draw.Set("max_skip_count", draw.Int(0, 2));
}

}  // namespace

CaseGenerators IndexingCases() {
  return {{{"GatherND", "ScatterND"}, DrawTuples},
          {{"ScatterElements"}, DrawScatterElements},
          {{"OneHot"}, DrawOneHot},
          {{"Compress"}, DrawCompress},
          {{"ReverseSequence"}, DrawReverseSequence},
          {{"EyeLike"}, DrawEyeLike},
          {{"Trilu"}, DrawTrilu},
          {{"DepthToSpace", "SpaceToDepth"}, DrawBlocks},
          {{"TfIdfVectorizer"}, DrawNgrams},
          {{"BitCast"}, DrawBitCast},
          {{"CumProd", "CumSum", "LogCumSumExp", "TopK", "Unique"}, DrawAlongAxis}};
}

}  // namespace tenon::test
