// Every algorithm in the table against naive, on random cases for each of its operators and dtypes.
// TENON_CHECK_SEED gives other cases, and TENON_CHECK_ROUNDS that many times more.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "core/check/checker.h"
#include "core/ops/catalog.h"
#include "gtest/gtest.h"
#include "tests/core/check/cases/families.h"
#include "tests/core/check/property/variations.h"

namespace tenon::test {
namespace {

constexpr int64_t kSmall = 500;
constexpr int64_t kLarge = 150000;

uint64_t Setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::strtoull(text, nullptr, 10);
}

// The library installs no handler, so a guard page would otherwise end the test without a word.
std::string running_case;

void PrintRunningCase(int number) {
  if (write(STDERR_FILENO, running_case.data(), running_case.size()) < 0) _exit(1);
  std::signal(number, SIG_DFL);
}

std::string Describe(const CheckCase& spec) {
  std::string text =
      absl::StrCat(spec.op.ToString(), " by ", spec.algorithm->name, ", seed ", spec.seed, ", on");
  for (const CheckInput& input : spec.inputs)
    absl::StrAppend(&text, input.constant ? " constant " : " ", input.layout);
  return text;
}

// All that applying may depend on without USABLE_DEPEND_ON_SHAPE.
std::string ShapelessKey(const CheckCase& spec) {
  std::string key = absl::StrCat(spec.op.ToString(), spec.outputs.size());
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    const CheckInput& input = spec.inputs[i];
    absl::StrAppend(&key, ";", input.layout.dtype, input.constant ? input.layout.ToString() : "");
  }
  return key;
}

// The cases of one algorithm on one operator.
class Campaign {
 public:
  Campaign(const OpDef& def, const Algorithm& algorithm)
      : def_(def), algorithm_(algorithm), seeds_(0) {
    uint64_t stream = 0;
    for (const char letter : absl::StrCat(def.name, algorithm.name)) stream = stream * 131 + letter;
    seeds_ = Random(Setting("TENON_CHECK_SEED", 1), stream);
  }

  // Returns how many cases ran with something to compute. Stops at a failure.
  uint64_t Run(DType dtype, int64_t budget, uint64_t wanted) {
    wanted *= Setting("TENON_CHECK_ROUNDS", 1);
    const uint64_t patience = 24 + 12 * wanted;
    uint64_t ran = 0;
    for (uint64_t misses = 0; ran < wanted && misses < patience && !failed_; ++misses) {
      Draw draw(def_, dtype, budget, seeds_.Bits() >> 16);
      GeneratorFor(def_)->draw(draw);
      if (!Try(draw)) continue;
      ++ran;
      misses = 0;
    }
    return ran;
  }

 private:
  static const ContextPtr& Shared() {
    static const ContextPtr context = Context::Create({.threads = 2}).value();
    return context;
  }

  void Fail(const std::string& message) {
    ADD_FAILURE() << message;
    failed_ = true;
  }

  // Also holds the answer to USABLE_DEPEND_ON_SHAPE.
  std::optional<Fit> Probe(const CheckCase& spec) {
    std::optional<Fit> fit = TryFit(Shared(), spec);
    if (!fit || (algorithm_.attributes & kUsableDependOnShape) != 0) return fit;
    const bool applies = fit->candidate.has_value();
    if (applied_.emplace(ShapelessKey(spec), applies).first->second != applies) {
      Fail("whether it applies depends on the shape or strides: " + Describe(spec));
    }
    return fit;
  }

  void ProbeBatches(const CheckCase& spec) {
    if ((algorithm_.attributes & kAccuracyDependOnBatch) != 0) return;
    if (std::ranges::none_of(spec.inputs, &CheckInput::batched)) return;
    std::vector<std::optional<Candidate>> answers;
    for (const int64_t batch : {1, 3, 4096}) {
      if (const auto fit = Probe(WithBatch(spec, batch))) answers.push_back(fit->candidate);
    }
    if (std::ranges::adjacent_find(answers, std::not_equal_to()) == answers.end()) return;
    Fail("whether it applies depends on the batch: " + Describe(spec));
  }

