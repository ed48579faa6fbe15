#include <array>
#include <cstdint>
#include <string>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawEinsum(Draw& draw) {
  std::array<int64_t, 4> lengths{};
  for (int64_t& length : lengths) length = draw.OneIn(40) ? 0 : draw.Length(draw.large() ? 12 : 6);
  const Dims batch = draw.OneIn(3) ? Dims{2, 3} : Dims();
  const std::string ellipsis = batch.empty() ? "" : "...";
  std::string equation;
  for (int64_t left = draw.Int(1, 3); left > 0; --left) {
    Dims shape = draw.Narrowed(batch);
    equation += ellipsis;
    for (int64_t letters = draw.Int(0, 3); letters > 0; --letters) {
      const int64_t letter = draw.Int(0, 3);
      equation += static_cast<char>('a' + letter);
      shape.push_back(lengths[letter]);
    }
    if (left > 1) equation += ',';
    draw.Data(shape);
  }
  std::string output = "->" + ellipsis;
  for (const int64_t axis : draw.SomeAxes(4)) {
    const auto letter = static_cast<char>('a' + axis);
    if (equation.find(letter) != std::string::npos) output += letter;
  }
  draw.Set("equation", draw.OneIn(4) ? equation : equation + output);
}

}  // namespace

CaseGenerators EinsumCases() { return {{{"Einsum"}, DrawEinsum}}; }

}  // namespace tenon::test
