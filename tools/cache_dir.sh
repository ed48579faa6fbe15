# shellcheck shell=bash
# Sets TENON_CACHE_DIR: where tools, sources, build results and test data outlive a checkout.
home=~ # Unlike $HOME, it is always set.
export TENON_CACHE_DIR="${TENON_CACHE_DIR:-${XDG_CACHE_HOME:-$home/.cache}/tenon}"
