"""How the classes differ in their talking. That may be the very thing studied, so it is a note."""

from ..runtime import Runtime
from ..settings import Settings
from .measured import Measurement, compare, template
from .outcome import Outcome
from .sample import Sample

MAY_BE_REAL = ". That may be a true sign of the label, or the protocol"


def probe(sample: Sample, settings: Settings, runtime: Runtime) -> Outcome:
    measured = sample.measurements
    compared = "than {c.rest} ({c.high:.1f} against {c.low:.1f}"
    table = [
        (
            "decay in 0.1 s",
            "reverberation",
            "dB",
            measured["decay_db"],
            f"die away faster after a sound {compared} dB in 0.1 s). The others may be from more "
            "reverberant rooms, or from softer voices",
        ),
        ("duration", "timing", "s", measured["seconds"], f"are longer {compared} s){MAY_BE_REAL}"),
        (
            "pause length",
            "timing",
            "s",
            measured["pause_seconds"],
            f"have longer pauses {compared} s){MAY_BE_REAL}",
        ),
        (
            "speaking level",
            "timing",
            "dBFS",
            measured["speech_db"],
            f"have louder speech {compared} dBFS){MAY_BE_REAL}",
        ),
        (
            "peak over speech",
            "dynamics",
            "dB",
            measured["peak_db"] - measured["speech_db"],
            f"have higher peaks over their speech {compared} dB). The others may be clipped or "
            "compressed, or spoken more evenly",
        ),
    ]
    measurements = (
        Measurement(name, kind, unit, values, template(text), can_flag=False)
        for name, kind, unit, values, text in table
    )
    return compare("timing", sample, measurements, settings.seed)
