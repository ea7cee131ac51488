"""What the name of a split says of its use."""

import re

from ..column_names import name_words

_TEST = re.compile(r"(test(ing)?|eval(uation)?)(set|\d*)")
_VALIDATION = re.compile(r"(dev(el(opment)?)?|val(id(ation)?)?|holdout|heldout)(set|\d*)")


def is_test(split: str | None) -> bool:
    return any(map(_TEST.fullmatch, name_words(split or "")))


def is_held_out(split: str | None) -> bool:
    """Any other split is for training, and so is a source with none.

    >>> [is_held_out(name) for name in ("test.clean", "dev93", "validated", "train_dev", None)]
    [True, True, False, True, False]
    """
    return is_test(split) or any(map(_VALIDATION.fullmatch, name_words(split or "")))
