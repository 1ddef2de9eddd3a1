"""A write that fails half way leaves what was there before, and nothing else."""

import resource

import pytest

from tests.support import edgescene, write_dataset

pytestmark = pytest.mark.system


@pytest.mark.parametrize(
    "command",
    [
        "export --data data --copies 0 --overwrite --output old.edgescene",
        "classify data --overwrite --output old.html",
        "classify CLIP --overwrite --annotate old.mp4",
        "normalize --overwrite data/a/0.jpg old.png",
    ],
)
def test_the_old_file_stays(tmp_path, clip, command):
    write_dataset(tmp_path / "data", "ab", 2)
    (old := tmp_path / command.split()[-1]).write_text("old")

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    arguments = command.replace("CLIP", str(clip)).split()
    result = edgescene(*arguments, cwd=tmp_path, preexec_fn=no_room)
    assert result.returncode == 1
    assert f"cannot write {old.name}" in result.stderr.splitlines()[-1]
    assert old.read_text() == "old"
    assert not list(tmp_path.glob("*.part"))
