#!/usr/bin/env bash
# Passes if a program succeeds and prints nothing.
output=$(${TENON_EMULATOR:-} "$1" 2>&1)
status=$?
echo "$output"
[[ $status == 0 && -z $output ]]