  bool Try(Draw& draw) {
    absl::StatusOr<CheckCase> drawn = draw.Finish();
    if (!drawn.ok()) Fail(drawn.status().ToString());
    if (failed_) return false;
    CheckCase& spec = *drawn;
    spec.algorithm = &algorithm_;
    VaryConstants(spec, draw);
    std::optional<Fit> fit = Probe(spec);
    if (fit && (fit->candidate || draw.OneIn(4))) ProbeBatches(spec);
    const bool strides_matter = (algorithm_.attributes & kUsableDependOnShape) != 0;
    if (!fit || !(fit->candidate || strides_matter)) return false;
    VaryLayouts(Shared(), spec, draw);
    fit = Probe(spec);
    if (!fit || !fit->candidate) return false;

    VaryRun(spec, draw);
    if (draw.large() || draw.OneIn(3)) spec.stability = Stability::kRepeats;
    if (const CheckCase grown = Grown(spec, draw); !draw.large() && draw.OneIn(2)) {
      const std::optional<Fit> grown_fit = Probe(grown);
      for (size_t i = 0;
           grown_fit && grown_fit->candidate == fit->candidate && i < spec.inputs.size(); ++i) {
        spec.other_shapes.push_back(grown.inputs[i].layout.shape);
      }
    }
    Check(spec);
    return !std::ranges::all_of(fit->problem.outputs, &Layout::empty);
  }

  void Check(const CheckCase& spec) {
    static Checker checker(Shared());
    running_case = absl::StrCat("Crashed in ", Describe(spec), "\n");
    const absl::StatusOr<CheckReport> report = checker.Check(spec);
    if (!report.ok()) return Fail(absl::StrCat(Describe(spec), ": ", report.status().message()));
    if (!report->passed()) Fail(report->failure);
    EXPECT_EQ(report->algorithm, &algorithm_);
  }

  const OpDef& def_;
  const Algorithm& algorithm_;
  Random seeds_;
  std::map<std::string, bool> applied_;
  bool failed_ = false;
};

class EveryAlgorithm : public testing::TestWithParam<const OpDef*> {};

TEST_P(EveryAlgorithm, AgreesWithNaiveAndKeepsItsAttributes) {
  const OpDef& def = *GetParam();
  ASSERT_NE(GeneratorFor(def), nullptr) << "no family in tests/core/check/cases draws " << def.name;
  ASSERT_FALSE(AlgorithmsFor(def).empty());
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE}) std::signal(number, PrintRunningCase);
  const std::vector<DType> dtypes = def.input(0).dtypes.members();
  // Windows and weights have many more corners than the rest.
  const uint64_t weight = def.Is(kSumsProducts) ? 3 : 1;
  const bool is_for_bytes = weight > 1 || !def.input(0).dtypes.contains(DType::kF32);
  for (const Algorithm* algorithm : AlgorithmsFor(def)) {
    Campaign campaign(def, *algorithm);
    const bool naive = (algorithm->attributes & kNaive) != 0;
    uint64_t reached = 0;
    for (const DType dtype : dtypes) {
      const bool main =
          dtype == DType::kF32 || dtypes.size() == 1 || (dtype == DType::kU8 && is_for_bytes);
      const uint64_t ran = campaign.Run(dtype, kSmall, weight * (main ? (naive ? 6 : 20) : 2));
      EXPECT_TRUE(ran > 0 || !naive || HasFailure())
          << "no case of " << DTypeName(dtype) << " reached naive";
      if (main && ran > 0) campaign.Run(dtype, naive ? kLarge / 5 : kLarge, 1);
      reached += ran;
    }
    EXPECT_TRUE(reached > 0 || HasFailure()) << "no case reached " << algorithm->name;
  }
}

INSTANTIATE_TEST_SUITE_P(Operators, EveryAlgorithm, testing::ValuesIn(OpDefsWithKernels()),
                         [](const auto& each) {
                           return absl::StrReplaceAll(each.param->name, {{".", "_"}});
                         });

}  // namespace
}  // namespace tenon::test
