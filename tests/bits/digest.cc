// Runs what it reads in reproducible mode, and prints a line for each run: its first line, a digest
// of the outputs, and the algorithms. An empty line ends each run's text. That is a use of an
// operator, as in operator_text.h, or "model PATH" and a line for each input: its name and tensor.
// With the argument "check", the checker's verdict under the default policy takes the digest's
// place. An operator's line ends with the digest of its outputs as f32.

#include <bit>
#include <cmath>
#include <iostream>
#include <iterator>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/os/cpu.h"
#include "core/base/random.h"
#include "core/check/checker.h"
#include "core/check/verify.h"
#include "core/formats/reader.h"
#include "core/runtime/runner.h"
#include "core/select/single_op.h"
#include "core/tensor/element.h"
#include "tests/fuzz/operator_text.h"

namespace tenon::test {
namespace {

// All NaNs count as one.
template <typename Float = double>
uint64_t Digest(uint64_t digest, const View& dense) {
  const auto add = [&](uint64_t bits) { digest = Random(digest, bits).Bits(); };
  for (const int64_t length : dense.shape) add(length);
  if (kFloats.contains(dense.dtype)) {
    for (const double value : ToDoubles(dense))
      add(std::isnan(value) ? 1 : std::bit_cast<uint64_t>(double{static_cast<Float>(value)}));
  } else if (kPlainDTypes.contains(dense.dtype)) {
    for (size_t i = 0; i < dense.bytes(); ++i) add(dense.as<uint8_t>()[i]);
  } else {
    // The bits after the last element are not the operator's.
    for (size_t i = 0; i + 1 < dense.bytes(); ++i) add(dense.as<uint8_t>()[i]);
  }
  return digest;
}

absl::StatusOr<std::string> RunOperator(std::string_view text, const ContextPtr& context) {
  TENON_ASSIGN_OR_RETURN(const OperatorUse use, ParseOperatorUse(text, context->allocator()));
  SingleOpOptions options;
  std::vector<View> inputs;
  for (size_t i = 0; i < use.inputs.size(); ++i) {
    options.constants.push_back(use.constant[i] ? use.inputs[i] : Tensor());
    inputs.push_back(use.constant[i] ? View() : use.inputs[i].view());
  }
  TENON_ASSIGN_OR_RETURN(const auto op, SingleOp::Create(context, use.op, options));
  TENON_ASSIGN_OR_RETURN(const auto outputs, op->Evaluate(inputs, use.output_count));
  uint64_t digest = 0;
  uint64_t rounded = 0;
  for (const Tensor& output : outputs) {
    digest = Digest(digest, output.view());
    rounded = Digest<float>(rounded, output.view());
  }
  TENON_ASSIGN_OR_RETURN(const StepReport report, op->Report());
  return absl::StrCat(absl::Hex(digest), "\t", report.algorithm, "\t", absl::Hex(rounded));
}

std::string Verdict(const std::string& failure) {
  return failure.empty() ? "passed" : absl::StrReplaceAll(failure, {{"\n", " "}, {"\t", " "}});
}

absl::StatusOr<std::string> CheckOperator(std::string_view text, const ContextPtr& context) {
  TENON_ASSIGN_OR_RETURN(const OperatorUse use, ParseOperatorUse(text, context->allocator()));
  CheckCase spec{.op = use.op, .outputs = std::vector<Layout>(use.output_count), .threads = 0};
  for (size_t i = 0; i < use.inputs.size(); ++i) {
    const View view = use.inputs[i].view();
    spec.inputs.push_back(
        {.layout = view, .generator = Generator::CopyOf(view), .constant = use.constant[i]});
  }
  TENON_ASSIGN_OR_RETURN(const CheckReport report, Checker(context).Check(spec));
  return absl::StrCat(Verdict(report.failure), "\t", report.algorithm->name);
}

absl::StatusOr<std::string> CheckModel(Runner& runner, std::span<const NamedView> inputs) {
  TENON_ASSIGN_OR_RETURN(const VerifyReport report,
                         Verify(runner, inputs, [](const VerifiedStep& /*step*/) { return true; }));
  std::string failure = report.first_failed ? report.first_failed->failure : "";
  for (const VerifiedOutput& output : report.whole_run.outputs) failure += output.failure;
  return Verdict(failure);
}

absl::StatusOr<std::string> DigestModel(Runner& runner, std::span<const NamedView> inputs) {
  TENON_RETURN_IF_ERROR(runner.Run(inputs));
  uint64_t digest = 0;
  for (const Port& port : runner.model().outputs()) {
    TENON_ASSIGN_OR_RETURN(const View output, runner.Output(port.name));
    digest = Digest(digest, output);
  }
  return absl::StrCat(absl::Hex(digest));
}

absl::StatusOr<std::string> RunModel(std::string_view text, const ContextPtr& context, bool check) {
  const std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipEmpty());
  std::vector<Tensor> tensors;
  std::vector<NamedView> inputs;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const size_t space = line.find(' ');
    TENON_ASSIGN_OR_RETURN(tensors.emplace_back(),
                           ParseTensorText(line.substr(space), context->allocator()));
    inputs.push_back({line.substr(0, space), tensors.back().view()});
  }
  TENON_ASSIGN_OR_RETURN(Graph graph, ReadModelFile(lines[0], context->allocator()));
  TENON_ASSIGN_OR_RETURN(const ModelPtr model,
                         Model::Create(context, std::move(graph), {.keep_weights = check}));
  TENON_ASSIGN_OR_RETURN(const auto runner, Runner::Create(model));
  TENON_ASSIGN_OR_RETURN(const std::string result,
                         (check ? CheckModel : DigestModel)(*runner, inputs));
  std::set<std::string_view> algorithms;
  for (const auto& entry : runner->log().entries()) algorithms.insert(entry.report.algorithm);
  return absl::StrCat(result, "\t", absl::StrJoin(algorithms, " "));
}

}  // namespace
}  // namespace tenon::test

int main(int argc, char** argv) {
  const bool check = argc == 2 && std::string_view(argv[1]) == "check";
  const tenon::ContextPtr context =
      tenon::Context::Create({.threads = 2, .policy = {.reproducible = !check}}).value();
  const std::string all(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << tenon::IsaName(tenon::ActiveIsa()) << '\n';
  for (std::string_view text : absl::StrSplit(all, "\n\n", absl::SkipWhitespace())) {
    std::cout << text.substr(0, text.find('\n')) << '\t';
    const auto result = absl::ConsumePrefix(&text, "model ")
                            ? tenon::test::RunModel(text, context, check)
                        : check ? tenon::test::CheckOperator(text, context)
                                : tenon::test::RunOperator(text, context);
    std::cout << (result.ok() ? *result : absl::StrCat("refused\t", result.status().message()))
              << '\n';
  }
}
