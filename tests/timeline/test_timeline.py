import itertools

import numpy as np
import pytest

from edgescene.timeline.sampling import Grid, Sample, interpolate, sample_adaptively
from edgescene.timeline.segmentation import Segmenter, change_cost
from edgescene.timeline.smoother import Smoother

A, B, C = np.float32([[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]])
UNSURE = np.float32([[0.51, 0.49, 0], [0.49, 0.51, 0]])


def script(rate, *parts):
    """Times and scores. A part is (seconds, scores to cycle through)."""
    rows = [
        row
        for seconds, *cycle in parts
        for row in itertools.islice(itertools.cycle(cycle), round(seconds * rate))
    ]
    return np.arange(len(rows) + 1) / rate, np.array(rows)


def live(edges, scores):
    smoother = Smoother()
    scenes = [smoother.feed(time, row)[0] for time, row in zip(edges, scores, strict=False)]
    return [scene for scene, _ in itertools.groupby(scenes)]


def segment(edges, scores, min_scene):
    segmenter = Segmenter(edges[1], min_scene)
    for time, row in zip(edges, scores, strict=False):
        segmenter.feed(Sample(time, row, 0j))
    return segmenter.spans(edges[-1])


def offline(edges, scores):
    return [span.scene for span in segment(edges, scores, 2)]


@pytest.mark.parametrize("rate", [1, 5, 30])
@pytest.mark.parametrize("scenes", [live, offline])
class TestBothSmoothers:
    def test_an_unsure_classifier_does_not_flicker(self, scenes, rate):
        assert len(scenes(*script(rate, (30, *UNSURE)))) == 1

    def test_a_lasting_change_is_one_change(self, scenes, rate):
        assert scenes(*script(rate, (10, A), (10, *UNSURE), (10, B))) == [0, 1]

    def test_a_short_interruption_is_ignored(self, scenes, rate):
        assert scenes(*script(rate, (5, A), (1, B), (5, A))) == [0]

    def test_a_scene_a_little_over_the_minimum_is_kept(self, scenes, rate):
        assert scenes(*script(rate, (5, A), (3, B), (5, A))) == [0, 1, 0]

    def test_a_place_only_passed_through_is_not_reported(self, scenes, rate):
        assert scenes(*script(rate, (5, A), (1, B), (6, C))) == [0, 2]


def test_rivals_that_take_turns_still_end_a_scene_that_is_over():
    assert live(*script(5, (5, A), *[(1, B), (1, C)] * 3))[-1] != 0


@pytest.mark.parametrize("seed", range(40))
def test_the_segmentation_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    count, min_scene = int(random.integers(1, 9)), random.uniform(0, 2)
    edges = np.arange(count + 1) * random.uniform(0.3, 1.5)
    scores = random.dirichlet([0.3] * 3, count).astype(np.float32)
    areas = scores * np.diff(edges)[:, None]

    def cost(cuts):
        cells = [Sample(0, row, 0j) for row in scores]
        return min_scene * sum(change_cost(cells[cut - 1], cells[cut]) for cut in cuts)

    def objective(cuts):
        spans = list(itertools.pairwise([0, *cuts, count]))
        if cuts and min(edges[end] - edges[start] for start, end in spans) < min_scene:
            return -np.inf
        return sum(areas[a:b].sum(axis=0).max() for a, b in spans) - cost(cuts)

    inner = range(1, count)
    best = max(objective(cuts) for n in range(count) for cuts in itertools.combinations(inner, n))
    spans = segment(edges, scores, min_scene)
    assert [span.start for span in spans] + [edges[-1]] == [0] + [span.end for span in spans]
    found = sum(span.score * (span.end - span.start) for span in spans)
    assert found - cost([round(span.start / edges[1]) for span in spans[1:]]) == pytest.approx(
        best, abs=1e-5
    )
    assert all(first.scene != second.scene for first, second in itertools.pairwise(spans))


def test_an_unsure_scene_of_just_the_minimum_is_kept_between_cuts():
    unsure = np.float32([0.25, 0.4, 0.35])
    spans = segment(*script(4, (5, A), (2, unsure), (5, A)), 2)
    assert [(span.start, span.scene) for span in spans] == [(0, 0), (5, 1), (7, 0)]


