"""A model whose right answers are known, as it is taught from the two sample photographs."""

from tests.support import teach, write_dataset


def two_places(tmp_path_factory):
    """Return the file of a model with the labels `palace` and `flower`. It is taught once."""
    path = tmp_path_factory.getbasetemp() / "two-places.edgescene"
    if not path.exists():
        data = write_dataset(tmp_path_factory.mktemp("two-places"), ["palace", "flower"], 6)
        teach(data, path, unknown=False)
    return path
