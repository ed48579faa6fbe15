#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

void DrawEinsum(Draw& draw) {
  std::array<int64_t, 4> lengths{};
  for (int64_t& length : lengths) length = draw.OneIn(40) ? 0 : draw.Length(draw.large() ? 12 : 6);
  const Dims batch = draw.OneIn(3) ? Dims{2, 3} : Dims();
  const std::string ellipsis = batch.empty() ? "" : "...";
  std::vector<std::string> terms(draw.Int(1, 3));
  for (std::string& term : terms) {
    for (int64_t letters = draw.Int(0, 3); letters > 0; --letters)
      term += static_cast<char>('a' + draw.Int(0, 3));
  }
  const std::string equation = ellipsis + absl::StrJoin(terms, "," + ellipsis);
  std::string kept;
  const bool implicit = draw.OneIn(4);
  for (const int64_t axis : implicit ? AllAxes(4) : draw.SomeAxes(4)) {
    const auto letter = static_cast<char>('a' + axis);
    const int64_t uses = std::ranges::count(equation, letter);
    if (implicit ? uses == 1 : uses != 0) kept += letter;
  }
  // A factor may be taken out of a sum that it has no part in. Infinities have no such law.
  const auto lacks_a_sum = [&](const std::string& term) {
    return std::ranges::any_of(equation, [&](char letter) {
      return absl::ascii_isalpha(letter) && !absl::StrContains(kept + term, letter);
    });
  };
  const bool factors = terms.size() > 2 || std::ranges::any_of(terms, lacks_a_sum);
  for (const std::string& term : terms) {
    Dims shape = draw.Narrowed(batch);
    for (const char letter : term) shape.push_back(lengths[letter - 'a']);
    factors ? draw.Exact(shape, {}, draw.dtype()) : draw.Data(shape);
  }
  draw.Set("equation", implicit ? equation : equation + "->" + ellipsis + kept);
}

}  // namespace

CaseGenerators EinsumCases() { return {{{"Einsum"}, DrawEinsum}}; }

}  // namespace tenon::test
