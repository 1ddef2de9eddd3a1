import shutil
from pathlib import Path

from edgescene.sources.discovery import PassedOver, find_media, is_camera_folder


def test_every_entry_is_found_or_counted(tmp_path, photo, clip):
    wanted = ["DCIM/100GOPRO/GX01.MP4", "a-poster.jpg", "film.mkv", "misc/a.jpg", "tape.MOD"]
    system = ["#recycle/a.jpg", "@Recycle/a.jpg", "MISC/THM/a.jpg", "M4ROOT/THMBNL/a.jpg"]
    others = ["GX01.THM", "film-poster.jpg", "film.mkv.jpg", "a.NEF", "b.nef", "c.jxl"]
    card = tmp_path / "card"
    for name in wanted + system + others:
        (card / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, card / name)
    shutil.copy(clip, card / "video.rec")
    shutil.copy(clip, card / "GL01.LRV")
    (card / "notes.txt").write_text("text")
    (card / "index.db").write_bytes(bytes(range(256)) * 20)

    passed_over = PassedOver()
    assert find_media(card, passed_over) == [card / name for name in [*wanted, "video.rec"]]
    assert passed_over == {
        "hidden or system": 4,
        ".thm (side file)": 1,
        ".lrv (side file)": 1,
        ".jpg (side file)": 2,
        ".nef (camera raw is not supported)": 2,
        ".jxl (JPEG XL is not supported)": 1,
        ".txt": 1,
        ".db": 1,
    }


def test_a_folder_of_raw_files_says_why_it_is_empty(tmp_path):
    (tmp_path / "a.CR3").write_text("raw")
    assert "1 .cr3 (camera raw is not supported)" in str(*find_media(tmp_path))


def test_folders_that_cameras_name():
    names = ["DCIM", "100CANON", "101_PANA", "private", "20240101", "kitchen"]
    assert [name for name in names if is_camera_folder(Path(name))] == names[:3]
