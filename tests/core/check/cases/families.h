// The case generators, one file for each family of operators. A new family adds its file, and its
// name to the list below.
#ifndef TENON_TESTS_CORE_CHECK_CASES_FAMILIES_H_
#define TENON_TESTS_CORE_CHECK_CASES_FAMILIES_H_

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/ops/catalog.h"
#include "core/ops/fused/composite.h"
#include "core/ops/schema/control.h"
#include "tests/core/check/cases/draw.h"

#define TENON_FOR_EACH_CASE_FAMILY(X) \
  X(AttentionCases)                   \
  X(EinsumCases)                      \
  X(ElementwiseCases)                 \
  X(DetectionCases)                   \
  X(IndexingCases)                    \
  X(QuantizeCases)                    \
  X(ImageCases)                       \
  X(MatMulCases)                      \
  X(MovementCases)                    \
  X(NormalizationCases)               \
  X(PackingCases)                     \
  X(RandomCases)                      \
  X(RecipePartCases)                  \
  X(RecurrentCases)                   \
  X(ReduceCases)                      \
  X(ShapeCases)                       \
  X(SignalCases)                      \
  X(ViewCases)                        \
  X(WindowCases)

namespace tenon::test {

struct CaseGenerator {
  std::vector<std::string_view> operators;
  void (*draw)(Draw& draw);
};

using CaseGenerators = std::vector<CaseGenerator>;

#define TENON_DECLARE_CASE_FAMILY(Family) CaseGenerators Family();
TENON_FOR_EACH_CASE_FAMILY(TENON_DECLARE_CASE_FAMILY)
#undef TENON_DECLARE_CASE_FAMILY

inline const CaseGenerator* GeneratorFor(const OpDef& def) {
#define TENON_CALL_CASE_FAMILY(Family) Family(),
  static const std::vector<CaseGenerators> families = {
      TENON_FOR_EACH_CASE_FAMILY(TENON_CALL_CASE_FAMILY)};
  for (const CaseGenerators& family : families) {
    for (const CaseGenerator& generator : family) {
      if (std::ranges::count(generator.operators, def.name) != 0) return &generator;
    }
  }
  return nullptr;
}

// The others run as models, which tests/onnx covers.
inline std::vector<const OpDef*> OpDefsWithKernels() {
  std::vector<const OpDef*> defs(AllOpDefs().begin(), AllOpDefs().end());
  std::erase_if(defs, [](const OpDef* def) { return IsInterpreted(*def) || IsComposite(*def); });
  return defs;
}

inline std::vector<std::string_view> NamesOf(std::span<const OpDef> defs) {
  std::vector<std::string_view> names;
  for (const OpDef& def : defs) names.push_back(def.name);
  return names;
}

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_CHECK_CASES_FAMILIES_H_
