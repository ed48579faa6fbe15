#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "core/base/os/file.h"
#include "core/ops/catalog.h"
#include "core/select/single_op.h"
#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A file in format 1, which every later version must read.
constexpr std::string_view kFormat1 =
    "tenon-tuning-cache 1\n"
    "0.1.0\tSome CPU a00f11\tavx2\t2\tSoftmax(axis=-1)\tf32[8, 64] -> f32[8, 64]\txnnpack.softmax\n"
    "checksum b8caf754224ec1e1\n";

class Tuning : public testing::Test {
 protected:
  ContextPtr Open(int threads = 1) {
    return Must(Context::Create(
        {.threads = threads, .tuning_cache = path, .warn = [&](const std::string& text) {
           warnings.push_back(text);
         }}));
  }

  // Softmax has both a SIMD and an XNNPACK algorithm.
  std::unique_ptr<SingleOp> Softmax(const ContextPtr& context, const Policy& policy = {}) {
    return Must(SingleOp::Create(context, Must(MakeOperator("Softmax")), {.policy = policy}));
  }

  std::string_view Ran(const ContextPtr& context, const Policy& policy = {}) {
    const auto op = Softmax(context, policy);
    View view = output.view();
    Must(op->Run({&input.view(), 1}, {&view, 1}));
    return Must(op->Report()).algorithm;
  }

  absl::StatusOr<TuneOutcome> Tune(const ContextPtr& context, const Policy& policy = {}) {
    TuneOutcome outcome;
    TENON_RETURN_IF_ERROR(
        Softmax(context, policy)
            ->Tune({&input.view(), 1}, {&output.view(), 1}, [&](const TuneProgress& progress) {
              outcome = progress.outcome;
              return true;
            }));
    return outcome;
  }

  // Tunes, and then rewrites the file as if `winner` had won.
  void TuneWithWinner(std::string_view winner) {
    Must(Tune(Open()));
    CacheEntries entries = ParseCache(Must(ReadFile(path))).entries;
    ASSERT_EQ(entries.size(), 1);
    entries.begin()->second = winner;
    Must(ReplaceFile(path, FormatCache(entries)));
  }

  std::string path =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
  std::vector<std::string> warnings;
  Tensor input = Random({8, 64});
  Tensor output = Random({8, 64});
};

TEST(PickWinner, NeedsThreePercent) {
  EXPECT_EQ(PickWinner(std::vector<uint64_t>{1000, 971, 2000}), 0);
  EXPECT_EQ(PickWinner(std::vector<uint64_t>{1000, 970, 2000}), 1);
  EXPECT_EQ(PickWinner(std::vector<uint64_t>{1000, 960, 900}), 2);
}

TEST(CacheFormat, ReadsFormat1AsEditorsSaveIt) {
  const ParsedCache parsed = ParseCache(kFormat1);
  ASSERT_EQ(parsed.entries.size(), 1);
  EXPECT_EQ(parsed.entries.begin()->second, "xnnpack.softmax");
  EXPECT_EQ(FormatCache(parsed.entries), kFormat1);
  const std::string windows =
      "\xEF\xBB\xBF" + absl::StrReplaceAll(kFormat1, {{"\n", "\r\n"}}) + "\r\n";
  EXPECT_EQ(ParseCache(windows).entries, parsed.entries);
}

TEST(CacheFormat, TrustsNothingThatIsCutOffOrChanged) {
  for (size_t i = 1; i + 1 < kFormat1.size(); ++i) {
    EXPECT_EQ(ParseCache(kFormat1.substr(0, i)).state, ParsedCache::State::kDamaged) << i;
    std::string changed(kFormat1);
    changed[i] ^= 0x40;
    EXPECT_NE(ParseCache(changed).state, ParsedCache::State::kSound) << i;
    EXPECT_THAT(ParseCache(changed).entries, IsEmpty()) << i;
  }
}

