#include <cstdint>
#include <string>
#include <vector>

#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

// Bounded ones, under which errors do not grow from step to step.
void DrawActivations(Draw& draw, int64_t count) {
  std::vector<std::string> names(count);
  for (std::string& name : names) name = draw.Pick({"Tanh", "Sigmoid", "HardSigmoid", "Softsign"});
  draw.Set("activations", names);
}

void DrawRecurrent(Draw& draw) {
  const bool lstm = draw.Is("LSTM");
  const int64_t gates = lstm ? 4 : (draw.Is("GRU") ? 3 : 1);
  const int64_t directions = draw.Choice("direction") == "bidirectional" ? 2 : 1;
  // Half are as the frameworks write them, with default activations.
  const bool plain = draw.OneIn(2);
  const bool batch_first = !plain && draw.Flag("layout");
  const int64_t steps = draw.OneIn(16) ? 0 : draw.Length(6);
  const int64_t batch = draw.OneIn(16) ? 0 : draw.Int(1, 3);
  const int64_t width = draw.Length(draw.large() ? 64 : 17);
  const int64_t hidden = draw.Length(draw.large() ? 64 : 17);
  const Generator weights = Generator::Uniform(-0.3, 0.3);
  const auto per_sample = [&](int64_t other, int64_t last) {
    const Dims shape = batch_first ? Dims{batch, other, last} : Dims{other, batch, last};
    draw.Data(shape).batched = batch_first;
  };
  const auto is_given = [&] {
    const bool given = draw.OneIn(2);
    if (!given) draw.Absent();
    return given;
  };
  per_sample(steps, width);
  draw.Exact({directions, gates * hidden, width}, weights, draw.dtype());
  draw.Exact({directions, gates * hidden, hidden}, weights, draw.dtype());
  if (is_given()) draw.Exact({directions, 2 * gates * hidden}, weights, draw.dtype());
  if (is_given()) {
    draw.Exact({batch}, Generator::Uniform(0, static_cast<double>(steps)), DType::kI32).batched =
        batch_first;
  }
  if (is_given()) per_sample(directions, hidden);
  if (lstm && is_given()) per_sample(directions, hidden);
  draw.Outputs(draw.Int(1, lstm ? 3 : 2));
  if (plain) return;
  if (lstm && is_given()) draw.Exact({directions, 3 * hidden}, weights, draw.dtype());
  if (gates > 1) draw.Flag(lstm ? "input_forget" : "linear_before_reset");
  if (draw.OneIn(4)) DrawActivations(draw, directions * (gates > 1 ? gates - 1 : 1));
  if (draw.OneIn(4)) draw.Set("clip", 0.75F);
}

}  // namespace

CaseGenerators RecurrentCases() { return {{{"RNN", "GRU", "LSTM"}, DrawRecurrent}}; }

}  // namespace tenon::test
