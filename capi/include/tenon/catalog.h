// The operators that this library has, with their inputs, attributes and algorithms. All strings
// are static, and all functions are thread-safe.
#ifndef TENON_CATALOG_H_
#define TENON_CATALOG_H_

#include "tenon/algorithm.h"
#include "tenon/attribute.h"

#ifdef __cplusplus
extern "C" {
#endif

TENON_API size_t tenon_catalog_count(void);

// The name at `index` in alphabetical order, or NULL past the end.
TENON_API const char* tenon_catalog_name(size_t index);

typedef struct tenon_operator_info {
  size_t struct_size;
  const char* summary;
  size_t input_count;
  size_t output_count;
  size_t attribute_count;
  size_t algorithm_count;
} tenon_operator_info;

TENON_API tenon_status tenon_catalog_describe(const char* op, tenon_operator_info* info);

typedef uint32_t tenon_operand_flags;
enum {
  TENON_OPERAND_OPTIONAL = 1,
  TENON_OPERAND_VARIADIC = 2,     // The last operand, given once or more.
  TENON_OPERAND_SHAPING = 4,      // Its values are needed to work out the output shapes.
  TENON_OPERAND_WEIGHT = 8,       // The fastest algorithms need it as a constant, to pack it once.
  TENON_OPERAND_DESTINATION = 64  // Output 0 starts as a copy of it, and may be the same memory.
};

typedef struct tenon_operand_info {
  size_t struct_size;
  const char* name;
  tenon_operand_flags flags;
  uint64_t dtypes;  // Bit n is set if an input may have the dtype n. 0 for an output.
} tenon_operand_info;

TENON_API tenon_status tenon_catalog_input(const char* op, size_t index, tenon_operand_info* info);
TENON_API tenon_status tenon_catalog_output(const char* op, size_t index, tenon_operand_info* info);

typedef struct tenon_attribute_info {
  size_t struct_size;
  const char* name;
  tenon_attribute_type type;
  int32_t required;
  const char* default_value;  // As text, with commas in a list; "" if there is none.
  const char* choices;        // The values that a string may take, with commas; "" for any.
} tenon_attribute_info;

TENON_API tenon_status tenon_catalog_attribute(const char* op, size_t index,
                                               tenon_attribute_info* info);

// In the heuristic's order of preference.
TENON_API tenon_status tenon_catalog_algorithm(const char* op, size_t index,
                                               tenon_algorithm_info* info);

#ifdef __cplusplus
}
#endif

#endif  // TENON_CATALOG_H_
