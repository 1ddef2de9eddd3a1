"""`--xmp`, read back by exiftool, and `--sort`."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edgescene.outputs.sidecar import write_sidecar
from edgescene.outputs.sorting import folder_name, place
from tests.support import FLOWER, edgescene, only_message, records, run
from tests.two_places import two_places

LISTS = "XMP-dc:Subject", "XMP-digiKam:TagsList", "XMP-lr:HierarchicalSubject"
# As editors write them: values in attributes, prefixes of their own, and nested descriptions.
EDITED = """\ufeff<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <!-- by hand -->
 <r:Description r:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
  xmp:Label="two&#10;lines &amp; &quot;more&quot;"/>
 <r:Description r:about="" xmlns:d="http://purl.org/dc/elements/1.1/"
  xmlns:darktable="http://darktable.sf.net/">
  <d:subject><r:Bag><r:li>Zoë</r:li><r:li>kitchen</r:li></r:Bag></d:subject>
  <darktable:history><r:Seq><r:li><r:Description darktable:operation="exposure"/></r:li></r:Seq>
  </darktable:history>
 </r:Description>
</r:RDF></x:xmpmeta>
<?xpacket end="w"?>"""


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("needs exiftool")
    return run("exiftool", *arguments)


def tags(path):
    found = json.loads(exiftool("-json", "-G1", "-struct", "-XMP:all", "-Warning", path))[0]
    return {name: value for name, value in found.items() if name != "SourceFile"}


def keywords(photo):
    found = tags(f"{photo}.xmp")
    return [found.get(name, []) for name in LISTS]


def test_a_sidecar_keeps_all_else_and_only_our_keyword_is_replaced(photo):
    (sidecar := Path(f"{photo}.xmp")).write_text(EDITED)
    before = tags(sidecar)
    for label in ("kitchen", "a <b> & 台所", "coast"):
        write_sidecar(photo, [label])
    after = tags(sidecar)
    assert [after.pop(name) for name in LISTS] == [
        ["Zoë", "kitchen", "coast"],
        ["Zoë", "kitchen", "edgescene/coast"],
        ["Zoë", "kitchen", "edgescene|coast"],
    ]
    del before[LISTS[0]], after["XMP-edgescene:AddedSubjects"]
    del before["ExifTool:Warning"]  # of the byte-order mark
    assert after == before and "\n" in before["XMP-xmp:Label"]
    assert "<!-- by hand -->" in sidecar.read_text()


@pytest.mark.system
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
def test_a_new_sidecar_hides_none_of_the_pictures_own_keywords(tmp_path, shots, suffix):
    Image.fromarray(shots[0]).save(photo := tmp_path / f"a{suffix}")
    own = ["-Subject=Ann", "-Subject=Rome", "-HierarchicalSubject=People|Ann"]
    exiftool("-overwrite_original", *own, photo)
    write_sidecar(photo, ["street"])
    assert keywords(photo) == [
        ["Ann", "Rome", "street"],
        ["People/Ann", "Rome", "edgescene/street"],
        ["People|Ann", "Rome", "edgescene|street"],
    ]


def test_nor_its_iptc_keywords_or_lightrooms_sidecar(photo):
    exiftool("-overwrite_original", "-IPTC:Keywords=Café", photo)
    photo.with_suffix(".xmp").write_text(EDITED)
    write_sidecar(photo, ["street"])
    found = tags(f"{photo}.xmp")
    assert found[LISTS[1]] == ["Zoë", "kitchen", "Café", "edgescene/street"]
    assert (found["XMP-xmp:Rating"], photo.with_suffix(".xmp").read_text()) == (4, EDITED)


def test_what_another_program_adds_meanwhile_stays(photo):
    write_sidecar(photo, ["coast"])
    exiftool("-overwrite_original", "-TagsList+=Trips/coast", f"{photo}.xmp")
    write_sidecar(photo, ["unknown"])
    assert keywords(photo) == [["coast"], ["Trips/coast"], []]


def test_only_the_last_labels_count(photo):
    random, sidecar = np.random.default_rng(0), Path(f"{photo}.xmp")
    write_sidecar(photo, ["unknown"])
    assert not sidecar.exists()
    write_sidecar(photo, ["hall"])
    expected = sorted(sidecar.read_text().splitlines())
    for _ in range(20):
        for labels in random.choice(["hall", "a/b", "x|y", "unknown", "海 <&>"], (3, 2)).tolist():
            write_sidecar(photo, labels)
        write_sidecar(photo, ["hall"])
        assert sorted(sidecar.read_text().splitlines()) == expected
    os.utime(sidecar, (1, 1))
    write_sidecar(photo, ["hall"])
    assert sidecar.stat().st_mtime == 1


def test_a_library_is_tagged_and_sorted_twice(photo, clip, tmp_path, tmp_path_factory):
    (tmp_path / "trip").mkdir()
    Image.fromarray(FLOWER).save(tmp_path / "trip/photo.jpg")
    Image.fromarray(FLOWER[:, ::-1]).save(tmp_path / "broken.jpg")
    (tmp_path / "broken.jpg.xmp").write_text("<x:xmpmeta>cut sho")
    (tmp_path / "sorted/flower").mkdir(parents=True)
    (tmp_path / "sorted/flower/photo.jpg").write_text("mine")
    shutil.copy(clip, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    options = "--xmp", "--sort", "sorted", "--format", "jsonl"
    for _ in range(2):
        result = edgescene(
            "classify", ".", *options, "--model", two_places(tmp_path_factory), cwd=tmp_path
        )
        assert (result.returncode, len(records(result))) == (1, 5)
        assert "broken.jpg.xmp: not XMP" in result.stderr
    assert {path: path.read_bytes() for path in before} == before
    new = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*") if path not in before}
    assert new == {
        *("photo.jpg.xmp", "trip/photo.jpg.xmp", "clip.mp4.xmp"),
        *("sorted/palace/photo.jpg", "sorted/palace/clip.mp4"),
        *("sorted/flower/photo_2.jpg", "sorted/flower/broken.jpg"),
    }
    assert (tmp_path / "sorted/palace/photo.jpg").samefile(photo)
    assert keywords(tmp_path / "clip.mp4")[1] == ["edgescene/palace", "edgescene/flower"]


def test_another_disk_gets_one_copy(photo, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    os.utime(photo, (1, 1))
    for _ in range(2):
        place(photo, tmp_path / "coast")
    (copy,) = (tmp_path / "coast").iterdir()
    assert (copy.read_bytes(), copy.stat().st_mtime) == (photo.read_bytes(), 1)


@pytest.mark.parametrize("label", ["..", ".", "/etc", "a/../../b", ".hidden", "海" * 200, "a\\b"])
def test_a_label_is_one_visible_folder(photo, tmp_path, label):
    place(photo, tmp_path / "sorted" / folder_name(label))
    assert len([*tmp_path.glob("sorted/[!.]*/photo.jpg")]) == 1


def test_standard_input_has_no_sidecar(photo):
    result = edgescene("classify", "-", "--xmp", input=photo.read_bytes())
    assert "standard input" in only_message(result, 2)
