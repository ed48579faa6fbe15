// Proof that the checker can fail: one Relu, sound or with a planted fault, on the same cases.
// planted_accuracy_test.cc has the faults that the limits must catch.
#include <cmath>
#include <cstdint>
#include <string>

#include "core/check/checker.h"
#include "core/ops/catalog.h"
#include "gmock/gmock.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

enum class Fault {
  kNone,
  kWrongEdge,
  kSkipsEdge,
  kBias,
  kNoise,
  kWritesPastEnd,
  kWritesBeforeStart,
  kWritesBetween,
  kOverReads,
  kUsesOverRead,
  kChangesInput,
  kSwallowsNaN,
  kOverrunsWorkspace,
  kTrustsWorkspace,
  kKeepsFirstShape,
  kRefuses,
  kThreadBits,
  kBatchBits,
  kPositionBits,
  kRunBits,
};
using enum Fault;

Fault planted = kNone;

// For matrices. It reads 4 bytes past its input if that is the fault, and no further.
class PlantedRelu : public Kernel {
 public:
  explicit PlantedRelu(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    if (planted != kKeepsFirstShape || shape_.empty()) shape_ = problem.inputs[0].shape;
    return 3 * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    if (planted == kRefuses) return InternalError("no luck");
    const View& x = args.inputs[0];
    const View& y = args.outputs[0];
    const Dims last = {shape_[0] - 1, shape_[1] - 1};
    auto* scratch = reinterpret_cast<float*>(args.workspace);
    if (planted != kTrustsWorkspace) scratch[planted == kOverrunsWorkspace ? 3 : 0] = 0;
    if (planted == kOverrunsWorkspace) scratch[0] = 0;
    ++runs_;
    Dims index = {0, 0};
    do {
      if (planted == kSkipsEdge && index == last) continue;
      y.as<float>()[y.OffsetOf(index)] =
          Result(x.as<float>()[x.OffsetOf(index)], index, args) + scratch[0];
    } while (NextIndex(shape_, index));

    float* x_last = x.as<float>() + x.OffsetOf(last);
    float* y_last = y.as<float>() + y.OffsetOf(last);
    if (planted == kWrongEdge) *y_last += 0.01F;
    if (planted == kWritesPastEnd) y_last[1] = 0;
    if (planted == kWritesBeforeStart) y.as<float>()[-1] = 0;
    if (planted == kWritesBetween) y.as<float>()[shape_[1]] = 0;
    if (planted == kOverReads) sink_ = x_last[1];
    if (planted == kUsesOverRead) *y_last += 0 * x_last[1];
    if (planted == kChangesInput) *x_last += 1;
    return absl::OkStatus();
  }

 private:
  float Result(float x, const Dims& index, const KernelArgs& args) const {
    if (planted == kSwallowsNaN) return x > 0 ? x : 0;
    const float y = x < 0 ? 0 : x;
    if (planted == kBias) return y * (1 + 4e-5F);
    if (planted == kNoise) return y * ((index[0] + index[1]) % 2 == 0 ? 1 + 9e-5F : 1 - 9e-5F);
    const bool last_place = (planted == kThreadBits && args.threads.count() == 7) ||
                            (planted == kBatchBits && shape_[0] == 1) ||
                            (planted == kPositionBits && index[0] % 2 == 1) ||
                            (planted == kRunBits && runs_ % 2 == 0);
    return last_place ? std::nextafter(y, 100.0F) : y;
  }

  Dims shape_;
  int runs_ = 0;
  volatile float sink_ = 0;
};

class Planted : public testing::Test {
 protected:
  std::string Failure(Fault fault) {
    planted = fault;
    return Checker(Context::Create({.threads = 1}).value()).Check(spec).value().failure;
  }

  void ExpectCaught(Fault fault, const std::string& reason) {
    EXPECT_EQ(Failure(kNone), "");
    EXPECT_THAT(Failure(fault), HasSubstr(reason));
  }

  Algorithm algorithm = {.name = "planted.relu",
                         .operators = {},
                         .attributes = kReproducible,
                         .create = Create<PlantedRelu>};
  CheckCase spec = {.op = MakeOperator("Relu").value(),
                    .inputs = {{.layout = Layout::Dense(DType::kF32, {12, 67}), .batched = true}},
                    .seed = 42,
                    .algorithm = &algorithm,
                    // Those of a sum, under which a last place is left for stability to find.
                    .limits = DefaultLimits(DType::kF32, Accuracy()),
                    .stability = Stability::kAsClaimed};
};

TEST_F(Planted, WrongEdgeElementIsReportedInFull) {
  spec.inputs[0].generator = Generator::Constant(0.5);
  spec.outputs = {{DType::kF32, {12, 67}, {70, 1}}};
  EXPECT_EQ(Failure(kNone), "");
  EXPECT_THAT(
      Failure(kWrongEdge),
      AllOf(HasSubstr(
                "Relu() by planted.relu on f32[12, 67] -> f32[12, 67] strides [70, 1], seed 42"),
            HasSubstr("the largest error"), HasSubstr("at [11, 66] expected 0.5, got 0.51")));
}

