#include "tests/capi/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check(int passed, const char* what, const char* file, int line) {
  if (passed) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  exit(1);
}

void check_status(tenon_status got, tenon_status code, const char* text, const char* what,
                  const char* file, int line) {
  if (got == code && strstr(tenon_last_error(), text) != NULL) return;
  fprintf(stderr, "%s:%d: %s\n  expected %s: %s\n  got %s: %s\n", file, line, what,
          tenon_status_name(code), text, tenon_status_name(got), tenon_last_error());
  exit(1);
}

static void append(bytes* message, size_t byte) {
  CHECK(byte < 128 && message->size < sizeof(message->data));  // So each varint is one byte.
  message->data[message->size++] = (unsigned char)byte;
}

static void add_number(bytes* message, size_t field, size_t value) {
  append(message, field << 3);
  append(message, value);
}

static void add_bytes(bytes* message, size_t field, const void* data, size_t size) {
  append(message, field << 3 | 2);
  append(message, size);
  for (size_t i = 0; i < size; ++i) append(message, ((const unsigned char*)data)[i]);
}

static void add_message(bytes* message, size_t field, bytes inner) {
  add_bytes(message, field, inner.data, inner.size);
}

static bytes text_field(size_t field, const char* text) {
  bytes message = {{0}, 0};
  add_bytes(&message, field, text, strlen(text));
  return message;
}

static bytes number_field(size_t field, size_t value) {
  bytes message = {{0}, 0};
  add_number(&message, field, value);
  return message;
}

bytes chain_model(const char* const* operators, size_t count) {
  bytes graph = {{0}, 0};
  char value[2] = "x";
  for (size_t i = 0; i < count; ++i) {
    bytes node = text_field(1, value);
    value[0] = (char)(i + 1 == count ? 'y' : 'a' + i);
    add_bytes(&node, 2, value, 1);
    add_bytes(&node, 4, operators[i], strlen(operators[i]));
    add_message(&graph, 1, node);
  }
  bytes shape = {{0}, 0};
  add_message(&shape, 1, text_field(2, "batch"));
  add_message(&shape, 1, number_field(1, 3));
  bytes tensor_type = number_field(1, TENON_F32);
  add_message(&tensor_type, 2, shape);
  bytes type = {{0}, 0};
  add_message(&type, 1, tensor_type);
  bytes input = text_field(1, "x");
  add_message(&input, 2, type);
  add_message(&graph, 11, input);
  add_message(&graph, 12, text_field(1, "y"));

  bytes model = number_field(1, 8);
  add_message(&model, 7, graph);
  add_message(&model, 8, number_field(2, 17));
  return model;
}

const char* scratch_path(const char* name) {
  static char path[4096];
  const char* folder = getenv("TEST_TMPDIR");
  snprintf(path, sizeof(path), "%s/%s", folder != NULL ? folder : ".", name);
  return path;
}

const char* write_file(const char* name, const void* data, size_t size) {
  const char* path = scratch_path(name);
  FILE* file = fopen(path, "wb");
  CHECK(file != NULL && fwrite(data, 1, size, file) == size && fclose(file) == 0);
  return path;
}
