import av
import numpy as np
from PIL import Image

from tests.pictures import on_border
from tests.support import PALACE, edgescene, gap, only_message, shrunk, small, write_video


def test_a_folder_of_pictures_and_videos_is_straightened(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    bent = np.rot90(on_border(PALACE))
    Image.fromarray(bent).save(tmp_path / "in/deep/bent.png")
    Image.fromarray(PALACE).save(tmp_path / "in/plain.ppm")
    write_video(tmp_path / "in/clip.mp4", [(small(on_border(PALACE)), 1, 6)])
    (tmp_path / "in/broken.jpg").write_text("no picture")

    assert "broken.jpg" in only_message(edgescene("normalize", tmp_path / "in", tmp_path / "out"))
    straight = np.asarray(Image.open(tmp_path / "out/deep/bent.png"))
    assert gap(shrunk(straight), shrunk(PALACE)) < 8
    np.testing.assert_array_equal(Image.open(tmp_path / "out/plain.ppm.png"), PALACE)
    with av.open(tmp_path / "out/clip.mp4") as video:
        frames = list(video.decode())
    np.testing.assert_allclose([each.time for each in frames], np.arange(6) / 6, atol=1e-3)
    assert gap(shrunk(frames[-1].to_ndarray(format="rgb24"), 40), shrunk(PALACE, 40)) < 10


def test_a_contact_sheet_shows_the_input_and_each_view(photo):
    sheet = photo.with_name("sheet.jpg")
    assert edgescene("normalize", photo, sheet, "--method", "projective", "--sheet").returncode == 0
    with Image.open(sheet) as written:
        assert written.size == (5 * 208 + 16, 2 * 208 + 8)


def test_an_input_is_never_overwritten(photo):
    before = photo.read_bytes()
    for arguments in ([photo, photo], [photo, photo.parent], [photo.parent, photo.parent]):
        assert "overwritten" in only_message(edgescene("normalize", *arguments), 2)
    assert "must end in" in only_message(edgescene("normalize", photo, photo.with_name("out.txt")))
    assert photo.read_bytes() == before
