#include "core/kernels/simd/ordering/sort.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

// By one byte of the keys. False if it was interrupted.
bool Distribute(std::span<const Ranked> from, Ranked* to, int shift, InterruptPoller& poller) {
  constexpr size_t kPiece = 4096;
  const auto for_each = [&](const auto& visit) {
    for (size_t begin = 0; begin < from.size(); begin += kPiece) {
      const auto piece = from.subspan(begin, std::min(kPiece, from.size() - begin));
      if (poller.Interrupted(std::ssize(piece))) return false;
      for (const Ranked& item : piece) visit(item, item.key >> shift & 255);
    }
    return true;
  };
  std::array<int64_t, 256> places{};
  if (!for_each([&](const Ranked&, uint64_t digit) { ++places[digit]; })) return false;
  std::exclusive_scan(places.begin(), places.end(), places.begin(), int64_t{0});
  return for_each([&](const Ranked& item, uint64_t digit) { to[places[digit]++] = item; });
}

}  // namespace

void SortByKey(std::span<Ranked> items, Ranked* spare) {
  if (std::ssize(items) <= kMostInserted) {
    for (int64_t i = 1; i < std::ssize(items); ++i) Insert(items[i], items.data(), i);
    return;
  }
  uint64_t varying = 0;
  for (const Ranked& item : items) varying |= item.key ^ items[0].key;
  Ranked* sorted = items.data();
  InterruptPoller poller;
  for (int shift = 0; shift < 64; shift += 8) {
    if ((varying >> shift & 255) == 0) continue;
    if (!Distribute({sorted, items.size()}, spare, shift, poller)) break;
    std::swap(sorted, spare);
  }
  if (sorted != items.data()) std::copy_n(sorted, items.size(), items.data());
}

}  // namespace tenon::simd
