#include "tests/core/check/cases/draw.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_split.h"
#include "core/ops/nn/activation.h"
#include "tests/core/check/cases/programs.h"

namespace tenon::test {

Draw::Draw(const OpDef& def, DType dtype, int64_t budget, uint64_t seed)
    : Random(seed, UINT64_MAX),
      def_(def),
      dtype_(dtype),
      budget_(budget),
      specials_(!large() && OneIn(2) ? Specials::kDefined : Specials::kNone),
      spec_{.seed = seed} {}

DType Draw::DTypeFor(size_t input) {
  const std::vector<DType> dtypes = def_.input(input).dtypes.members();
  return dtypes[Int(0, std::ssize(dtypes) - 1)];
}

int64_t Draw::Length(int64_t most) {
  most = std::max<int64_t>(most, 1);
  if (large()) return Int((most + 1) / 2, most);
  const int64_t near_vectors = Pick({4, 8, 16, 32, 64}) * Int(1, 2) + Int(-1, 1);
  const int64_t length = Pick({Int(1, 4), near_vectors, near_vectors, Int(1, most)});
  return length <= most ? length : Int(1, most);
}

Dims Draw::Shape(int least_rank, int most_rank) {
  if (large()) least_rank = std::min(std::max(least_rank, 2), most_rank);
  Dims shape = Dims::Filled(static_cast<int>(Int(least_rank, most_rank)), 1);
  int64_t left = budget_;
  // Any axis may be the long one, and most often the last is.
  const int64_t first = OneIn(2) ? 0 : Int(0, shape.size());
  for (int i = 0; i < shape.size(); ++i) {
    const double share = large() ? 1.0 / (shape.size() - i) : (i + 1 == shape.size() ? 1 : 0.75);
    int64_t& length = shape[shape.size() - 1 - (first + i) % shape.size()];
    length = Length(static_cast<int64_t>(std::pow(left, share)));
    left /= length;
  }
  if (!large() && !shape.empty() && OneIn(16)) shape[Int(0, shape.size() - 1)] = 0;
  return shape;
}

Dims Draw::Narrowed(const Dims& shape) {
  if (OneIn(3)) return shape;
  Dims narrowed = shape.slice(static_cast<int>(Int(0, shape.size())));
  for (int64_t& length : narrowed) length = OneIn(3) ? 1 : length;
  return narrowed;
}

Dims Draw::SomeAxes(int rank) {
  Dims axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (OneIn(2)) axes.insert(static_cast<int>(Int(0, axes.size())), axis);
  }
  return axes;
}

CheckInput& Draw::Data(const Dims& shape, Generator generator, DType dtype) {
  CheckInput& input =
      Exact(shape, std::move(generator), dtype == DType::kUndefined ? dtype_ : dtype);
  if (spec_.inputs.size() == 1 || OneIn(2)) input.specials = specials_;
  return input;
}

CheckInput& Draw::Exact(const Dims& shape, Generator generator, DType dtype) {
  return spec_.inputs.emplace_back(CheckInput{Layout::Dense(dtype, shape), std::move(generator)});
}

void Draw::List(std::span<const int64_t> values, DType dtype) {
  Exact({std::ssize(values)}, Generator::Values({values.begin(), values.end()}), dtype);
}

void Draw::Set(std::string_view name, AttributeValue value) {
  attributes_.push_back({std::string(name), std::move(value)});
}

void Draw::SetInts(std::string_view name, std::span<const int64_t> values) {
  Set(name, std::vector<int64_t>(values.begin(), values.end()));
}

bool Draw::Flag(std::string_view name) {
  const int64_t value = Int(0, 1);
  Set(name, value);
  return value != 0;
}

std::string Draw::Choice(std::string_view name) {
  const std::vector<std::string> choices =
      absl::StrSplit(std::ranges::find(def_.attributes, name, &AttributeSpec::name)->choices, ',');
  std::string choice = choices[Int(0, std::ssize(choices) - 1)];
  Set(name, choice);
  return choice;
}

