// The strings that the C interface lends to one thread until its next such call.
#ifndef TENON_CAPI_INTERNAL_THREAD_TEXT_H_
#define TENON_CAPI_INTERNAL_THREAD_TEXT_H_

#include <string>

namespace tenon::capi {

struct ThreadText {
  std::string error;
  std::string attributes;
  // Of the latest check or verification, whose report may outlast its handles.
  std::string failure;
  std::string failed_node;
  std::string non_finite_node;
  std::string non_finite_input;
};

// Throws std::bad_alloc.
ThreadText& TextOfThisThread();

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_THREAD_TEXT_H_
