// A program with its own Abseil links beside the sealed archive, and each keeps its own copy.

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tenon.h"

TEST(SealedArchive, LinksBesideAnotherAbseil) {
  tenon_op* op = nullptr;
  EXPECT_EQ(tenon_op_create(nullptr, "Nothing", nullptr, 0, nullptr, &op), TENON_UNSUPPORTED);
  EXPECT_EQ(absl::UnknownError(absl::StrCat(1, ": ", tenon_last_error())).ToString(),
            "UNKNOWN: 1: operator 'Nothing' is not supported");
}
