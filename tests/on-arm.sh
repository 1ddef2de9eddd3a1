#!/bin/bash
# Installs edgescene for each emulated Raspberry Pi OS, and runs the device's tests on each processor.
#
#     tests/on-arm.sh ARM_PYTHON [RELEASE...]
set -euo pipefail
arm_python=$(realpath "$1")
releases=${*:2}
project=$(realpath "$(dirname "$0")/..")

for release in ${releases:-bookworm trixie}; do
    copy=$(mktemp -d)
    git -C "$project" ls-files -co --exclude-standard | tar -C "$project" -cT - | tar -C "$copy" -x
    (
        cd "$copy"
        # As in device/install.sh, the system's NumPy must stay.
        numpy=$([[ $release == bookworm ]] && echo 1.24.2 || echo 2.2.4)
        "$arm_python" --release "$release" -m pip install --quiet . "numpy==$numpy" pytest scikit-learn
        rm -r edgescene build
        for cpu in cortex-a72 cortex-a76; do
            echo "$release on $cpu"
            "$arm_python" --release "$release" --cpu "$cpu" -m pytest -q --tb=short -p no:cacheprovider \
                tests/normalize/test_{resample,affine,outline}.py tests/core/test_mount.py \
                tests/model/test_model.py tests/sources/live/test_live.py tests/timeline/test_timeline.py \
                tests/features/test_{descriptors,encoders}.py \
                -k 'not options_reach'
        done
    )
    rm -r "$copy"
done
