"""Find out whether the non-speech of a speech data set predicts its label.

>>> import hf_spurious as hs
>>> hs.check("recordings/", label="diagnosis", group="speaker_id").verdict  # doctest: +SKIP
'flagged'
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Recordings are often clinical, so nothing phones home unless the user has asked for it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("PYANNOTE_METRICS_ENABLED", "0")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # transformers would ask a Space

if TYPE_CHECKING:
    from . import card as card
    from .augmenting.running import augment as augment
    from .augmenting.spec import SpecAugment as SpecAugment
    from .baselining.running import baseline as baseline
    from .categorizing.folder import categorize as categorize
    from .categorizing.transform import Categorize as Categorize
    from .describing.description import describe as describe
    from .enhancing.folder import enhance as enhance
    from .enhancing.transform import Enhance as Enhance
    from .errors import InputError as InputError
    from .hallucinating import hallucination as hallucination
    from .metrics import auc_by_speaker as auc_by_speaker
    from .metrics import metric_path as metric_path
    from .metrics.hallucination import hallucination_rates as hallucination_rates
    from .metrics.leakage import speech_leakage as speech_leakage
    from .pipeline import check as check
    from .policy import Policy as Policy
    from .preview import dry_run as dry_run
    from .report.model import Report as Report
    from .reviewing import review as review
    from .settings import Settings as Settings
    from .trainer import ChunkTrainer as ChunkTrainer
    from .trainer import CrossValidation as CrossValidation
    from .transforms import FeatureChunks as FeatureChunks
    from .transforms import NonSpeechMask as NonSpeechMask
    from .transforms import SpeechSegments as SpeechSegments
    from .trimming.folder import trim as trim
    from .trimming.transform import Trim as Trim
    from .vad import score_detectors as score_detectors

# Imported on first use: `--help` and the workers must not wait for torch.
_MODULE_OF = {
    "auc_by_speaker": "metrics",
    "augment": "augmenting.running",
    "baseline": "baselining.running",
    "categorize": "categorizing.folder",
    "check": "pipeline",
    "describe": "describing.description",
    "dry_run": "preview",
    "enhance": "enhancing.folder",
    "hallucination": "hallucinating",
    "hallucination_rates": "metrics.hallucination",
    "metric_path": "metrics",
    "review": "reviewing",
    "score_detectors": "vad",
    "speech_leakage": "metrics.leakage",
    "trim": "trimming.folder",
    "Categorize": "categorizing.transform",
    "ChunkTrainer": "trainer",
    "CrossValidation": "trainer",
    "Enhance": "enhancing.transform",
    "FeatureChunks": "transforms",
    "InputError": "errors",
    "NonSpeechMask": "transforms",
    "Policy": "policy",
    "Report": "report.model",
    "Settings": "settings",
    "SpecAugment": "augmenting.spec",
    "SpeechSegments": "transforms",
    "Trim": "trimming.transform",
}
_SUBPACKAGES = ["card"]
__all__ = list(_MODULE_OF) + _SUBPACKAGES


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f".{name}", __name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
