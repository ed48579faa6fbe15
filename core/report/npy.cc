#include "core/report/npy.h"

#include "absl/strings/str_join.h"
#include "core/ops/catalog.h"
#include "core/select/single_op.h"

namespace tenon::report {
namespace {

// Empty for a dtype that NumPy lacks.
std::string_view NumPyType(DType dtype) {
  constexpr std::pair<DType, std::string_view> kTypes[] = {
      {DType::kBool, "|b1"}, {DType::kI8, "|i1"},  {DType::kU8, "|u1"},  {DType::kI16, "<i2"},
      {DType::kU16, "<u2"},  {DType::kI32, "<i4"}, {DType::kU32, "<u4"}, {DType::kI64, "<i8"},
      {DType::kU64, "<u8"},  {DType::kF16, "<f2"}, {DType::kF32, "<f4"}, {DType::kF64, "<f8"}};
  for (const auto& [ours, theirs] : kTypes) {
    if (ours == dtype) return theirs;
  }
  return {};
}

// Format 1.0, whose header ends on a multiple of 64 bytes.
std::string NpyFile(const View& dense) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  std::string header =
      absl::StrCat("{'descr': '", NumPyType(dense.dtype), "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(dense.shape, ", "), dense.rank() == 1 ? ",)}" : ")}");
  header.append(63 - (kMagic.size() + 2 + header.size()) % 64, ' ');
  header += '\n';
  const char length[] = {static_cast<char>(header.size()), static_cast<char>(header.size() >> 8U)};
  return absl::StrCat(kMagic, std::string_view(length, 2), header,
                      std::string_view(static_cast<const char*>(dense.data), dense.bytes()));
}

}  // namespace

absl::StatusOr<std::string> EncodeNpy(const View& dense, const ContextPtr& context) {
  if (!NumPyType(dense.dtype).empty()) return NpyFile(dense);
  const Attribute to = {"to", static_cast<int64_t>(DType::kF32)};
  TENON_ASSIGN_OR_RETURN(const Operator cast, Operator::Create(*FindOpDef("Cast"), {&to, 1}));
  TENON_ASSIGN_OR_RETURN(const std::vector<Tensor> wide,
                         Evaluate(context, cast, {&dense, 1}, 1, {}));
  return NpyFile(wide[0].view());
}

}  // namespace tenon::report
