#!/usr/bin/env bash
# The entry point of the folder that bundle.sh builds.
set -euo pipefail

usage() {
    cat >&2 <<END
usage: $0 COMMAND
  test [FILTER]           the conformance suite and, with no filter, the examples; it requires the
                          backends in ONCHIP_REQUIRE (cuda,opencl,wgpu)
  sanitize [FILTER]       memcheck, racecheck and synccheck on the small cut; any finding fails
  bench [FILTER]...       the benchmark; see bench --help
  onchip ARGUMENT...      the onchip program
  example NAME [ARGUMENT]...
END
    exit 2
}

here=$(cd "$(dirname "$0")" && pwd)
cuda=${CUDA_HOME:-/usr/local/cuda}
export PATH=$PATH:$cuda/bin:/sbin

# Programs are unpacked once, outside the bundle, which may be read-only.
unpack() {
    home=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/onchip-bundle/$(sha256sum <"$here/programs.tar.xz" | cut -c1-16)
    [ ! -d "$home" ] || return 0
    mkdir -p "$home.$$"
    if command -v xz >/dev/null; then
        tar -C "$home.$$" -xJf "$here/programs.tar.xz"
    else
        python3 -m tarfile -e "$here/programs.tar.xz" "$home.$$"
    fi
    mv -T "$home.$$" "$home" || rm -rf "$home.$$"
}

has_library() {
    local folder folders
    IFS=: read -ra folders <<<"${LD_LIBRARY_PATH:-}"
    for folder in "${folders[@]}"; do
        if compgen -G "$folder/$1*" >/dev/null; then return 0; fi
    done
    ldconfig -p | grep -F "$1" >/dev/null
}

# The machine's own libraries come first; the bundle's fill the gaps.
find_drivers() {
    local library wheels nvidia=/usr/local/nvidia/share
    mkdir -p "$home/missing"
    for library in "$home"/lib/*; do
        has_library "$(basename "$library")" || ln -sf "$library" "$home/missing"
    done
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$home/missing
    has_library libnvrtc.so || LD_LIBRARY_PATH+=:$cuda/lib64
    if ! has_library libnvrtc.so && wheels=$(python3 -c 'import nvidia; print([*nvidia.__path__][0])' 2>/dev/null); then
        LD_LIBRARY_PATH+=:$wheels/cu13/lib:$wheels/cuda_nvrtc/lib
    fi
    # Containers mount NVIDIA's driver here, where the loaders do not look.
    if [ -e $nvidia/vulkan/icd.d/nvidia_icd.json ]; then
        export VK_DRIVER_FILES=${VK_DRIVER_FILES:-$nvidia/vulkan/icd.d/nvidia_icd.json}
        export __EGL_VENDOR_LIBRARY_FILENAMES=${__EGL_VENDOR_LIBRARY_FILENAMES:-$nvidia/glvnd/egl_vendor.d/10_nvidia.json}
    fi
}

run_tests() {
    local example failed=0
    export ONCHIP_REQUIRE=${ONCHIP_REQUIRE-cuda,opencl,wgpu}
    "$home/bin/conformance" --format terse "$@" || failed=1
    [ $# -eq 0 ] || return $failed
    # With freed memory poisoned, a driver that uses some crashes every time and not once in a while.
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165 ONCHIP_ONLY=opencl ONCHIP_SMALL=0 \
        "$home/bin/conformance" --format terse eight_threads || failed=1
    "$home/bin/onchip" devices || failed=1
    for example in "$home"/examples/*; do
        if (cd "$logs" && "$example" ${ONCHIP_SMALL:+--small} >example.log 2>&1); then
            echo "example $(basename "$example"): ok"
        else
            echo "example $(basename "$example"): FAILED" && tail -20 "$logs/example.log"
            failed=1
        fi
    done
    return $failed
}

# Some cases make the driver refuse a call on purpose, so its error codes are not findings. Racecheck loses
# track of launches from several threads, so each process has one.
sanitize_with() {
    local tool=$1 shard=$2 log=$3
    shift 3
    ONCHIP_ONLY=cuda ONCHIP_REQUIRE=cuda ONCHIP_SMALL=1 ONCHIP_SHARD=$shard compute-sanitizer --tool "$tool" \
        --error-exitcode 1 --report-api-errors no --print-limit 20 \
        "$home/bin/conformance" --format terse --test-threads 1 "$@" >"$log" 2>&1 &&
        grep -Eq '^test result: ok\. [1-9]' "$log" && ! grep -q 'Internal Sanitizer Error' "$log" &&
        grep -Eq '(ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards displayed \(0 errors, 0 warnings\))' "$log"
}

# Each shard reports as it ends, so that one that hangs hides no other.
report_sanitizer() {
    local name="$1 $2" log=$logs/$1-${2%/*}
    if sanitize_with "$1" "$2" "$log" "${@:3}"; then
        echo "$name: clean; $(grep '^test result' "$log")"
    else
        printf '%s\n%s: FAILED\n' "$(cat "$log")" "$name"
        return 1
    fi
}

# The solvers make thousands of launches of kernels that other cases reach, so they run in one configuration.
# Racecheck sees only on-chip memory. The one case that starts threads uses none, and at times makes it lose track.
run_sanitizers() {
    local tool shard skip job jobs=() shards=$((($(nproc) + 2) / 3)) failed=0
    [ $# -eq 0 ] || shards=1
    for tool in memcheck racecheck synccheck; do
        skip=(--skip mixed::solve --skip global::solve --skip portable::on-chip::solve)
        [ $tool != racecheck ] || skip+=(--skip ::global:: --skip devices_and_threads)
        for shard in $(seq $shards); do
            report_sanitizer $tool "$shard/$shards" "${skip[@]}" "$@" &
            jobs+=($!)
        done
    done
    for job in "${jobs[@]}"; do wait "$job" || failed=1; done
    return $failed
}

run_benchmark() {
    # Peers get their inputs as files of up to 2 GiB.
    if [ -z "${TMPDIR:-}" ] && [ "$(df -k --output=avail /dev/shm | tail -1)" -gt $((8 << 20)) ]; then
        export TMPDIR=/dev/shm
    fi
    PEER_BUILD=$home/peers "$home/bin/bench" --peers "$here/peers" "$@"
}

command=${1:-}
[[ $command =~ ^(test|sanitize|bench|onchip|example)$ ]] || usage
shift
unpack
find_drivers
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

case $command in
    test) run_tests "$@" ;;
    sanitize) run_sanitizers "$@" ;;
    bench) run_benchmark "$@" ;;
    onchip) "$home/bin/onchip" "$@" ;;
    example)
        [ -f "$home/examples/${1:-}" ] || { echo "the examples are:" && ls "$home/examples" && exit 2; } >&2
        "$home/examples/$1" "${@:2}"
        ;;
esac
