"""Label tables and recipes, as people type them and as programs save them."""

from pathlib import Path

import pytest

from edgescene.cli.settings_file import read_settings
from edgescene.device.recording import check_label
from edgescene.errors import EdgesceneError, InputError, SettingsError
from edgescene.export.data.label_table import read_label_table
from edgescene.export.data.source import Source
from edgescene.export.recipe import Recipe
from tests.support import FLOWER, PALACE, ROOT, small, teach, write_video

CLEAN = "path,label,start,end\nclips/tour.mp4,küche,1.5,90\nclips/tour.mp4,hall,95,\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/tour.mp4").touch()
    return tmp_path / "labels.csv"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("1.5", "1,5").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("My rooms,,,\n,,,\n" + CLEAN + ",,,\n\n").encode(),
        CLEAN.replace(",", " , ").replace("/", "\\").encode(),
        CLEAN.partition("\n")[2].encode(),
        CLEAN.replace("1.5", "0:01.5").replace("90", "00:01:30").replace("95,", "1:35").encode(),
        ',"Label",Notes,End (s),File name,Start time\n,küche,"a, b",90,clips/tour.mp4,"1,5"\n'
        ",hall,,,clips/tour.mp4,95 s".encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(table, content):
    table.write_bytes(content)
    clip = table.parent / "clips/tour.mp4"
    assert read_label_table(table) == [Source(clip, "küche", 1.5, 90), Source(clip, "hall", 95)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "line 2: not UTF-8"),
        (CLEAN.replace("90", "1:30:00 AM").encode(), "line 2: '1:30:00 AM' is not a time"),
        (CLEAN.replace("90", "1").encode(), "line 2: it ends at 1 s"),
        (CLEAN.replace("hall", "").encode(), "line 3: the label is missing"),
        (CLEAN.replace("hall", "Küche").encode(), "line 3: the label 'Küche' was 'küche'"),
        (CLEAN.replace("1.5", "1,5").encode(), "line 2: it has more cells"),
        (CLEAN.replace("start", "class").encode(), "two columns may be the label"),
        (b"what,where\na,b", "no columns called path and label"),
    ],
)
def test_a_doubtful_table_names_its_cause(table, content, cause):
    table.write_bytes(content)
    with pytest.raises(EdgesceneError, match=cause):
        read_label_table(table)


def test_a_table_teaches_from_parts_of_one_video(table, tmp_path):
    write_video(tmp_path / "clips/tour.mp4", [(small(PALACE), 3, 5), (small(FLOWER), 3, 5)])
    rows = ["palace,,3", "flower,3,", "late,01:30:00,", "long,00:00:01,04:00:00"]
    table.write_text("path,label,start,end\n" + "".join(f"clips/tour.mp4,{row}\n" for row in rows))
    report = teach(table, tmp_path / "model")
    assert (report.pictures, report.manifest.accuracy.top1) == ({"flower": 3, "palace": 3}, 1)
    assert ["lasts 6.0 s" in str(each) for each in report.skipped] == [True, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('kernal = "rbf"', "no key 'kernal'; did you mean 'kernel'"),
        ('Kernel = "rbf"', "did you mean 'kernel'"),
        ('kernel = "RBF"', "did you mean 'rbf'"),
        ("[mount]\nrotation = 90", r"under \[mount\].*did you mean 'rotate'"),
        ('seed = "1"', "seed must be a whole number"),
        ("int8 = 1", "int8 must be true or false"),
        ("c = -1", "c must be more than 0"),
        ("data = rooms", "line 1.*straight quotes"),
        ('data = "C:\\new"', "backslash"),
        ('[settings]\nhall = "inside"', "settings.hall cannot be 'inside'"),
        ('mount = "upside down"', "must be a table"),
    ],
)
def test_a_slip_in_a_recipe_is_explained(tmp_path, text, cause):
    (tmp_path / "recipe.toml").write_text(text + "\n")
    with pytest.raises(SettingsError, match=cause):
        Recipe.read(tmp_path / "recipe.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipes_paths_count_from_its_folder(tmp_path, encoding):
    text = 'data = "räume"\r\nfeatures = "builtin + my.onnx"\r\n'
    text += "[mount]\r\nregion = [[0,0],[1,0],[1,1],[0,1]]"
    (tmp_path / "recipe.toml").write_bytes(text.encode(encoding))
    recipe = Recipe.read(tmp_path / "recipe.toml")
    assert (recipe.data, recipe.networks) == (
        tmp_path / "räume",
        ["builtin", str(tmp_path / "my.onnx")],
    )
    assert recipe.mount.region == (0, 0, 1, 0, 1, 1, 0, 1)


def test_the_worked_recipes_are_valid():
    recipes = [Recipe.read(path) for path in (ROOT / "export/recipes").glob("*.toml")]
    assert len(recipes) >= 3
    assert all(recipe.output.suffix == ".edgescene" for recipe in recipes)


def test_a_missing_recipe():
    with pytest.raises(InputError, match="No such file"):
        Recipe.read(Path("nowhere.toml"))


@pytest.mark.parametrize("name", ["Garage\u00a0door", "کتاب\u200cخانه", "👨\u200d🔧"])  # noqa: RUF001
def test_a_name_may_have_joiners_and_any_space(name, tmp_path):
    (tmp_path / "run.toml").write_text(f'[[watch]]\nname = "{name}"', encoding="utf-8")
    assert read_settings(tmp_path / "run.toml").name == name
    check_label(name)


@pytest.mark.parametrize(
    ("content", "cause"), [('teach = ""', "teach is empty"), ("fps =\u00a05", "no-break spaces")]
)
def test_a_slip_in_a_settings_file_is_named(content, cause, tmp_path):
    (tmp_path / "run.toml").write_text(content, encoding="utf-8")
    with pytest.raises(SettingsError, match=cause):
        read_settings(tmp_path / "run.toml")