TEST_F(Planted, UnwrittenElement) { ExpectCaught(kSkipsEdge, "at [11, 66]"); }
TEST_F(Planted, BiasFarBelowTheLargestLimit) { ExpectCaught(kBias, "the bias"); }
TEST_F(Planted, NoiseWithoutBias) { ExpectCaught(kNoise, "the mean error"); }
TEST_F(Planted, WritePastTheEnd) {
  ExpectCaught(kWritesPastEnd, "output 0 was written past its end");
}
TEST_F(Planted, WriteBeforeTheStart) {
  ExpectCaught(kWritesBeforeStart, "output 0 was written before");
}
TEST_F(Planted, ChangedInput) { ExpectCaught(kChangesInput, "input 0 was changed at [11, 66]"); }
TEST_F(Planted, OverReadThatReachesAResult) { ExpectCaught(kUsesOverRead, "nan"); }
TEST_F(Planted, WorkspaceOverrun) {
  ExpectCaught(kOverrunsWorkspace, "the workspace was written past");
}
TEST_F(Planted, WorkspaceTakenToBeZero) { ExpectCaught(kTrustsWorkspace, "nan"); }
TEST_F(Planted, Refusal) { ExpectCaught(kRefuses, "it failed where naive did not: no luck"); }

TEST_F(Planted, ChangedConstant) {
  spec.inputs[0] = {.layout = spec.inputs[0].layout, .constant = true};
  ExpectCaught(kChangesInput, "input 0 was changed: at [11, 66]");
}

TEST_F(Planted, WriteBetweenStrides) {
  spec.outputs = {{DType::kF32, {12, 67}, {70, 1}}};
  ExpectCaught(kWritesBetween, "output 0 was written between its elements");
}

TEST_F(Planted, SwallowedNaN) {
  EXPECT_EQ(Failure(kSwallowsNaN), "");
  spec.inputs[0] = {Layout::Dense(DType::kF32, {60, 67}), {}, Specials::kDefined};
  ExpectCaught(kSwallowsNaN, "nan, got 0");
}

TEST_F(Planted, ShapeKeptFromTheFirstPreparation) {
  spec.stability = Stability::kUnchecked;
  spec.other_shapes = {{13, 70}};
  ExpectCaught(kKeepsFirstShape, "prepared again for f32[13, 70]");
}

TEST_F(Planted, UndeclaredOverReadMeetsTheGuardPage) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  spec.fence.guard_page = GuardPage::kAfter;
  spec.spare_only_overread = true;
  EXPECT_EQ(Failure(kNone), "");
  EXPECT_DEATH(Failure(kOverReads), "");
  algorithm.overread = 4;
  EXPECT_EQ(Failure(kOverReads), "");
  spec.spare_only_overread = false;  // With no spare bytes at all, it runs on a copy.
  EXPECT_EQ(Failure(kOverReads), "");
}

TEST_F(Planted, BitsThatDependOnThreadsMustBeDeclared) {
  ExpectCaught(kThreadBits, "the bits differ with a thread count of 7");
  algorithm.attributes = 0;
  EXPECT_EQ(Failure(kThreadBits), "");
}

TEST_F(Planted, BitsThatDependOnTheRunMustBeDeclared) {
  ExpectCaught(kRunBits, "the bits differ on a second run");
  algorithm.attributes = 0;
  EXPECT_EQ(Failure(kRunBits), "");
  spec.stability = Stability::kRepeats;
  ExpectCaught(kRunBits, "the bits differ on a second run");
}

TEST_F(Planted, BitsThatDependOnTheBatchMustBeDeclared) {
  ExpectCaught(kBatchBits, "the bits differ in another batch: sample 11 of 12 at position 0 of 1");
  ExpectCaught(kPositionBits, "the bits differ in another batch");
  algorithm.attributes |= kAccuracyDependOnBatch;
  EXPECT_EQ(Failure(kBatchBits), "");
  EXPECT_EQ(Failure(kPositionBits), "");
}

TEST_F(Planted, ApplyingThatDependsOnTheBatch) {
  algorithm.applies = [](const Problem& problem) {
    return planted == kNone || problem.inputs[0].shape[0] > 1;
  };
  ExpectCaught(kBatchBits, "in a batch of 1, it does not apply");
}

TEST_F(Planted, WiderLimitNeedsAReason) {
  planted = kWrongEdge;
  spec.inputs[0].generator = Generator::Constant(0.5);
  Checker checker(Context::Create().value());
  spec.limits = Limits{{0.1, 0.1, 0.1}};
  EXPECT_THAT(checker.Check(spec).status().message(), HasSubstr("needs a reason"));
  spec.limits->reason = "the last element is an estimate";
  spec.stability = Stability::kUnchecked;
  EXPECT_EQ(Failure(kWrongEdge), "");
}

TEST_F(Planted, ConstraintEditsWhatEveryRunSees) {
  spec.stability = Stability::kUnchecked;
  spec.constrain = [](std::span<const View> inputs) { inputs[0].as<float>()[5] = 77; };
  std::string seen;
  spec.before_run = [&](const Algorithm& each, std::span<const View> inputs,
                        std::span<const View> outputs) {
    absl::StrAppend(&seen, each.name, ":", inputs[0].as<float>()[5], " ");
    EXPECT_TRUE(std::isnan(outputs[0].as<float>()[0]));
  };
  EXPECT_EQ(Failure(kNone), "");
  EXPECT_EQ(seen, "naive:77 planted.relu:77 ");
}

}  // namespace
}  // namespace tenon::test
