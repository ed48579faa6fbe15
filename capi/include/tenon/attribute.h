// Typed, named attributes of an operator.
#ifndef TENON_ATTRIBUTE_H_
#define TENON_ATTRIBUTE_H_

#include "tenon/view.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t tenon_attribute_type;
enum {
  TENON_ATTRIBUTE_INT = 1,      // `integer`
  TENON_ATTRIBUTE_FLOAT = 2,    // `real`
  TENON_ATTRIBUTE_STRING = 3,   // `data` is a const char*.
  TENON_ATTRIBUTE_TENSOR = 4,   // `data` is a const tenon_view*.
  TENON_ATTRIBUTE_INTS = 5,     // `data` is `count` of int64_t.
  TENON_ATTRIBUTE_FLOATS = 6,   // `data` is `count` of float.
  TENON_ATTRIBUTE_STRINGS = 7,  // `data` is `count` of const char*.
  TENON_ATTRIBUTE_DTYPE = 8     // `integer` is a tenon_dtype. An INT serves as well.
};

// Borrows what it points to; the call that takes it makes a copy.
typedef struct tenon_attribute {
  const char* name;
  tenon_attribute_type type;
  float real;
  int64_t integer;
  const void* data;
  size_t count;
} tenon_attribute;

static inline tenon_attribute tenon_int_attribute(const char* name, int64_t value) {
  const tenon_attribute attribute = {name, TENON_ATTRIBUTE_INT, 0, value, NULL, 0};
  return attribute;
}

static inline tenon_attribute tenon_float_attribute(const char* name, float value) {
  const tenon_attribute attribute = {name, TENON_ATTRIBUTE_FLOAT, value, 0, NULL, 0};
  return attribute;
}

static inline tenon_attribute tenon_string_attribute(const char* name, const char* value) {
  const tenon_attribute attribute = {name, TENON_ATTRIBUTE_STRING, 0, 0, value, 0};
  return attribute;
}

static inline tenon_attribute tenon_ints_attribute(const char* name, const int64_t* values,
                                                   size_t count) {
  const tenon_attribute attribute = {name, TENON_ATTRIBUTE_INTS, 0, 0, values, count};
  return attribute;
}

static inline tenon_attribute tenon_floats_attribute(const char* name, const float* values,
                                                     size_t count) {
  const tenon_attribute attribute = {name, TENON_ATTRIBUTE_FLOATS, 0, 0, values, count};
  return attribute;
}

#ifdef __cplusplus
}
#endif

#endif  // TENON_ATTRIBUTE_H_