@pytest.mark.parametrize("seed", range(40))
def test_adaptive_sampling_finds_every_cut_with_few_frames(seed):
    random = np.random.default_rng(seed)
    cuts = np.cumsum(random.uniform(2, 9, 3))
    end, grid, classified = random.uniform(0.5, cuts[-1] + 2), Grid.for_scenes_of(2), []

    def truth(time):
        return Sample(time, (A, B)[np.searchsorted(cuts, time) % 2], 0j)

    def classify(picture):
        classified.append(picture)
        return picture

    first, count = grid.cells(0, end)
    middles = [first + cell * grid.step for cell in range(count)]
    samples = sample_adaptively(truth(0), truth(end), end, map(truth, middles), classify, grid)
    found = [each.scores for each in interpolate([*samples, truth(end)], middles)]
    np.testing.assert_array_equal(found, [truth(each).scores for each in middles])
    assert len(classified) <= end + 3 * np.sum(cuts < end)
    assert not classified or end > 2


def sampled_between(ends, inner):
    """The scores of two seconds between key frames, and how many frames were taken for them."""
    middles = np.arange(0.125, 2, 0.25)
    frames = (inner._replace(time=middle) for middle in middles)
    first, last = ends[0], ends[1]._replace(time=2)
    samples = sample_adaptively(first, last, 2, frames, lambda each: each, Grid.for_scenes_of(2))
    return [each.scores for each in interpolate([*samples, last], middles)], 8 - len([*frames])


@pytest.mark.parametrize("seed", range(10))
def test_frames_between_are_looked_at_only_if_the_model_is_unsure_of_a_moving_view(seed):
    random = np.random.default_rng(seed)
    view, lead = random.random(64), random.uniform(0.05, 0.25)
    still, moved = (view + random.normal(0, noise, 64) for noise in (0.01, 0.3))
    unsure = np.float32([1 + lead, 1 - lead, 0]) / 2

    def ends(first, last, embedding):
        return Sample(0, first, 0j, view), Sample(0, last, 0j, embedding)

    inner = Sample(0, B, 0j, moved)
    for scores in (unsure, unsure), (A, unsure), (unsure, A):
        assert np.array_equal(sampled_between(ends(*scores, moved), inner)[0], [B] * 8)
        assert sampled_between(ends(*scores, still), inner)[1] == 0
    assert sampled_between(ends(A, A, moved), inner)[1] == 0
    assert sampled_between(ends(*UNSURE, still), inner)[1] > 0
    costly = [each._replace(is_costly=True) for each in ends(unsure, unsure, moved)]
    assert sampled_between(costly, inner)[1] == 0


def test_the_end_of_a_video_is_looked_at_only_if_the_model_is_unsure():
    rest, grid = [Sample(time, B, 0j) for time in (0.375, 0.625, 0.875)], Grid.for_scenes_of(2)
    for scores, times in [(A, [0]), (UNSURE[0], [0, 0.375, 0.625, 0.875])]:
        samples = sample_adaptively(Sample(0, scores, 0j), None, 1, rest, lambda each: each, grid)
        assert [each.time for each in samples] == times


def test_a_wavering_classifier_makes_no_scene_within_one_shot():
    usual, unsure = np.float32([[0.8, 0.1, 0.1], [0.25, 0.4, 0.35]])
    for embeddings, count in [([A, A, A], 1), ([A, B, A], 3)]:
        segmenter = Segmenter(0.25, 2)
        for scores, embedding in zip([usual, unsure, usual], embeddings, strict=True):
            for _ in range(8):
                segmenter.feed(Sample(0, scores, 0j, embedding))
        assert len(segmenter.spans(6)) == count


def states(edges, scores):
    segmenter = Segmenter(edges[1], 2)
    for row in scores:
        segmenter.feed(Sample(0, row, 0j, A, fixed_view=True))
    return [span.scene for span in segmenter.spans(edges[-1])]


@pytest.mark.parametrize("scenes", [live, states])
@pytest.mark.parametrize("seed", range(30))
def test_a_state_of_the_minimum_is_never_lost_and_a_blip_never_reported(scenes, seed):
    random, rate = np.random.default_rng(seed), (4, 8, 20)[seed % 3]

    def part(state, seconds):
        sure = random.choice([0.58, 0.7, 1])
        return seconds, np.float32([sure, 1 - sure])[:: -1 if state else 1]

    parts, expected = [], [0, 1] * 4
    for state in expected:
        parts.append(part(state, random.choice([2, 2.25, 4])))
        if random.random() < 0.5:
            parts += [part(1 - state, random.choice([0.25, 1, 1.75])), part(state, 2)]
    assert scenes(*script(rate, *parts)) == expected


def test_live_one_frame_after_a_stall_is_no_scene():
    assert live([0, 0.2, 9, 9.2], [A, A, B, A]) == [0]


def test_live_a_narrow_lead_wins_in_the_end():
    assert live(*script(5, (5, A), (15, UNSURE[1]))) == [0]
    assert live(*script(5, (5, A), (25, UNSURE[1]))) == [0, 1]
