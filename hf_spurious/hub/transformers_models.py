"""Loading through transformers, which is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from ..errors import InputError
from ..extras import need
from ..phrasing import quote
from .models import loading

UNUSED_WEIGHTS = ("masked_spec_embed", "pooler.")  # for training, and for heads that we lack


@contextmanager
def transformers_loading(model: str, kind: str, purpose: str) -> Iterator[ModuleType]:
    """Gives the library. Its bars and its advice on unused weights would bury our own words."""
    transformers = need("transformers", "transformers", purpose)
    with loading(model, kind), quiet_transformers():
        yield transformers


def whole_network(
    transformers: ModuleType, model: str, config: Any, kind: str, trust_remote_code: bool = False
) -> Any:
    """With no head. Weights that the files lack would be left random, so that is an error."""
    network, loaded = transformers.AutoModel.from_pretrained(
        model,
        config=config,
        dtype="float32",
        output_loading_info=True,
        trust_remote_code=trust_remote_code,
    )
    if not all(name.startswith(UNUSED_WEIGHTS) for name in loaded["missing_keys"]):
        raise InputError(f"{quote(model)} lacks some of its weights. Give {kind}.")
    return network


@contextmanager
def quiet_transformers() -> Iterator[None]:
    from transformers.utils import logging

    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()
