"""Folders and tables give the labels that their owner meant, or are refused with the cause."""

import json
import logging
import math

import pytest

from edgescene.errors import InputError
from edgescene.export.data.dataset import announce, read_dataset
from edgescene.export.data.label_table import read_label_table
from edgescene.export.training_set import Skipped
from tests.support import PALACE, small, write_video


def lay_out(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"pixels")
    return folder


def labelled(data):
    """Each file's name without its suffix, with its label and whether it is held out."""
    return {e.path.stem: (e.label, e.held_out) for e in read_dataset(data, Skipped())}


def table_of(folder, text, name="labels.csv"):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture
def tour(tmp_path):
    return write_video(tmp_path / "tour.mp4", [(small(PALACE), 12, 1)])


SPLIT = {"1": ("a", False), "2": ("b", False), "3": ("a", True), "4": ("b", True)}


@pytest.mark.parametrize(
    "names",
    [
        "train/a/1.jpg train/b/2.jpg valid/a/3.jpg test/b/4.jpg README.roboflow.txt",
        "Training/a/1.jpg Training/b/2.jpg Val/a/3.jpg Val/b/4.jpg",
        "training_set/a/1.jpg training_set/b/2.jpg test_set/a/3.jpg test_set/b/4.jpg",
        "train/train/a/1.jpg train/train/b/2.jpg test/test/a/3.jpg test/test/b/4.jpg pred/5.jpg",
        "train/a/1.jpg train/b/2.jpg val/a/3.jpg val/b/4.jpg test/5.jpg train/Unlabeled/6.jpg",
        "a/train/1.jpg b/train/2.jpg a/test/3.jpg b/test/4.jpg",
    ],
)
def test_a_split_data_set_holds_out_its_valid_and_test_parts(tmp_path, names):
    assert labelled(lay_out(tmp_path, names.split())) == SPLIT


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("train/1.jpg bus/2.jpg", {"train", "bus"}),
        ("train/monday/1.jpg bus/monday/2.jpg", {"train", "bus"}),
        ("train_station/1.jpg bus_station/2.jpg", {"train_station", "bus_station"}),
        ("valid/1.jpg invalid/2.jpg", {"valid", "invalid"}),
        ("train/a/1.jpg train/b/2.jpg", {"a", "b"}),
        ("1/1.jpg -1/2.jpg 20240101/3.jpg", {"1", "-1", "20240101"}),
    ],
)
def test_a_name_alone_makes_no_split(tmp_path, names, labels):
    assert set(labelled(lay_out(tmp_path, names.split())).values()) == {(e, False) for e in labels}


@pytest.mark.parametrize(
    "names", ["train/a/1.jpg train/b/2.jpg spare/a/3.jpg", "a/1.jpg test/a/3.jpg test/b/4.jpg"]
)
def test_a_folder_that_may_be_a_label_or_a_part_is_refused(tmp_path, names):
    with pytest.raises(InputError, match=r"may be a label like .*, or a part"):
        labelled(lay_out(tmp_path, names.split()))


def test_folders_of_a_nas_a_system_or_a_camera_are_no_labels(tmp_path, caplog):
    added = ["#recycle", "@eaDir", "lost+found", "$RECYCLE.BIN", "a/@eaDir/1.jpg", "b/#recycle"]
    added += ["trashbox", "Recycle Bin", "a/film.trickplay"]
    cameras = ["DCIM/100CANON", "101_PANA", "100___04", "202401_a", "DJI_001", "recording-1"]
    names = ["a/1.jpg", "b/DCIM/100CANON/2.jpg", "b/DCIM/100CANON/3.THM"]
    lay_out(tmp_path, names + [f"{each}/9.jpg" for each in added + cameras])
    assert labelled(tmp_path) == {"1": ("a", False), "2": ("b", False)}
    assert caplog.text.count("left out, as it is not a label") == len(cameras)


def test_a_video_that_a_camera_named_is_no_label(tmp_path, caplog):
    clips = ["IMG_0001.MOV", "GX010001.MP4", "VID_20240101_120000.mp4", "20240101_120000.mp4"]
    assert labelled(lay_out(tmp_path, ["a/1.jpg", *clips])) == {"1": ("a", False)}
    assert "(and 3 more): left out, as it has no label" in caplog.text


@pytest.mark.parametrize("pair", ["places_train places_test", "train_dir val_dir", "TrainA ValidA"])
def test_parts_under_other_names_do_not_become_labels(tmp_path, pair):
    with pytest.raises(InputError, match="would be two labels"):
        labelled(lay_out(tmp_path, [f"{part}/a/1.jpg" for part in pair.split()]))


