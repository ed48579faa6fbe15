#!/usr/bin/env bash
# Runs a test of another CPU under $TENON_EMULATOR. A script runs as it is, and passes its own
# programs to that variable.
if [[ $(head --bytes=2 "$1") == '#!' ]]; then exec "$@"; fi
# shellcheck disable=SC2086 # It is a command with arguments.
exec $TENON_EMULATOR "$@"
