"""Encoded bytes, many pictures, and embeddings."""

import itertools

import numpy as np
import pytest

from edgescene import InputError
from tests.support import BLACK, FLOWER, PALACE


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes_give_what_their_file_gives(model, photo, kind):
    found = model.classify(kind(photo.read_bytes()))
    np.testing.assert_array_equal(found.probabilities, model.classify(photo).probabilities)


def test_bad_bytes_are_named(model, photo):
    for content, problem in [(b"", "not a picture"), (photo.read_bytes()[:9000], "damaged")]:
        with pytest.raises(InputError, match=f"the {len(content)} bytes given: {problem}"):
            model.classify(content)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_pictures_come_in_order_from_an_endless_reused_buffer(model, threads):
    def camera():
        buffer = np.empty_like(PALACE)
        for picture in itertools.cycle([PALACE, FLOWER, BLACK]):
            buffer[:] = picture
            yield buffer

    found = list(itertools.islice(model.classify_many(camera(), threads=threads), 9))
    assert found == 3 * [model.classify(each) for each in (PALACE, FLOWER, BLACK)]


def test_a_stack_is_many_pictures_and_one_picture_is_refused(model, photo):
    assert len(list(model.classify_many(np.stack([PALACE, FLOWER])))) == 2
    for one in (PALACE, PALACE[..., 0], str(photo), photo.read_bytes()):
        with pytest.raises(TypeError, match="a list of pictures"):
            model.classify_many(one)


def test_embeddings_are_unit_vectors_that_are_close_for_one_place(model):
    palace, part, flower = map(model.embed, (PALACE, PALACE[40:, 60:], FLOWER))
    assert (palace.ndim, palace.dtype, palace @ palace) == (1, np.float32, pytest.approx(1))
    assert palace @ part > palace @ flower + 0.1