@pytest.mark.parametrize("other", ["Living Room", "living_room", "living-room", "livingroom"])
def test_labels_that_differ_in_case_or_spacing_are_refused(tmp_path, other):
    lay_out(tmp_path, ["train/living room/1.jpg", f"test/{other}/2.jpg"])
    with pytest.raises(InputError, match="spell it one way"):
        labelled(tmp_path)
    table = table_of(tmp_path, f"path,label\n1.jpg,living room\n2.jpg,{other}")
    with pytest.raises(InputError, match=r"line 3.*spell it one way"):
        labelled(table)


def test_stray_spaces_make_no_second_label(tmp_path):
    lay_out(tmp_path, ["living room/1.jpg", "living  room /2.jpg"])
    assert set(labelled(tmp_path).values()) == {("living room", False)}


@pytest.mark.parametrize(
    "text",
    [
        "start,finish\n2,6",
        "start_sec,end_sec\n2,6",
        "Start time (seconds),End [s]\n2,6",
        "start (m:ss),end (m:ss)\n0:02,0:06",
        "in,out\n2,6",
        'start,end\n"2,000","6,0"',
        "start,duration\n2,4",
        "start,end,duration\n2,6,4",
        "id,start,end,score\n7,2,6,0.9",
    ],
)
def test_time_headings_on_the_list_are_understood(tmp_path, text):
    headings, cells = text.split("\n")
    (row,) = read_label_table(table_of(tmp_path, f"path,label,{headings}\na.mp4,hall,{cells}"))
    assert (row.label, row.start, row.end) == ("hall", 2, 6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,label,start (min),end (min)\na.mp4,a,1,2", r"'start \(min\)' may hold times"),
        ("path,label,start (frame),end\na.mp4,a,1,2", r"'start \(frame\)' may hold times"),
        ("path,label,start_ms,end_ms\na.mp4,a,1,2", "'start_ms' may hold times"),
        ("path,label,start (hh:mm),end\na.mp4,a,0:01,99", "may hold times"),
        ("path,label,von,bis\na.mp4,a,1,2", "'von' may hold times"),
        ("path,label,start,until\na.mp4,a,1,2", "'until' may hold times"),
        ("path,label,when\na.mp4,a,0:01-0:02", "'when' may hold times"),
        ("path,label,,\na.mp4,a,1,2", "number 3 may hold times"),
        ("path,label,start,end,duration\na.mp4,a,1,2,9", "its duration is not"),
        ("path,label,label2\na.jpg,a,b", "'label2' may hold labels"),
        ("path,label,corrected\na.jpg,a,b\nb.jpg,b,", "'corrected' may hold labels"),
        ("path,room,door\na.jpg,hall,open", "'room' or 'door'"),
        ("path,room\na.jpg,1\nb.jpg,0", "'room' says only yes or no"),
        ("path,room,hall\na.jpg,0.9,0.1", "'room' or 'hall'"),
        ("path,state\na.jpg,open", "among 'path', 'state'"),
        ("path,a,b\na.jpg,1,0\nb.jpg,1,1", "line 3: it is both 'a' and 'b'"),
        ("path,a,b,c\na.jpg,1,0,0\nb.jpg,0,1,O\nc.jpg,0,0,1", "'c' may hold labels"),
        ("path,state,dark,blurry\na.jpg,open,1,0", "'state' may hold labels"),
        ("path,class,hall\na.jpg,1,0\nb.jpg,0,l", "'class' says only yes or no"),
        ('path,label,start,end\na.mp4,a,0,"1,200"', "write 1200 or 1.200"),
        ("a.jpg,0,1\nb.jpg,1,0", "a picture has no start"),
        ("a.jpg,a\npath,label\nb.jpg,b", "line 2: move these headings"),
        ("path,label,split\na.jpg,a,later", "write train, valid or test"),
        ('path,label\na.jpg,"{""choices"": [""a"", ""b""]}"', "one plain label"),
        ("path,label\na.jpg,#N/A", "line 2: its label is #N/A"),
        ('path,label,notes\na.jpg,a,"dark\nb.jpg,b,', "a quote here or above"),
        ("path,label\nhttps://example.invalid/a.jpg,a", "web address"),
        ("path,label\nelsewhere.jpg,a", "none of its files is there"),
        ("path,label\na.jpg,a\na.jpg,b", "is both 'a' and 'b'"),
        ("path,label,split\na.jpg,a,train\na.jpg,a,test", "both to teach from and to score on"),
    ],
)
def test_a_column_or_row_in_doubt_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        labelled(table_of(lay_out(tmp_path, ["a.jpg"]), text))


