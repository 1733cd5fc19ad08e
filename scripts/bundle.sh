#!/usr/bin/env bash
# Builds a folder that runs the tests, the sanitizers and the benchmark on a GPU machine with no Rust
# and no network: bundle.sh DIR, then DIR/run.sh there. PROFILE names cargo's profile (release).
set -euo pipefail

readonly MOST_BYTES=50000000
# The loaders, and what NVIDIA's Vulkan driver needs, for machines that lack them.
readonly LIBRARIES=(libOpenCL.so.1 libvulkan.so.1 libEGL.so.1 libGLdispatch.so.0
    libX11.so.6 libXext.so.6 libxcb.so.1 libXau.so.6 libXdmcp.so.6 libbsd.so.0 libmd.so.0)

if [ $# -ne 1 ]; then
    echo "usage: $0 DIR" >&2
    exit 2
fi
if [ -n "$(ls -A "$1" 2>/dev/null)" ] && [ ! -e "$1/programs.tar.xz" ]; then
    echo "$1 holds other files: name a new folder or an earlier bundle" >&2
    exit 2
fi
mkdir -p "$1"
bundle=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

cargo build --profile "${PROFILE:-release}" -p onchip -p onchip-cli -p onchip-tests --bins --examples \
    --features cuda,opencl,wgpu --message-format json-render-diagnostics >"$stage/messages"

mkdir -p "$stage"/programs/{bin,examples,lib}
sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' "$stage/messages" | while read -r program; do
    kind=bin
    [ "$(basename "$(dirname "$program")")" != examples ] || kind=examples
    strip -o "$stage/programs/$kind/$(basename "$program")" "$program"
done
for library in "${LIBRARIES[@]}"; do
    path=$(PATH=$PATH:/sbin ldconfig -p | awk -v name="$library" '$1 == name && !seen++ { print $NF }')
    if [ -n "$path" ]; then
        cp -L "$path" "$stage/programs/lib"
    else
        echo "warning: $library is not installed, so the GPU machine needs its own" >&2
    fi
done

# Every program holds the same dependencies, which one long window stores once.
tar -C "$stage/programs" -c . | xz -T1 --lzma2=preset=2,dict=128MiB >"$bundle/programs.tar.xz"
rm -rf "${bundle:?}"/{peers,examples}
cp -r tests/peers "$bundle/peers"
mkdir "$bundle/examples"
tar -C examples --exclude mpi -c . | tar -C "$bundle/examples" -x
cp scripts/chart.py scripts/run.sh "$bundle"

bytes=$(du -sb "$bundle" | cut -f1)
echo "$bundle: $((bytes / 1000000)) MB"
if [ "$bytes" -gt "$MOST_BYTES" ]; then
    echo "error: the bundle is larger than $((MOST_BYTES / 1000000)) MB" >&2
    exit 1
fi