void Draw::Floats(double low, double high) {
  for (const AttributeSpec& attribute : def_.attributes) {
    if (attribute.type != AttributeType::kFloat || OneIn(2)) continue;
    Set(attribute.name, static_cast<float>(Uniform(low, high)));
  }
}

void Draw::Activation() {
  if (OneIn(2)) {
    Set("program", ActivationProgram(AnyCurve(*this)));
    if (!OneIn(4)) return;
  }
  if (!OneIn(4)) Set("min", Pick({0.0F, 0.0F, -1.5F}));
  if (OneIn(2)) Set("max", Pick({6.0F, 0.75F}));
}

void Draw::ActivationOperands(const Dims& shape) {
  spec_.inputs.resize(def_.inputs.size() - 1);
  ProgramBuilder builder;
  std::vector<int> values = {builder.Input(0, DType::kF32)};
  for (int64_t count = Int(1, 3); count > 0; --count) {
    const size_t input = spec_.inputs.size();
    if (shape.size() > 1 && OneIn(2)) {
      const int axis = def_.name == "FusedMatMul" ? shape.size() - 1 : 1;
      Exact({shape[axis]}, {}, dtype_);
      values.push_back(
          builder.Parameter(input, DType::kF32, values[0], Spelled(axis, shape.size())));
      continue;
    }
    const Dims own = OneIn(2) ? shape : Narrowed(shape);
    const bool batched = spec_.inputs[0].batched;
    Exact(own, {}, dtype_).batched = batched;
    values.push_back(builder.Input(input, DType::kF32));
    for (CheckInput& each : spec_.inputs) each.batched &= own == shape;
  }
  std::erase_if(attributes_,
                [](const Attribute& attribute) { return attribute.name == "program"; });
  Set("program", SmoothProgram(builder, values, *this));
}

void Draw::Residual() {
  const absl::StatusOr<Operator> op = Operator::Create(def_, attributes_);
  spec_.inputs.resize(std::max(spec_.inputs.size(), kResidualInput + 1));
  std::vector<View> views;
  for (const CheckInput& input : spec_.inputs) views.push_back({input.layout});
  Problem problem;
  if (!op.ok() || !problem.Resolve(*op, views, 1).ok()) return;
  Dims shape = problem.outputs[0].shape;
  if (def_.input(def_.inputs.size() - 1).Is(kVariadic) && OneIn(3)) ActivationOperands(shape);
  if (OneIn(2)) return;
  const bool broadcasts = OneIn(4);
  if (broadcasts) {
    shape = Narrowed(shape);
    for (int64_t& length : shape) length = length == 1 && OneIn(3) ? 2 : length;
    for (CheckInput& input : spec_.inputs) input.batched = false;
  }
  // It also takes the activation to where that is tiny or saturates.
  spec_.inputs[kResidualInput] = {
      .layout = Layout::Dense(dtype_, shape),
      .generator = Generator::Normal(Pick({0, 0, 0, -40}), Pick({1, 1, 30})),
      .specials = OneIn(2) ? specials_ : Specials::kNone,
      .batched = spec_.inputs[0].batched};
}

absl::StatusOr<CheckCase> Draw::Finish() {
  // A packed tensor cannot be cut into samples.
  const auto is_packed = [](const Attribute& attribute) {
    return attribute.name == "to" && std::holds_alternative<int64_t>(attribute.value) &&
           kPacked.contains(static_cast<DType>(std::get<int64_t>(attribute.value)));
  };
  if (std::ranges::any_of(attributes_, is_packed) ||
      std::ranges::any_of(spec_.inputs, [](const CheckInput& input) {
        return kPacked.contains(input.layout.dtype);
      })) {
    for (CheckInput& input : spec_.inputs) input.batched = false;
  }
  for (const AttributeSpec& attribute : def_.attributes) {
    const bool set = std::ranges::count(attributes_, attribute.name, &Attribute::name) != 0;
    if (!set && !attribute.choices.empty()) Choice(attribute.name);
  }
  TENON_ASSIGN_OR_RETURN(spec_.op, Operator::Create(def_, attributes_));
  return spec_;
}

}  // namespace tenon::test
