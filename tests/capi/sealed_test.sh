#!/usr/bin/env bash
# Both libraries show exactly the functions that the headers declare, and need only the runtimes.
set -euo pipefail
export LC_ALL=C

declared() {
  grep -hvE '^(static|typedef|//| )' capi/include/tenon/*.h | grep -oE '\btenon_[a-z_0-9]+\(' | tr -d '(' | sort -u
}
defined() { nm --defined-only "$@" | awk 'NF == 3 && $3 !~ /^(_edata|_end|__bss_start)$/ { print $3 }' | sort; }

diff <(declared) capi/exports.txt
diff <(declared) <(defined --extern-only capi/libtenon.a)
diff <(declared) <(defined --dynamic capi/libtenon.so)
others=$(readelf --dynamic capi/libtenon.so | grep -E 'NEEDED|TEXTREL' |
  grep -vE '\[(libc|libm|libpthread|libstdc\+\+|libgcc_s|ld-linux[a-z0-9-]*)\.so' || true)
echo "$others"
[[ -z $others ]]
