#include "core/kernels/simd/image/filter_table.h"

#include <algorithm>
#include <limits>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"

namespace tenon::simd {

FilterTable FilterTable::Of(const AxisFilter& filter, int shift, bool reversed) {
  FilterTable table;
  table.entries.reserve(filter.length);
  table.begin = filter.length > 0 ? std::numeric_limits<int32_t>::max() : 0;
  FilterTaps taps;
  InterruptPoller poller;
  for (int64_t output = 0; output < filter.length; ++output) {
    filter.TapsOf(reversed ? filter.length - 1 - output : output, taps);
    if (reversed) {
      taps.first = filter.source_length - taps.first - std::ssize(taps.weights);
      std::ranges::reverse(taps.weights);
    }
    // A position on a pixel's centre gives its neighbours no weight.
    int64_t low = 0;
    int64_t high = std::ssize(taps.weights) - 1;
    while (low < high && taps.weights[low] == 0) ++low;
    while (low < high && taps.weights[high] == 0) --high;
    const auto first = static_cast<int32_t>((taps.first + low) >> shift);
    const auto end = static_cast<int32_t>((taps.first + high) >> shift) + 1;
    const Entry entry = {first, end - first, table.weights.size()};
    table.weights.resize(entry.weights + entry.count);
    for (int64_t i = low; i <= high; ++i) {
      table.weights[entry.weights + (((taps.first + i) >> shift) - first)] +=
          static_cast<float>(taps.weights[i]);
    }
    table.entries.push_back(entry);
    table.most_taps = std::max(table.most_taps, entry.count);
    table.begin = std::min(table.begin, first);
    table.end = std::max(table.end, end);
    if (poller.Interrupted(entry.count)) break;
  }
  return table;
}

bool FilterTable::IsCopy() const {
  int32_t next = begin;
  return std::ranges::all_of(entries, [&](const Entry& entry) {
    return entry.first == next++ && entry.count == 1 && weights[entry.weights] == 1;
  });
}

CountedVector<int32_t> FilterTable::Compact() {
  CountedVector<int32_t> pixels;
  for (const Entry& entry : entries) {
    for (int32_t i = 0; i < entry.count; ++i) pixels.push_back(entry.first + i);
  }
  std::ranges::sort(pixels);
  pixels.erase(std::unique(pixels.begin(), pixels.end()), pixels.end());
  for (Entry& entry : entries) {
    entry.first =
        static_cast<int32_t>(std::ranges::lower_bound(pixels, entry.first) - pixels.begin());
  }
  begin = 0;
  end = static_cast<int32_t>(pixels.size());
  return pixels;
}

CountedVector<int32_t> FilterTable::CompactToRuns() {
  CountedVector<int32_t> runs;
  for (Entry& entry : entries) {
    const int32_t run = std::min(entry.first, end - most_taps);
    entry.first += static_cast<int32_t>(runs.size()) * most_taps - run;
    runs.push_back(run);
  }
  begin = 0;
  end = static_cast<int32_t>(runs.size()) * most_taps;
  return runs;
}

ColumnFilter ColumnFilter::Of(const FilterTable& table, int64_t channels) {
  ColumnFilter filter = {RoundUp(table.length(), kBatch), channels, table.most_taps};
  filter.offsets.resize(filter.length);
  filter.weights.resize(RoundUp(filter.taps, kGroup) * filter.length);
  for (int64_t output = 0; output < table.length(); ++output) {
    const FilterTable::Entry& entry = table.entries[output];
    filter.offsets[output] = static_cast<int32_t>((entry.first - table.begin) * channels);
    for (int64_t tap = 0; tap < entry.count; ++tap) {
      filter.weights[(tap / kGroup * filter.length + output) * kGroup + tap % kGroup] =
          table.weights[entry.weights + tap];
    }
  }
  return filter;
}

}  // namespace tenon::simd
