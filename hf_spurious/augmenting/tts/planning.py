"""The method `tts`, from the transcripts to a maker for each new row. See docs/tts.md."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...hub.models import locate
from ...phrasing import count, quote
from ...runtime import Runtime
from ..cast import Cast
from ..method import Maker, Planned
from ..transcripts import SCRIPT, text_column, transcripts_of
from ..voice.engines import load_converter, voices_of
from .cells import stale_columns
from .cues import counted_cues, given_cues
from .drawing import draw
from .languages import identifier, other_language
from .lessons import lessons_of
from .making import Revoiced, Spoken
from .options import ENGLISH_MODEL, TtsOptions
from .piper import Piper
from .pocket import Pocket
from .scene import Scene
from .sieve import Sieve
from .spoken import plain_words
from .writer import Writer, is_four_bit, load_tokenizer, usual_steps

NO_VOICE = "its speaker has too little voiced speech to lend a voice"
SAMPLE_WORDS = 60  # that Piper says, for the converter to know its voice


def prepare(options: TtsOptions, runtime: Runtime) -> None:
    identifier()
    if isinstance(_engine(options), Piper):
        load_converter(options, runtime)
    load_tokenizer(options.language_model, runtime.device)


def plan(cast: Cast, options: TtsOptions) -> Planned[list[Maker]]:
    engine, rng = _engine(options), np.random.default_rng(cast.settings.seed)
    real = Counter(str(cast.labels[row]) for row in cast.lenders)
    wanted = {label: round(options.tts_ratio * real[label]) for label in sorted(real)}
    if not any(wanted.values()):
        raise InputError(f"--tts-ratio {options.tts_ratio:g} would add no row. Raise it.")
    cues, column = given_cues(options.cue, real), text_column(cast, options)
    transcripts = transcripts_of(cast, cast.lenders, options)
    # Whisper is told the language; beside a column, the user overrules our guess with it.
    language = None if options.language == engine.language else engine.language
    lessons = lessons_of(cast, transcripts, language)

    name, talkers = _talkers(cast, cast.by_speaker(lessons.said), lessons.passages, engine, options)
    voiceless = {row: NO_VOICE for row in lessons.said if cast.speakers[row] not in talkers}
    lent = lessons.said.keys() - voiceless
    hosts = {label: _in_turn(cast, lent, label, rng) for label in wanted}

    steps = options.tts_steps or usual_steps(sum(map(len, lessons.passages.values())))
    writer = Writer(options.language_model, cast.settings.seed, cast.runtime)
    writer.learn(lessons.passages, counted_cues(lessons.passages) | cues, steps)
    sieve = Sieve(
        chain(lessons.said.values(), *lessons.passages.values()),
        lambda text: bool(language and other_language(text, language)),
    )
    drawn = draw(writer.write, sieve, wanted, cast.runtime)

    blanks = dict.fromkeys(stale_columns(cast))
    is_upper = 2 * sum(transcripts[row].isupper() for row in lent) > len(lent)
    plans: dict[int, list[Maker]] = {}
    for label, texts in drawn.texts.items():
        for text, row in zip(texts, hosts[label], strict=False):
            donor = str(cast.speakers[row])
            share = len(plain_words(text)) / len(plain_words(lessons.said[row]))
            scene, seed = Scene.of(cast.measurements, row, share), int(rng.integers(2**31))
            cells = blanks | {column or SCRIPT: text.upper() if is_upper else text}
            maker = Spoken(text, talkers[donor], scene, seed, name, donor, cells)
            plans.setdefault(row, []).append(maker)

    facts = {
        "language_model": _public(options.language_model),
        "is_four_bit": is_four_bit(cast.runtime.device),
        "steps": steps,
        "engine": name,
        "engine_model": engine.name,
        "is_cloned": isinstance(engine, Pocket) or options.voice_engine != "world",
        "recogniser": None if column else _public(options.recogniser),
        "texts_wanted": sum(wanted.values()),
        "texts_written": drawn.written,
        "texts_dropped": drawn.dropped,
        "texts_used": sum(map(len, plans.values())),
    }
    notes = []
    if drawn.shortest:
        notes.append(
            f"Few texts for {quote(drawn.shortest)} were new. To keep the classes in proportion, "
            f"tts adds {count(sum(map(len, plans.values())), 'row')}, not {sum(wanted.values()):,}."
        )
    return Planned(plans, left_out=lessons.left_out | voiceless, facts=facts, notes=notes)


def _engine(options: TtsOptions) -> Piper | Pocket:
    engine: Piper | Pocket
    if options.tts_engine == "piper":
        engine = Piper.load(options.tts_model)
    else:
        engine = Pocket.load(options.tts_model, options.language)
    if engine.language != "en" and options.language_model == ENGLISH_MODEL:
        raise InputError(
            f"The voice speaks {quote(engine.language)}, and {ENGLISH_MODEL} writes only English. "
            "Give a --language-model that knows the language."
        )
    return engine


def _talkers(
    cast: Cast,
    speakers: Mapping[str, list[int]],
    texts: Mapping[str, Sequence[str]],
    engine: Piper | Pocket,
    options: TtsOptions,
) -> tuple[str, Mapping[str, Revoiced | Pocket]]:
    """The name of the way in which they speak, and one for each speaker who can lend a voice."""
    if isinstance(engine, Pocket):
        return options.tts_engine, dict.fromkeys(speakers, engine)
    converter, rng = load_converter(options, cast.runtime), np.random.default_rng(0)
    words = " ".join(text for own in texts.values() for text in own[:SAMPLE_WORDS]).split()
    sample = " ".join(islice(cycle(words), SAMPLE_WORDS))[: 10 * SAMPLE_WORDS]
    source = converter.describe(engine.say(sample, rng), engine.rate)
    voices = voices_of(cast, converter, speakers)
    talkers = {name: Revoiced(engine, converter, source, voice) for name, voice in voices.items()}
    return f"{options.tts_engine}+{converter.name}", talkers


def _in_turn(cast: Cast, rows: set[int], label: str, rng: np.random.Generator) -> Iterator[int]:
    """Without end: each speaker in turn, and each of a speaker's rows in turn."""
    speakers = cast.by_speaker(row for row in rows if cast.labels[row] == label)
    takes = [cycle(rng.permutation(own).tolist()) for own in speakers.values()]
    if not takes:
        raise InputError(
            f"No training speaker of {quote(label)} has enough voiced speech to lend a voice. "
            "Leave the class out with --where."
        )
    return map(next, cycle([takes[at] for at in rng.permutation(len(takes))]))


def _public(model: str) -> str:
    is_function = ":" in model and not Path(model).exists()
    return "a local model" if is_function or Path(locate(model)).is_absolute() else model
