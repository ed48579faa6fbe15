#include "core/runtime/state_routes.h"

#include <algorithm>
#include <utility>

#include "core/graph/passes/rewriter.h"
#include "core/ops/schema/control.h"
#include "core/runtime/model.h"

namespace tenon {
namespace {

using Kind = StateRoute::Kind;

// Who makes and who reads the data of each value.
struct Uses {
  explicit Uses(const Program& program)
      : makers(program.values.size()), readers(program.values.size()) {
    for (const Step& step : program.steps) {
      for (const ValueId value : step.node->outputs) makers[value] = &step;
      for (size_t i = 0; i < step.node->inputs.size(); ++i) {
        if (IsVariableInput(step, i) && !IsVariableInput(step, i, kLayoutOnly))
          readers[step.node->inputs[i]].push_back(&step);
      }
    }
  }

  size_t ReaderCount(ValueId value) const { return value == kNoValue ? 0 : readers[value].size(); }

  std::vector<const Step*> makers;
  std::vector<std::vector<const Step*>> readers;
};

class Tracer {
 public:
  Tracer(const Program& program, StateRoutes& all) : program_(program), all_(all) {}

  void Add(const StatePair& pair) {
    const Port& port = program_.graph.inputs[pair.input];
    const ValueId result = program_.graph.outputs[pair.output].value;
    StateRoute route = {pair};
    route.dtype = DType::kF32;
    if (!kHalfFloats.contains(port.dtype) || !FollowWidened(port, result)) {
      route.dtype = port.dtype;
      found_ = {};
      Follow(program_, result, port.value, port, /*alone=*/true);
    }
    route.kind = KindFound(port);
    route.axis = found_.axis;
    for (Mark& mark : found_.marks) {
      mark.carry.route = static_cast<int>(all_.routes.size());
      // Without its capacity, a cache has no room to grow into.
      if (route.kind == Kind::kRecurrent) mark.carry.in_place = mark.carry.overwrites = false;
      std::vector<Carry>& carries = all_.carries[mark.program];
      carries.resize(mark.program->values.size());
      carries[mark.value] = mark.carry;
    }
    all_.routes.push_back(route);
  }

 private:
  struct Mark {
    const Program* program;
    ValueId value;
    Carry carry;
  };

  // Over all the branches.
  struct Findings {
    std::vector<Mark> marks;
    std::optional<CacheUpdate> update;
    int axis = 0;
    bool stays = false;
    bool recurs = false;
  };

  const Uses& UsesOf(const Program& program) {
    return uses_.try_emplace(&program, program).first->second;
  }

  bool IsClaimed(const Program& program, ValueId value) const {
    const std::span<const Carry> carries = all_.CarriesOf(program);
    return !carries.empty() && carries[value].route != Carry::kNone;
  }

  Kind KindFound(const Port& port) const {
    if (found_.recurs) return Kind::kRecurrent;
    if (!found_.update) return found_.stays ? Kind::kSettled : Kind::kRecurrent;
    if (!found_.update->grows || (*port.shape)[found_.axis] != Port::kFree)
      return found_.update->overwrites ? Kind::kFixed : Kind::kRecurrent;
    return found_.update->slides ? Kind::kSliding : Kind::kGrowing;
  }

  // Between the Casts that WidenHalves put at the two ends.
  bool FollowWidened(const Port& port, ValueId result) {
    const Uses& uses = UsesOf(program_);
    if (uses.ReaderCount(port.value) != 1 || uses.ReaderCount(result) != 0) return false;
    const Step& widen = *uses.readers[port.value][0];
    const Step& narrow = *uses.makers[result];
    if (!Is(*widen.node, "Cast") || widen.node->op.Type("to") != DType::kF32 ||
        !Is(*narrow.node, "Cast") || !IsVariableInput(narrow, 0))
      return false;
    const ValueId past = widen.node->outputs[0];
    const ValueId wide = narrow.node->inputs[0];
    const Step* maker = uses.makers[wide];
    if (maker == nullptr || maker == &widen || maker->shape_only || IsClaimed(program_, wide) ||
        (IsInterpreted(maker->node->op.def()) && !Is(*maker->node, "If")))
      return false;
    for (const ValueId value : {past, wide}) {
      const ValuePlan& plan = program_.values[value];
      if (plan.part || plan.output != ValuePlan::kNotOutput) return false;
    }
    found_ = {
        .marks = {{&program_, past, {.passes = true}}, {&program_, result, {.passes = true}}}};
    Follow(program_, wide, past, port, /*alone=*/true);
    return KindFound(port) != Kind::kRecurrent;
  }

