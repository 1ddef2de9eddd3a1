#!/bin/bash
# Builds an aarch64 wheel on an emulated Raspberry Pi OS, installs it as device/install.sh does, and
# tries it on each processor. Needs Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
#
#     tests/on-arm.sh ARM_PYTHON bookworm|trixie
set -euo pipefail
arm_python=$(realpath "$1")
release=$2
project=$(realpath "$(dirname "$0")/..")
declare -A system_numpy=([bookworm]=1.24.2 [trixie]=2.2.4)
unset PYTHONDONTWRITEBYTECODE # compiling SciPy at each start takes minutes under emulation

arm() { "$arm_python" --release "$release" "$@"; }
step() { echo "$release, after $SECONDS s: $*"; }
install() { arm -m pip install --quiet --only-binary :all: "$@"; }

copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
git -C "$project" ls-files -co --exclude-standard | tar -C "$project" -cT - | tar -C "$copy" -x
cd "$copy"

step "building the wheel"
install Cython setuptools
# Cython and gcc are many times slower when emulated, so this machine's do their work.
python3 -m venv host
host/bin/pip install --quiet Cython setuptools
host/bin/python setup.py --version >/dev/null
headers=$(arm -c 'import sysconfig; print(sysconfig.get_path("include"))')
CC="env -u COMPILER_PATH $(command -v aarch64-linux-gnu-gcc) -I $headers -idirafter $headers/.." \
    arm -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir dist .
rm -r edgescene edgescene.egg-info build
wheel=(dist/*_aarch64.whl)

step "installing ${wheel[0]}"
install --force-reinstall --no-deps "${wheel[0]}"
install "${wheel[0]}[export]" "numpy==${system_numpy[$release]}" pytest

step "running the commands"
arm -c 'from pathlib import Path; from tests.support import write_dataset
write_dataset(Path("data"), ["palace", "flower"], 2)'
arm -m edgescene run --sample --duration 1 --format jsonl | grep outdoor
arm -m edgescene export --data data --output mine.edgescene
arm -m edgescene classify data/flower --model mine.edgescene --format jsonl >found.jsonl
[[ $(grep -cE '^\{[^{]*"label": ?"flower"' found.jsonl) == 2 ]]

check() { arm --cpu "$1" -m pytest -q --tb=short -p no:cacheprovider "${@:2}"; }
step "testing on a Cortex-A72"
check cortex-a72 tests/normalize/test_{resample,affine,outline}.py tests/core/test_mount.py \
    tests/model/test_model.py tests/features/test_encoders.py \
    tests/features/test_descriptors.py::test_the_numbers_are_those_that_saved_models_were_taught_with \
    -k 'not options_reach'
# Our kernels are the same on both. ONNX Runtime has others for this one.
step "testing on a Cortex-A76"
check cortex-a76 tests/model/test_model.py
step passed
