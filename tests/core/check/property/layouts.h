// Awkward layouts for a given dtype and shape. They compose in the order in which they are listed.
#ifndef TENON_TESTS_CORE_CHECK_PROPERTY_LAYOUTS_H_
#define TENON_TESTS_CORE_CHECK_PROPERTY_LAYOUTS_H_

#include "core/base/random.h"
#include "core/tensor/layout.h"

namespace tenon::test {

// Compact, with the axes in a random order.
Layout WithPermutedAxes(const Layout& layout, Random& random);

// In the same order, with padding after some axes and maybe a step between elements.
Layout WithGaps(const Layout& layout, Random& random);

// One axis or more runs backwards.
Layout WithNegativeStrides(Layout layout, Random& random);

// One axis has a stride of 0. For inputs alone.
Layout WithBroadcastAxis(Layout layout, Random& random);

// Any mix of the above.
Layout RandomLayout(Layout layout, bool may_broadcast, Random& random);

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_CHECK_PROPERTY_LAYOUTS_H_
