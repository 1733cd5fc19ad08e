#!/bin/sh
# Compares the checker's race verdicts with Oclgrind's, on kernels that each lack one barrier.
# Usage: oclgrind.sh CONFORMANCE, the conformance program built with the `opencl` feature.
set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT
case=opencl::device::on-chip::checker::oclgrind_agrees

under_oclgrind() {
    ONCHIP_ONLY=opencl ONCHIP_REQUIRE=opencl ONCHIP_SMALL=0 \
        oclgrind --data-races --max-errors 2000000000 --local-mem-size 49152 --log "$log" "$@"
}

# A name that matches no case would pass.
under_oclgrind "$1" --list | grep "^$case" >/dev/null || { echo "$1 has no case $case" >&2; exit 1; }
under_oclgrind "$1" --exact "$case"
