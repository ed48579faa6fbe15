#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/capi/harness.h"

typedef struct {
  size_t bytes;
  int warnings;
  int releases;
  int tuned;
} ledger;

static void* allocate(void* user_data, size_t size, size_t alignment) {
  // The byte before the block says how far it was moved to be aligned.
  unsigned char* start = malloc(size + alignment);
  CHECK(start != NULL && alignment <= 128);
  unsigned char* data = start + alignment - (uintptr_t)start % alignment;
  data[-1] = (unsigned char)(data - start);
  ((ledger*)user_data)->bytes += size;
  return data;
}

static void deallocate(void* user_data, void* data, size_t size, size_t alignment) {
  (void)alignment;
  ((ledger*)user_data)->bytes -= size;
  free((unsigned char*)data - ((unsigned char*)data)[-1]);
}

static void on_log(void* user_data, tenon_log_level level, const char* message) {
  CHECK(level == TENON_LOG_WARNING && strstr(message, "is damaged") != NULL);
  ++((ledger*)user_data)->warnings;
}

static void on_release(void* user_data) {
  CHECK(((ledger*)user_data)->bytes == 0);
  ++((ledger*)user_data)->releases;
}

static int32_t on_tuned(void* user_data, const tenon_tune_step* step) {
  CHECK(strcmp(step->op, "Softmax") == 0 && step->candidate_count >= 2);
  if (step->winner_nanoseconds != 0) ++((ledger*)user_data)->tuned;
  return 0;
}

static const float kZeros[3];

static tenon_runner* run_softmax(const tenon_context* context) {
  const bytes file = chain_model((const char* const[]){"Softmax"}, 1);
  const tenon_named_view input = {"x",
                                  tenon_dense_view(kZeros, TENON_F32, 2, (const int64_t[]){1, 3})};
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  CHECK_OK(tenon_model_from_bytes(context, file.data, file.size, NULL, &model));
  CHECK_OK(tenon_runner_create(model, NULL, &runner));
  CHECK_OK(tenon_runner_run(runner, &input, 1));
  tenon_model_release(model);
  return runner;
}

static void* first_use(void* name) {
  tenon_op* op = NULL;
  CHECK_ERROR(tenon_op_create(NULL, name, NULL, 0, NULL, &op), TENON_UNSUPPORTED, name);
  tenon_runner_release(run_softmax(NULL));
  CHECK(strstr(tenon_last_error(), name) != NULL);
  return NULL;
}

static void first_use_from_many_threads_with_an_error_each(void) {
  char* const names[3] = {"One", "Two", "Three"};
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) CHECK(pthread_create(&threads[i], NULL, first_use, names[i]) == 0);
  for (int i = 0; i < 3; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
  CHECK(tenon_last_error()[0] == '\0');
}

static void callbacks_last_until_the_last_handle_goes(void) {
  ledger seen = {0};
  const tenon_allocator allocator = {allocate, deallocate, &seen};
  tenon_context_options options = TENON_INIT(tenon_context_options);
  tenon_context_info info = TENON_INIT(tenon_context_info);
  tenon_context* context = NULL;
  tenon_tensor* tensor = NULL;
  options.threads = 3;
  options.allocator = &allocator;
  options.memory_limit = 1 << 20;
  options.tuning_cache = write_file("cache", "tenon-tuning-cache 1\n", 21);
  options.log = on_log;
  options.release = on_release;
  options.log_user_data = options.release_user_data = &seen;
  CHECK_OK(tenon_context_create(&options, &context));
  CHECK(seen.warnings == 1);
  CHECK_ERROR(tenon_tensor_create(context, TENON_U8, 1, (const int64_t[]){1 << 20}, &tensor),
              TENON_OUT_OF_MEMORY, "memory limit");

  tenon_runner* runner = run_softmax(context);
  const tenon_named_view input = {"x",
                                  tenon_dense_view(kZeros, TENON_F32, 2, (const int64_t[]){1, 3})};
  const tenon_tune_options tuning = {sizeof(tuning), on_tuned, &seen};
  CHECK_OK(tenon_runner_tune(runner, &input, 1, &tuning));
  CHECK_OK(tenon_context_describe(context, &info));
  CHECK(seen.tuned == 1 && info.threads == 3 && seen.bytes > 0 && info.bytes_in_use == seen.bytes);
  tenon_context_release(context);
  CHECK(seen.releases == 0);
  tenon_runner_release(runner);
  CHECK(seen.releases == 1);

  CHECK_OK(tenon_context_create(&options, &context));
  tenon_context_release(context);
  options.threads = -1;
  CHECK_ERROR(tenon_context_create(&options, &context), TENON_INVALID, "threads");
  CHECK(seen.warnings == 1 && seen.releases == 3);
}

int main(void) {
  first_use_from_many_threads_with_an_error_each();
  callbacks_last_until_the_last_handle_goes();
  return 0;
}