TEST_F(Tuning, MeasuresOnceAndALaterProcessUsesTheWinner) {
  const TuneOutcome first = Must(Tune(Open()));
  EXPECT_GE(first.candidate_count, 2);
  EXPECT_GT(first.winner_nanoseconds, 0);
  EXPECT_NE(first.winner, "naive");
  EXPECT_EQ(Ran(Open()), first.winner);
  EXPECT_EQ(Must(Tune(Open())).winner_nanoseconds, 0);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Tuning, TheCacheComesAfterAForcedNameAndBeforeTheHeuristic) {
  const std::string_view heuristic = Ran(Open());
  ASSERT_NE(heuristic, "naive");
  TuneWithWinner("naive");
  EXPECT_EQ(Ran(Open()), "naive");
  EXPECT_EQ(Ran(Open(), {.algorithm = "xnnpack.softmax"}), "xnnpack.softmax");
  EXPECT_EQ(Ran(Open(), {.reproducible = true}), heuristic);
  EXPECT_EQ(Ran(Open(2)), heuristic);
  input = Random({8, 65});
  output = Random({8, 65});
  EXPECT_EQ(Ran(Open()), heuristic);
}

TEST_F(Tuning, AnEntryThatDoesNotApplyIsPassedOver) {
  const std::string_view heuristic = Ran(Open());
  TuneWithWinner("xnnpack.conv");
  EXPECT_EQ(Ran(Open()), heuristic);
}

TEST_F(Tuning, AutotuningTunesAtTheFirstRun) {
  const std::string_view ran = Ran(Open(), {.autotune = true});
  EXPECT_EQ(ParseCache(Must(ReadFile(path))).entries.begin()->second, ran);
}

TEST_F(Tuning, ADamagedCacheIsReportedIgnoredAndReplaced) {
  TuneWithWinner("naive");
  Must(ReplaceFile(path, absl::StrReplaceAll(Must(ReadFile(path)), {{"checksum ", "checksum 0"}})));
  EXPECT_NE(Ran(Open()), "naive");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("is damaged, and is ignored")));
  Must(Tune(Open()));
  EXPECT_EQ(ParseCache(Must(ReadFile(path))).entries.size(), 1);
}

TEST_F(Tuning, AnotherMachinesEntriesAreReportedIgnoredAndKept) {
  Must(ReplaceFile(path, kFormat1));
  const ContextPtr context = Open(2);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("made for another CPU")));
  EXPECT_GT(Must(Tune(context)).winner_nanoseconds, 0);
  EXPECT_EQ(ParseCache(Must(ReadFile(path))).entries.size(), 2);
}

TEST_F(Tuning, ANewerFormatAndAnotherKindOfFileAreLeftUntouched) {
  for (const auto& [text, fault] : {std::pair("tenon-tuning-cache 2\nnew\n", "has a newer format"),
                                    std::pair("my notes\n", "is another kind of file")}) {
    Must(ReplaceFile(path, text));
    warnings.clear();
    EXPECT_THAT(Tune(Open()).status().message(), HasSubstr(fault));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(fault)));
    EXPECT_NE(Ran(Open(), {.autotune = true}), "naive");
    EXPECT_THAT(warnings.back(), HasSubstr("is left untouched"));
    EXPECT_EQ(Must(ReadFile(path)), text);
  }
}

TEST_F(Tuning, RefusesReproducibleModeAndAMissingFolder) {
  ExpectInvalid(Tune(Open(), {.reproducible = true}).status(), "reproducible mode");
  path += "/absent/cache";
  ExpectError(Tune(Open()).status(), absl::StatusCode::kNotFound, "cannot open the folder of");
}

TEST_F(Tuning, ProcessesThatWriteAtOnceLoseNothing) {
  constexpr int kProcesses = 4;
  constexpr int kEntries = 15;
  for (int process = 0; process < kProcesses; ++process) {
    if (fork() != 0) continue;
    TuningCache cache(path, [](const std::string&) { _exit(2); });
    for (int entry = 0; entry < kEntries; ++entry) {
      cache.Insert(absl::StrCat(process, "\t", entry), "naive");
      if (!cache.Save().ok()) _exit(1);
    }
    _exit(0);
  }
  for (int status = 0; wait(&status) > 0;) EXPECT_EQ(status, 0);
  EXPECT_EQ(ParseCache(Must(ReadFile(path))).entries.size(), kProcesses * kEntries);
}

}  // namespace
}  // namespace tenon::test
