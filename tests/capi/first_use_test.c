// Nothing here calls the library before the threads do, so they all meet its one-time set-up.
#include <pthread.h>
#include <stddef.h>

#include "tests/capi/harness.h"

enum { kThreads = 3 };

typedef struct {
  bytes file;
  float expected;
} job;

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void* load_and_run(void* argument) {
  const job* own = argument;
  const float x[3] = {-4, -4, -4};
  const int64_t shape[2] = {1, 3};
  tenon_model* model = NULL;
  tenon_runner* runner = NULL;
  tenon_view y;
  CHECK(pthread_mutex_lock(&gate) == 0 && pthread_mutex_unlock(&gate) == 0);
  CHECK_OK(tenon_model_from_bytes(NULL, own->file.data, own->file.size, NULL, &model));
  CHECK_OK(tenon_runner_create(model, NULL, &runner));
  const tenon_named_view input = {"x", tenon_dense_view(x, TENON_F32, 2, shape)};
  CHECK_OK(tenon_runner_run(runner, &input, 1));
  CHECK_OK(tenon_runner_output(runner, "y", &y));
  const float error = ((const float*)y.data)[2] - own->expected;
  CHECK(error > -1e-6F && error < 1e-6F);
  tenon_runner_release(runner);
  tenon_model_release(model);
  return NULL;
}

int main(void) {
  job jobs[kThreads] = {{chain_model((const char* const[]){"Neg", "Relu"}, 2), 4},
                        {chain_model((const char* const[]){"Abs", "Sqrt"}, 2), 2},
                        {chain_model((const char* const[]){"Exp", "Softmax"}, 2), 1.0F / 3}};
  pthread_t threads[kThreads];
  CHECK(pthread_mutex_lock(&gate) == 0);
  for (int i = 0; i < kThreads; ++i)
    CHECK(pthread_create(&threads[i], NULL, load_and_run, &jobs[i]) == 0);
  CHECK(pthread_mutex_unlock(&gate) == 0);
  for (int i = 0; i < kThreads; ++i) CHECK(pthread_join(threads[i], NULL) == 0);
  return 0;
}