  // `past` is the old state, or kNoValue if this program lacks it. `alone` says that no step
  // outside this program reads it.
  void Follow(const Program& program, ValueId result, ValueId past, const Port& port, bool alone) {
    const Uses& uses = UsesOf(program);
    const Step& step = *uses.makers[result];
    const Node& node = *step.node;
    const size_t output = std::ranges::find(node.outputs, result) - node.outputs.begin();
    alone &= uses.ReaderCount(past) <= 1;
    if (Is(node, "If") && step.bodies.size() == 2) {
      found_.marks.push_back({&program, result, {.passes = true}});
      const auto captured = std::find(node.inputs.end() - node.captures, node.inputs.end(), past);
      for (const ModelPtr& body : step.bodies) {
        // The run will say what is wrong with it.
        if (output >= body->outputs().size() || body->inputs().size() != node.captures) continue;
        const ValueId inner = captured == node.inputs.end()
                                  ? kNoValue
                                  : (body->inputs().end() - (node.inputs.end() - captured))->value;
        Follow(body->program(), body->outputs()[output].value, inner, port, alone);
      }
      return;
    }
    if (Is(node, "Identity") && IsVariableInput(step, 0)) {
      const ValueId source = node.inputs[0];
      const Step* maker = uses.makers[source];
      if (source == past ||
          (maker != nullptr && Is(*maker->node, "If") && !IsClaimed(program, source))) {
        found_.marks.push_back({&program, result, {.passes = true}});
        found_.stays |= source == past;
        if (source != past) Follow(program, source, past, port, alone);
        return;
      }
    }
    Carry& carry = found_.marks.emplace_back(Mark{&program, result}).carry;
    const std::optional<CacheUpdate> update = CacheUpdateOf(node.op, output);
    if (update && past != kNoValue && InputOf(node, update->input) == past && !step.fallback_for &&
        Agrees(*update, port)) {
      // Another reader of the past must not see rows change.
      if (alone || !update->overwrites)
        carry = {.in_place = true, .overwrites = update->overwrites};
      found_.recurs |= !carry.in_place && update->slides;
    } else if (Is(node, "Identity") && step.op->constant(0).empty()) {
      found_.stays = true;
    } else {
      found_.recurs |= uses.ReaderCount(past) != 0;
    }
  }

  // With the declared rank, and with any other branch.
  bool Agrees(const CacheUpdate& update, const Port& port) {
    const int rank = port.shape ? port.shape->size() : 0;
    const int64_t axis = update.axis < 0 ? update.axis + rank : update.axis;
    if (axis < (update.overwrites ? 1 : 0) || axis >= rank) return false;
    if (found_.update) {
      return axis == found_.axis && update.grows == found_.update->grows &&
             update.slides == found_.update->slides;
    }
    found_.update = update;
    found_.axis = static_cast<int>(axis);
    return true;
  }

  const Program& program_;
  StateRoutes& all_;
  std::unordered_map<const Program*, Uses> uses_;
  Findings found_;
};

}  // namespace

StateRoutes::StateRoutes(const Program& program, std::span<const StatePair> pairs) {
  Tracer tracer(program, *this);
  for (const StatePair& pair : pairs) tracer.Add(pair);
}

std::span<const Carry> StateRoutes::CarriesOf(const Program& program) const {
  const auto found = carries.find(&program);
  return found != carries.end() ? std::span(found->second) : std::span<const Carry>();
}

}  // namespace tenon
