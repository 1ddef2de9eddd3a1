"""The figures of X. Wei's thesis (2016). Accuracies are in percent."""

KERNELS = ("linear", "rbf", "hik")
DATASETS = ("scene15", "scene8", "indoor67", "sun397")

# Tables 3.2 to 3.4 by KERNELS, Tables 3.5 and 3.6, and the S scores of Table 3.7 by DATASETS.
CHAPTER_3 = {
    "gist": ((71.5, 72.8, 72.1), (85.3, 30.9), (1.0283, 1.0604, 1.0047, 1.0008)),
    "hmax": ((61.1, 62.4, 63.9), (79.8, 11.6), (1.0003, 1.0006, 1.0004, 1.0001)),
    "lbp": ((71.1, 70.9, 71.9), (76.6, 22.9), (1.0136, 1.0434, 1.0021, 1.0004)),
    "lbp-uniform": ((56.2, 67.8, 70.6), (75.2, 22.0), (1.0070, 1.0187, 1.0015, 1.0003)),
    "lbp-hf": ((64.9, 67.3, 66.4), (71.9, 15.4), (1.0091, 1.0146, 1.0012, 1.0002)),
    "plbp": ((53.8, 69.4, 73.0), (81.4, 27.2), (1.0255, 1.0630, 1.0034, 1.0002)),
    "centrist": ((72.7, 72.6, 70.9), (83.5, 12.2), (1.0039, 1.0045, 1.0000, 1.0000)),
    "hog-spm": ((70.6, 78.9, 80.0), (88.1, 31.0), (1.6010, 1.6340, 1.0959, 1.0042)),
    "sift-spm": ((60.9, 72.9, 77.9), (87.4, 31.4), (1.3573, 1.4521, 1.0516, 1.0052)),
    "sift-scspm": ((84.5, 83.8, 83.6), (89.8, 45.6), (1.3005, 1.8827, 1.0364, 1.0064)),
    "sift-llc": ((83.0, 82.2, 82.6), (88.1, 43.9), (1.5626, 2.4339, 1.1441, 1.0061)),
    "sift-fv": ((80.2, 79.4, 80.0), (88.1, 41.5), (2.3111, 2.5470, 1.1484, 1.0132)),
    "surf-scspm": ((73.3, 72.4, 72.3), (85.9, 34.5), (1.7330, 1.8323, 1.0525, 1.0060)),
    "object-bank": ((79.9, 73.2, 76.9), (87.5, 45.3), (1.0001, 1.0003, 1.0001, 1.0000)),
}
# Those of Figure 3.2.
UNDER_NOISE = (
    "hog-spm",
    "sift-spm",
    "sift-scspm",
    "sift-llc",
    "sift-fv",
    "surf-scspm",
    "object-bank",
)

# Table 6.1. The built-in network stands in for the Places-CNN.
CHAPTER_6 = {
    "lbp": 71.9,
    "gist": 72.8,
    "sift-spm": 77.9,
    "sift-scspm": 84.5,
    "moment-scspm": 61.6,
    "scattering-scspm": 84.8,
    "builtin": 91.8,
    "builtin+gist": 92.4,
}


def _each(*pairs: tuple[float, float]) -> dict[str, tuple[float, float]]:
    return dict(zip(CHAPTER_6, pairs, strict=True))


def _four(*pairs: tuple[float, float]) -> dict[str, tuple[float, float]]:
    return dict(zip(("gist", "sift-scspm", "builtin", "builtin+gist"), pairs, strict=True))


# By table, data set, distortion and normalizer: without it, and with it.
# fmt: off
DISTORTED = {
    ("6.2", "scene15", "affine", "affine"): _each(
        (18.1, 62.7), (47.8, 70.5), (39.7, 70.1), (55.4, 75.9),
        (30.0, 70.2), (55.9, 80.2), (48.9, 85.6), (49.0, 86.5)),
    ("6.3", "scene15", "crop", "affine"): _each(
        (18.2, 48.2), (34.1, 62.2), (51.1, 61.3), (51.1, 72.3),
        (41.4, 68.6), (51.6, 74.0), (56.2, 84.8), (57.5, 84.9)),
    ("6.4", "scene15", "noise", "affine"): _each(
        (14.2, 35.9), (26.6, 55.4), (38.1, 64.2), (38.1, 63.1),
        (33.3, 61.4), (32.1, 55.5), (40.4, 71.4), (39.7, 71.6)),
    ("6.5", "scene8", "affine", "affine"): _each(
        (22.4, 76.7), (62.4, 82.7), (51.6, 85.1), (71.6, 86.1),
        (43.0, 84.2), (72.8, 88.1), (60.1, 91.2), (61.4, 91.6)),
    ("6.8", "scene15", None, "projective"): _four(
        (74.8, 75.4), (83.8, 82.3), (91.8, 90.8), (92.4, 91.9)),
    ("6.8", "scene15", "projective", "projective"): _four(
        (47.8, 70.5), (55.4, 75.9), (48.8, 82.4), (49.0, 83.0)),
}
# fmt: on
