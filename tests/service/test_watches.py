"""Several watches in one service, and model files that are replaced while it runs."""

import dataclasses
import json
import time
from functools import partial

import numpy as np
import pytest

from edgescene import Frame, Mount, SettingsError
from edgescene.cli.service import serve
from edgescene.cli.settings_file import read_settings, read_watches
from edgescene.model.archive import read_archive, write_archive
from edgescene.model.model import opened_model
from edgescene.service.model_file import ModelFile, Networks
from edgescene.service.watch import Watch
from edgescene.sources.live.pace import Rate
from tests.cameras import get
from tests.support import FLOWER, PALACE, edgescene, eventually, free_port, running, write_video

OPENER = partial(opened_model, threads=1, normalize=None, mount=Mount())
LEFT, RIGHT = ([x, 0, x + 0.5, 0, x + 0.5, 1, x, 1] for x in (0, 0.5))


def settings(folder, text):
    (folder / "settings.toml").write_text(text)
    return folder / "settings.toml"


def in_capitals(source, target):
    archive = read_archive(source)
    labels = tuple(map(str.upper, archive.manifest.labels))
    manifest = dataclasses.replace(archive.manifest, labels=labels)
    write_archive(target, dataclasses.replace(archive, manifest=manifest))


def test_watches_share_a_source_and_outlast_one_that_is_offline(tmp_path, taught, still_camera):
    yard, shed, port = still_camera(np.hstack([PALACE, FLOWER])), still_camera(None), free_port()
    file = settings(
        tmp_path,
        f"""source = "{yard.url}"\nmodel = "{taught}"\npreview-address = "{port}"
        on-change = 'echo "$EDGESCENE_NAME is $EDGESCENE_LABEL"'\nsnapshots = "shots"
        [[watch]]\nname = "Left"\nregion = {LEFT}
        [[watch]]\nname = "Right / 2"\nregion = {RIGHT}
        [[watch]]\nname = "Shed"\nsource = "{shed.url}"
        [[watch]]\nname = "Film"\nsource = "absent.mp4"\n""",
    )
    with running("--settings", file) as run:
        seen = {event["name"]: event["label"] for event in (run.next(), run.next())}
        assert seen == {"Left": "palace", "Right / 2": "flower"}
        started, requests = time.monotonic(), yard.requests
        assert eventually(
            lambda: "503" in json.loads(get(port, "/state?watch=Shed")[1]).get("cause", "")
        )
        assert [get(port, f"/health{each}")[0] for each in ("", "?watch=Left")] == [503, 200]
        metrics = get(port, "/metrics")[1]
        assert 'edgescene_online{name="Shed"} 0' in metrics
        assert 'edgescene_scene_confidence{label="flower",name="Right / 2"}' in metrics
        shed.show(FLOWER)
        assert run.next().items() >= {"name": "Shed", "label": "flower"}.items()
        eventually(lambda: yard.requests - requests >= 8)
        assert yard.requests - requests <= 5 * (time.monotonic() - started) + 2
        assert json.loads(get(port, "/state")[1])["outline"] == np.reshape(LEFT, (4, 2)).tolist()
    assert "Right / 2 is flower\n" in run.errors
    assert "Film: absent.mp4: No such file" in run.errors
    assert sorted(each.parent.name for each in tmp_path.glob("shots/*/*.jpg")) == [
        "Left",
        "Right_2",
        "Shed",
    ]


def test_the_table_names_each_watch_and_a_failed_one_sets_the_exit_status(tmp_path, shots):
    write_video(tmp_path / "a.mp4", [(shots[0], 0.2, 10)])
    listed = '[[watch]]\nname = "Gate"\nsource = "a.mp4"\n[[watch]]\nname = "B"\nsource = "b.mp4"'
    result = edgescene("run", "--settings", settings(tmp_path, listed))
    heading, row = map(str.split, result.stdout.splitlines())
    assert (result.returncode, heading[1], row[2]) == (1, "name", "Gate")


def test_a_file_without_watches_means_what_it_did(tmp_path):
    text = 'camera = true\nname = "Porch"\nsnapshots = "shots"\n[mount]\nrotate = 180'
    (only,) = read_watches(settings(tmp_path, text))
    assert (only.name, only.watch_name, only.snapshots) == ("Porch", None, tmp_path / "shots")


