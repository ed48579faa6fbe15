// Tenon's C interface. These rules hold wherever a declaration says nothing else:
//
// - A call returns TENON_OK or an error code, and tenon_last_error() then names the cause. A failed
//   call leaves every handle usable and sets a handle that it would have made to NULL.
// - Arguments are borrowed for the call alone. A string that a call hands out lives as long as the
//   handle that it came from. Strings are UTF-8 and end in NUL.
// - Handles can be released in any order, and release accepts NULL.
// - A handle behind a const pointer can be used from many threads at once. Otherwise it serves one
//   thread at a time, and can move between threads.
// - A struct that starts with `struct_size` is zeroed and sized by TENON_INIT. Zero means the
//   default in each field of an options struct, as does a NULL pointer to the whole. Such structs
//   only grow at their end, and enumerations only gain values. A call that fills one lowers
//   `struct_size` to what it filled.
// - A callback runs on the calling thread, must return normally, and must not use the handle that
//   is calling it.
#ifndef TENON_TENON_H_
#define TENON_TENON_H_

#include "tenon/algorithm.h"
#include "tenon/attribute.h"
#include "tenon/cancel.h"
#include "tenon/catalog.h"
#include "tenon/check.h"
#include "tenon/context.h"
#include "tenon/dlpack.h"
#include "tenon/export.h"
#include "tenon/graph.h"
#include "tenon/model.h"
#include "tenon/op.h"
#include "tenon/preprocess.h"
#include "tenon/rearrange.h"
#include "tenon/report.h"
#include "tenon/runner.h"
#include "tenon/state.h"
#include "tenon/status.h"
#include "tenon/tensor.h"
#include "tenon/tune.h"
#include "tenon/user_op.h"
#include "tenon/value.h"
#include "tenon/version.h"
#include "tenon/view.h"

#endif  // TENON_TENON_H_
