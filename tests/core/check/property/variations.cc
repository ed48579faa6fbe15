#include "tests/core/check/property/variations.h"

#include <algorithm>
#include <vector>

#include "tests/core/check/property/layouts.h"

namespace tenon::test {
namespace {

bool Has(const CheckCase& spec, size_t input, uint32_t flags) {
  return (spec.op.def().input(input).flags & flags) != 0;
}

bool IsVariableData(const CheckCase& spec, size_t input) {
  return spec.inputs[input].layout.present() && !spec.inputs[input].constant &&
         !Has(spec, input, kShaping);
}

void Resize(CheckInput& input, int axis, int64_t length) {
  Dims shape = input.layout.shape;
  shape[axis] = length;
  input.layout = Layout::InOrder(input.layout.dtype, shape, input.layout.StrideOrder());
}

}  // namespace

std::optional<Fit> TryFit(const ContextPtr& context, const CheckCase& spec) {
  BindOptions options{.policy = {.backend = Backend::kNaive}, .keep_weights = true};
  std::vector<Tensor> owned;
  std::vector<View> views;
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    const CheckInput& input = spec.inputs[i];
    views.push_back({input.layout});
    options.constants.emplace_back();
    if (!input.layout.present() || IsVariableData(spec, i)) continue;
    views[i] =
        owned.emplace_back(Tensor::Allocate(context->allocator(), input.layout).value()).view();
    Random stream(spec.seed, i);  // The one that the checker draws this input from.
    if (Has(spec, i, kShaping) && !input.generator.Fill(views[i], stream).ok()) return std::nullopt;
    if (input.constant) options.constants[i] = owned.back();
  }
  Fit fit;
  if (!fit.problem.Resolve(spec.op, views, spec.outputs.size()).ok()) return std::nullopt;
  for (size_t i = 0; i < spec.outputs.size(); ++i) {
    if (spec.outputs[i].present()) fit.problem.outputs[i] = spec.outputs[i];
  }
  fit.candidate =
      BoundOp::Create(context, spec.op, options).value()->Fit(*spec.algorithm, fit.problem);
  return fit;
}

void VaryConstants(CheckCase& spec, Random& random) {
  const bool weights = spec.algorithm->packer != nullptr ? !random.OneIn(8) : random.OneIn(2);
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    CheckInput& input = spec.inputs[i];
    const bool constant =
        Has(spec, i, kWeight) ? weights != random.OneIn(10) : i > 0 && random.OneIn(4);
    input.constant |= constant && input.layout.present() && !input.batched;
  }
}

void VaryLayouts(const ContextPtr& context, CheckCase& spec, Random& random) {
  // Naive on dense tensors is the reference itself.
  const bool awkward = (spec.algorithm->attributes & kNaive) != 0 || random.OneIn(2);
  const bool channels_last = random.OneIn(3);
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    Layout& layout = spec.inputs[i].layout;
    if (!layout.present() || spec.inputs[i].constant) continue;
    if (channels_last && !kPacked.contains(layout.dtype))
      layout = Layout::ChannelsLast(layout.dtype, layout.shape);
    // Broadcasting would repeat some given values in place of others, as in a matrix to invert.
    const bool may_broadcast = IsVariableData(spec, i) && !Has(spec, i, kDestination) &&
                               spec.inputs[i].generator.kind != Generator::Kind::kValues;
    if (awkward) layout = RandomLayout(layout, may_broadcast, random);
  }
  std::optional<Fit> fit = TryFit(context, spec);
  if (!fit || !fit->candidate) return;
  Problem& problem = fit->problem;
  for (size_t i = 0; awkward && i < spec.outputs.size(); ++i) {
    if (spec.op.def().Is(kDataDependentShape) || random.OneIn(4)) continue;
    spec.outputs[i] = problem.outputs[i] = RandomLayout(problem.outputs[i], false, random);
  }
  // In the layouts that it asks for, the kernel itself meets the fences, and not a copy.
  if (spec.algorithm->arrange == nullptr || fit->candidate->widened || random.OneIn(3) ||
      std::ranges::all_of(problem.outputs, &Layout::empty)) {
    return;
  }
  spec.algorithm->arrange(problem);
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    if (IsVariableData(spec, i)) spec.inputs[i].layout = problem.inputs[i];
  }
  spec.outputs = problem.outputs;
}

void VaryRun(CheckCase& spec, Random& random) {
  const int64_t guard = random.Int(0, 5);
  spec.fence.guard_page =
      guard < 3 ? GuardPage::kAfter : (guard == 3 ? GuardPage::kBefore : GuardPage::kNone);
  spec.fence.start_offset = random.Int(0, 16);
  spec.spare_only_overread = !random.OneIn(3);  // Or else none, as in a Rust slice.
  spec.threads = random.OneIn(4) ? 2 : 1;
  spec.in_place = random.OneIn(2);
  const bool naive = (spec.algorithm->attributes & kNaive) != 0;
  if (naive || random.OneIn(2)) spec.reference = ReferenceMode::kContiguous;
  // An exact operator computes nothing, and may mean the very bits.
  if (kHalfFloats.contains(spec.inputs[0].layout.dtype) && !spec.op.def().Is(kExact) &&
      (naive || random.OneIn(2))) {
    spec.reference = ReferenceMode::kF32;
  }
}

CheckCase Grown(CheckCase spec, Random& random) {
  std::ranges::fill(spec.outputs, Layout());
  const Dims first = spec.inputs[0].layout.shape;
  if (first.empty()) return spec;
  const auto from_end = static_cast<int>(random.Int(1, first.size()));
  const int64_t length = first[first.size() - from_end];
  const int64_t longer = length + random.Int(1, std::min<int64_t>(length + 1, 9));
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    const int axis = spec.inputs[i].layout.rank() - from_end;
    if (IsVariableData(spec, i) && axis >= 0 && spec.inputs[i].layout.shape[axis] == length) {
      Resize(spec.inputs[i], axis, longer);
    }
  }
  return spec;
}

CheckCase WithBatch(CheckCase spec, int64_t batch) {
  std::ranges::fill(spec.outputs, Layout());
  for (CheckInput& input : spec.inputs) {
    if (input.batched) Resize(input, 0, batch);
  }
  return spec;
}

}  // namespace tenon::test
