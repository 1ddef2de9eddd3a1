"""The names that people give to labels, and to the parts of a split data set."""

import re
import unicodedata

# The underscore or hyphen of `living_room`, but not the sign of `level -1`.
_SPACING = re.compile(r"\s+|(?<=[^\W\d_])[-_]+(?=[^\W_])")
_IS_HELD_OUT = {
    **dict.fromkeys(["train", "training"], False),
    **dict.fromkeys(["valid", "val", "validation", "dev", "eval", "test", "testing"], True),
}
_SPLIT_NAME = re.compile(
    rf"(?:seg_)?({'|'.join(_IS_HELD_OUT)})[-_ ]?(?:set|data|images|\d+)?", re.IGNORECASE
)
_PART_WORD = re.compile(r"train(ing)?|valid(ation)?|val|test(ing)?")


def tidy_label(text: str) -> str:
    """Make spaces single and compose accents, which macOS stores as separate marks."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> str:
    """Return a key that is equal for labels that differ only in case or spacing."""
    return _SPACING.sub("", tidy_label(label)).casefold()


def means_no_label(label: str) -> bool:
    """Whether it is Roboflow's word for a picture that has not been labelled."""
    return label_key(label) in ("unlabeled", "unlabelled")


def is_held_out(name: str) -> bool | None:
    """Return False for a name like `train`, True for `valid` or `test`, and otherwise None."""
    found = _SPLIT_NAME.fullmatch(name.strip())
    return _IS_HELD_OUT.get(found[1].lower()) if found else None


class Spellings:
    """Holds each label to the spelling in which it first came."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def check(self, label: str) -> None:
        """Raise `ValueError` if it differs from an earlier label only in case or spacing.

        So too if it differs as `hall_test` does from `hall_train`.
        """
        if (first := self._first.setdefault(label_key(label), label)) != label:
            raise ValueError(f"the label {label!r} was {first!r} before; spell it one way")
        key = _PART_WORD.sub("\0", label_key(label))
        if key != "\0" and (first := self._first.setdefault(key, label)) != label:
            raise ValueError(
                f"{first!r} and {label!r} would be two labels; if they are parts of a split, make"
                " them train/LABEL and test/LABEL, or else rename one"
            )
