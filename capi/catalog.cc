#include "tenon/catalog.h"

#include <span>
#include <vector>

#include "capi/internal/boundary.h"
#include "core/base/lasting.h"
#include "core/ops/catalog.h"
#include "core/select/table.h"

namespace tenon::capi {
namespace {

constexpr uint32_t kPublicFlags = kOptional | kVariadic | kShaping | kWeight | kDestination;
static_assert(uint32_t{TENON_OPERAND_OPTIONAL} == kOptional &&
              uint32_t{TENON_OPERAND_VARIADIC} == kVariadic &&
              uint32_t{TENON_OPERAND_SHAPING} == kShaping &&
              uint32_t{TENON_OPERAND_WEIGHT} == kWeight &&
              uint32_t{TENON_OPERAND_DESTINATION} == kDestination);

// Empty if memory ran out.
std::span<const char* const> PublicNames() {
  std::span<const char* const> result;
  Call([&] {
    static const auto& names = LastingResult([] {
      std::vector<const char*> all;
      for (const OpDef* def : AllOpDefs()) {
        if (!def->Is(kPrivate)) all.push_back(def->name.data());
      }
      return all;
    });
    result = names;
    return absl::OkStatus();
  });
  return result;
}

tenon_status CallOn(const char* op, absl::FunctionRef<absl::Status(const OpDef&)> body) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(op);
    const absl::StatusOr<const OpDef*> def = FindPublicOpDef(op);
    return def.ok() ? body(**def) : NotFoundError(def.status().message());
  });
}

absl::Status WriteOperand(std::span<const OperandSpec> specs, bool inputs, size_t index,
                          tenon_operand_info* info) {
  TENON_RETURN_IF_ERROR(CheckIndex("operand", index, specs.size()));
  return WriteSized<tenon_operand_info>({.name = CString(specs[index].name),
                                         .flags = specs[index].flags & kPublicFlags,
                                         .dtypes = inputs ? specs[index].dtypes.bits_ : 0},
                                        info);
}

}  // namespace

extern "C" TENON_API size_t tenon_catalog_count() { return PublicNames().size(); }

extern "C" TENON_API const char* tenon_catalog_name(size_t index) {
  const std::span<const char* const> names = PublicNames();
  return index < names.size() ? names[index] : nullptr;
}

extern "C" TENON_API tenon_status tenon_catalog_describe(const char* op,
                                                         tenon_operator_info* info) {
  return CallOn(op, [&](const OpDef& def) {
    return WriteSized<tenon_operator_info>({.summary = CString(def.summary),
                                            .input_count = def.inputs.size(),
                                            .output_count = def.outputs.size(),
                                            .attribute_count = def.attributes.size(),
                                            .algorithm_count = AlgorithmsFor(def).size()},
                                           info);
  });
}

extern "C" TENON_API tenon_status tenon_catalog_input(const char* op, size_t index,
                                                      tenon_operand_info* info) {
  return CallOn(op, [&](const OpDef& def) { return WriteOperand(def.inputs, true, index, info); });
}

extern "C" TENON_API tenon_status tenon_catalog_output(const char* op, size_t index,
                                                       tenon_operand_info* info) {
  return CallOn(op,
                [&](const OpDef& def) { return WriteOperand(def.outputs, false, index, info); });
}

extern "C" TENON_API tenon_status tenon_catalog_attribute(const char* op, size_t index,
                                                          tenon_attribute_info* info) {
  return CallOn(op, [&](const OpDef& def) -> absl::Status {
    TENON_RETURN_IF_ERROR(CheckIndex("attribute", index, def.attributes.size()));
    const AttributeSpec& spec = def.attributes.begin()[index];
    const bool required = spec.default_value == kRequired;
    return WriteSized<tenon_attribute_info>(
        {.name = CString(spec.name),
         .type = static_cast<tenon_attribute_type>(spec.type),
         .required = required ? 1 : 0,
         .default_value = required ? "" : CString(spec.default_value),
         .choices = CString(spec.choices)},
        info);
  });
}

extern "C" TENON_API tenon_status tenon_catalog_algorithm(const char* op, size_t index,
                                                          tenon_algorithm_info* info) {
  return CallOn(op, [&](const OpDef& def) -> absl::Status {
    const std::span<const Algorithm* const> algorithms = AlgorithmsFor(def);
    TENON_RETURN_IF_ERROR(CheckIndex("algorithm", index, algorithms.size()));
    return WriteSized<tenon_algorithm_info>(
        {.name = CString(algorithms[index]->name), .attributes = algorithms[index]->attributes},
        info);
  });
}

}  // namespace tenon::capi