def test_a_watch_starts_from_the_keys_above_it(tmp_path):
    file = settings(
        tmp_path,
        f"""camera = true\nfps = 2\nteach = "taught"\n[mount]\nrotate = 180
        [[watch]]\nname = "a"\nregion = {LEFT}
        [[watch]]\nname = "b"\nsource = "1"\nfps = 1\nteach = "own"\nmount.rotate = 0""",
    )
    a, b = ((it.camera, it.fps, it.teach, it.mount) for it in read_watches(file))
    assert a == (True, 2, tmp_path / "taught/a", Mount(180, region=LEFT))
    assert b == (False, 1, tmp_path / "own", Mount())
    assert read_settings(file, name="b").source == "1"
    with pytest.raises(SettingsError, match="give --watch and one of a, b"):
        read_settings(file)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[watch]\nname = "a"', r"write \[\[watch\]\]"),
        ("[[watch]]\nfps = 1", "watch 1: it needs a name"),
        ('[[watch]]\nname = "a"\nmodle = "m"', "watch a: there is no key 'modle'; did you mean"),
        ('[[watch]]\nname = "a"\nmin-confidence = 60', "watch a: min_confidence must be from 0"),
        ('[[watch]]\nname = "a"\nlabels = ["kitchn"]', "'kitchn' is not a built-in name"),
        ('[[watch]]\nname = "a"\nmqtt = "x"', "mqtt is for all watches"),
        ('[[watch]]\nname = "a b"\n[[watch]]\nname = "A/b"', "the same name"),
        ('[[watch]]\nname="a"\nteach="t"\n[[watch]]\nname="b"\nteach="./t"', "same teach folder"),
        ('[[watch]]\nname="a"\ncamera-tuning="x"\n[[watch]]\nname="b"', "same camera-tuning"),
    ],
)
def test_a_mistake_in_the_list_is_explained(tmp_path, text, cause):
    with pytest.raises(SettingsError, match=cause):
        serve(read_watches(settings(tmp_path, f"camera = true\n{text}")))


def test_a_slower_watch_keeps_its_own_rate_whatever_the_jitter(model, taught):
    random, picture = np.random.default_rng(0), PALACE[::8, ::8].copy()
    for fps in (0.5, 2, 4):
        watch, readings = Watch("a", ModelFile([taught], lambda path: model), fps, 2), []
        watch.listeners.append(readings.append)
        for moment in np.arange(0, 20, 0.2) + random.uniform(0, 0.03, 100):
            watch.feed(Frame.from_rgb(picture, moment), 5)
        assert len(readings) == pytest.approx(20 * fps, abs=1)


def test_models_on_one_network_share_it_and_keep_their_own_answers(tmp_path, taught):
    networks = Networks()
    in_capitals(taught, tmp_path / "other")
    first, second = (networks.load(path, OPENER, 1) for path in (taught, tmp_path / "other"))
    assert first.observer is second.observer
    assert [each.classify(FLOWER).label for each in (first, second)] == ["flower", "FLOWER"]
    plain = networks.load(taught, partial(OPENER, normalize="none"), 1)
    assert plain.observer is not first.observer


def test_a_replaced_model_takes_over_and_a_bad_one_does_not(tmp_path, taught, still_camera):
    (path := tmp_path / "m.edgescene").write_bytes(whole := taught.read_bytes())
    with running("--source", still_camera(PALACE).url, "--model", path, "--every-frame") as run:
        frames = [run.next()]
        path.write_bytes(whole[: len(whole) // 2])
        eventually(lambda: "the model that is running goes on" in run.errors)
        in_capitals(taught, path)
        replaced = time.monotonic()
        while frames[-1]["scene"] != "PALACE":
            frames.append(run.next())
        assert time.monotonic() - replaced < 5
    assert {frame["scene"] for frame in frames[:-1]} == {"palace"}
    assert (frames[-1]["previous"], run.errors.count("damaged")) == ("palace", 1)


def test_the_rate_falls_when_frames_stop_and_is_right_when_they_return(monkeypatch):
    clock, rate = [0.0], Rate(5)
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])

    def after(seconds, frames=0):
        for _ in range(frames):
            clock[0] += 0.2
            rate.tick()
        clock[0] += seconds
        return round(rate.value(), 1)

    assert (after(0.1, 30), after(1) < 3, after(6), after(0, 2)) == (5, True, 0, 5)


def test_each_watch_has_its_labels_and_confidence_and_keeps_them_with_a_new_model(
    tmp_path, taught, still_camera
):
    (path := tmp_path / "m.edgescene").write_bytes(taught.read_bytes())
    file = settings(
        tmp_path,
        f"""source = "{still_camera(PALACE).url}"\nmodel = "{path}"\nevery-frame = true
        [[watch]]\nname = "one"\nlabels = ["Palace"]
        [[watch]]\nname = "both"\nlabels = "Palace, Flower"\nmin-confidence = 1""",
    )

    def answers():
        frames = run.next(), run.next()
        return {it["name"]: (it["label"], [top["label"] for top in it["top"]]) for it in frames}

    expected = {"one": ("Palace", ["Palace"]), "both": ("unknown", ["Palace", "Flower"])}
    with running("--settings", file) as run:
        assert answers() == expected
        in_capitals(taught, path)
        eventually(lambda: answers() and run.errors.count("running this model now") == 2)
        assert [answers() for _ in range(3)][-1] == expected