@pytest.mark.parametrize("text", ["\ntour.mp4,a\ntour.mp4,b", ",start\ntour.mp4,a,0\ntour.mp4,b,6"])
def test_no_moment_of_a_video_has_two_labels(tour, text):
    with pytest.raises(InputError, match="'a' from 0 s to the end, but also 'b'"):
        labelled(table_of(tour.parent, f"path,label{text}"))


def test_every_other_column_is_named(tmp_path, caplog):
    text = "id,path,label,weather,blurry,night\n1,a.jpg,0,rain,0,1"
    assert [each.label for each in read_label_table(table_of(tmp_path, text))] == ["0"]
    assert "not used: 'id', 'weather', 'blurry', 'night'" in caplog.text


@pytest.mark.parametrize("labels", ["coast street", "room garden", "in out", "video class"])
@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("x", "")])
def test_a_column_for_each_label(tmp_path, labels, yes, no):
    text = f"filename, {labels.replace(' ', ', ')}\na.jpg, {yes}, {no}\nb.jpg, {no}, {yes}"
    assert [each.label for each in read_label_table(table_of(tmp_path, text))] == labels.split()


def test_roboflows_export_with_a_table_in_each_part(tmp_path, caplog):
    lay_out(tmp_path, ["train/1.jpg", "train/2.jpg", "train/5.jpg", "valid/3.jpg", "test/4.jpg"])
    rows = {
        "train": "1.jpg, 0, 1, 0\n2.jpg, 0, 0, 1\n5.jpg, 1, 0, 0",
        "valid": "3.jpg, 0, 1, 0",
        "test": "4.jpg, 0, 0, 1",
    }
    for part, text in rows.items():
        table_of(tmp_path / part, f"filename, Unlabeled, a, b\n{text}", "_classes.csv")
    assert labelled(tmp_path) == SPLIT
    assert "line 4: left out, as it has no label" in caplog.text


@pytest.mark.parametrize("heading", ["split", "data set"])
def test_a_split_column(tmp_path, heading):
    lay_out(tmp_path, ["1.jpg", "2.jpg", "3.jpg", "4.jpg"])
    text = f"path,label,{heading}\n1.jpg,a,train\n2.jpg,b,Train\n3.jpg,a,val\n4.jpg,b,test"
    assert labelled(table_of(tmp_path, text)) == SPLIT


@pytest.mark.parametrize("column", ["choice", "door_state"])
@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("/data/upload/1/0a1b2c3d-k%C3%BCche.jpg", "upload/1/0a1b2c3d-küche.jpg"),
        ("/data/upload/1/0a1b2c3d-a.jpg", "media/upload/1/0a1b2c3d-a.jpg"),
        ("http://localhost:8080/data/upload/1/0a1b2c3d-a.jpg", "images/a.jpg"),
        ("/data/upload/1/0a1b2c3d-my_hall_2.jpg", "images/my hall (2).jpg"),
        ("/data/local-files/?d=home/my%20photos/a.jpg", "my photos/a.jpg"),
    ],
)
def test_label_studios_exports(tmp_path, column, address, file):
    lay_out(tmp_path, [file])
    result = {"from_name": column, "type": "choices", "value": {"choices": ["open"]}}
    exports = {
        "a.csv": f"annotation_id,annotator,{column},created_at,id,image,lead_time,updated_at\n"
        f"1,1,open,2020-01-01T00:00:00Z,1,{address},2.5,2020-01-01T00:00:00Z\n"
        ",,,,2,/data/upload/1/skipped.jpg,,",
        "min.json": json.dumps([{"image": address, "id": 1, column: "open", "annotator": 1}]),
        "full.json": json.dumps(
            [
                {"data": {"image": address}, "annotations": [{"result": [result]}]},
                {
                    "data": {"image": "b.jpg"},
                    "annotations": [{"result": [], "was_cancelled": True}],
                },
            ]
        ),
    }
    for name, text in exports.items():
        (row,) = read_label_table(table_of(tmp_path, text, name))
        assert row[:4] == (tmp_path / file, "open", 0, math.inf)


def test_the_labels_are_listed_with_their_pictures(tour, caplog):
    caplog.set_level(logging.INFO, "edgescene")
    lay_out(tour.parent, ["a/1.jpg", "a/2.jpg", "b/1.jpg"])
    announce(read_dataset(tour.parent, Skipped()))
    assert caplog.messages == ["found 3 labels: a (2 pictures), b (1 picture), tour (1 video)"]
