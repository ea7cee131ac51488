"""The least that each feature must do, by its libraries alone. `overheads.py` times them.

    python benchmarks/floors.py FLOOR TABLE

Nothing here imports hf_spurious, checks its input or keeps a record. Each library is imported
where it is used, so that a floor pays only for its own. A floor with `_map` after its name runs
through `Dataset.map`, and keeps its result there.
"""

import io
import json
import os
import sys
import tarfile
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace
from typing import Any

RATE, FRAME = 16_000, 512
Array = Any


@cache
def rows(table: str) -> list[dict[str, str]]:
    import pandas

    return pandas.read_csv(table).to_dict("records")


def read(file: str | io.BytesIO) -> Array:
    """As mono, at 16 kHz."""
    import av
    import numpy as np
    import soxr

    with av.open(file, options={"max_probe_packets": "1"}) as container:
        pool = av.AudioFifo()
        for frame in container.decode(audio=0):
            frame.pts = None
            pool.write(frame)
        frame = pool.read()
    stored = frame.to_ndarray()
    channels = stored if frame.format.is_planar else stored.reshape(frame.samples, -1).T
    samples = sum(channel.astype(np.float32) for channel in channels) / len(channels)
    samples /= 2**15 if stored.dtype == np.int16 else 1
    return samples if frame.sample_rate == RATE else soxr.resample(samples, frame.sample_rate, RATE)


def encoded(samples: Array, kind: str = "wav", subtype: str = "PCM_16") -> bytes:
    import soundfile

    soundfile.write(file := io.BytesIO(), samples, RATE, subtype, format=kind)
    return file.getvalue()


@cache
def session(model: str | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)


@cache
def silero() -> Any:
    file = "silero_vad/data/silero_vad_16k_sequence.onnx"
    return session(str(distribution("silero-vad").locate_file(file)))


def probabilities(samples: Array, detector: Any) -> Array:
    """Silero's, for each frame."""
    import numpy as np

    padded = np.pad(samples, (64, FRAME - len(samples) % FRAME))
    windows = np.lib.stride_tricks.sliding_window_view(padded, FRAME + 64)[::FRAME]
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    found = []
    for start in range(0, len(windows), 512):
        inputs = {"input": windows[start : start + 512].copy(), "h": hidden, "c": cell}
        heard, hidden, cell = detector.run(None, inputs)
        found.append(heard.ravel())
    return np.concatenate(found)


def is_speech(samples: Array) -> Array:
    """For each sample."""
    return (probabilities(samples, silero()) > 0.2).repeat(FRAME)[: len(samples)]


# Of one clip. Those that give bytes are written as files.


def segments(samples: Array) -> Array:
    return is_speech(samples)[::160]


def heard_twice(samples: Array) -> Array:
    return is_speech(samples[~is_speech(samples)])[::160]


def chunks(samples: Array) -> Array:
    import numpy as np
    from scipy import fft

    gaps = np.pad(samples[~is_speech(samples)], (0, 400))
    power = abs(fft.rfft(np.lib.stride_tricks.sliding_window_view(gaps, 400)[::160], 512)) ** 2
    frames = fft.dct(np.log(power @ np.ones((257, 64), np.float32) + 1e-9))[:, :40]
    starts = range(0, len(frames) - 99, 20)
    return np.array([frames[at : at + 100] for at in starts], np.float32).ravel()


def trim(samples: Array) -> bytes:
    speech = is_speech(samples)
    return encoded(samples[speech.argmax() : len(samples) - speech[::-1].argmax()])


@cache
def deep_filter_net() -> list[Any]:
    with tarfile.open(os.environ["HF_SPURIOUS_ENHANCE_MODEL"]) as archive:
        files = {Path(m.name).stem: archive.extractfile(m).read() for m in archive if m.isfile()}
    return [session(files[name]) for name in ("enc", "erb_dec", "df_dec")]


def enhance(samples: Array) -> bytes:
    """The network runs on features of the right shape, and its filters are not applied."""
    import numpy as np
    import pyloudnorm
    import soxr
    from scipy import signal

    pyloudnorm.Meter(RATE).integrated_loudness(samples)
    spectra = signal.stft(soxr.resample(samples, RATE, 48_000), nperseg=960)[2]
    low = spectra.T[:, :96]
    known = {"feat_erb": abs(low)[None, None, :, :32], "feat_spec": np.stack([low.real, low.imag])}
    known["feat_spec"] = known["feat_spec"][None]
    for part in deep_filter_net():
        outputs = part.run(None, {each.name: known[each.name] for each in part.get_inputs()})
        known |= zip((each.name for each in part.get_outputs()), outputs, strict=True)
    return encoded(soxr.resample(signal.istft(spectra)[1], 48_000, RATE), "flac", "PCM_24")


def categorize(samples: Array) -> bytes:
    """YAMNet on each half second, and pyannote's segmentation on each five."""
    import numpy as np
    from scipy import fft

    is_speech(samples)
    tagger, segmenter = (session(os.environ[name]) for name in ("TAGGER", "SEGMENTER"))
    spectra = abs(fft.rfft(np.lib.stride_tricks.sliding_window_view(samples, 400)[::160], 512))
    taken = tagger.get_inputs()[0]
    for at in range(0, len(spectra) - 48, 48):
        tagger.run(None, {taken.name: np.resize(spectra[at:][:96], taken.shape).astype(np.uint8)})
    for at in range(0, max(len(samples) - 5 * RATE, 1), 5 * RATE):
        window = np.resize(samples[at:], (1, 1, 10 * RATE))
        segmenter.run(None, {segmenter.get_inputs()[0].name: window})
    return encoded(samples)


def background(samples: Array) -> bytes:
    """Measure the pauses, add noise of that spectrum, and detect again for the second check."""
    import numpy as np
    from scipy import signal

    spectrum = signal.welch(np.pad(samples[~is_speech(samples)], (0, 1024)), nperseg=1024)[1]
    noise = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    mixed = samples + signal.oaconvolve(noise, np.fft.irfft(spectrum**0.5), "same")
    is_speech(mixed.astype(np.float32))
    return encoded(mixed)


def resynthesised(samples: Array, rate: int) -> Array:
    sys.modules["pkg_resources"] = SimpleNamespace(get_distribution=distribution)  # it is gone
    import pyworld

    return pyworld.synthesize(*pyworld.wav2world(samples.astype(float), rate), rate)


def voice(samples: Array) -> bytes:
    """Only the speech is converted. The source's row is copied, and the new one checked."""
    speech = is_speech(samples)
    if speech.any():
        samples[speech] = resynthesised(samples[speech], RATE)[: speech.sum()]
    is_speech(samples)
    return encoded(samples)


# Of a whole table.


def listing(table: str) -> None:
    import pandas

    found = pandas.read_csv(table)
    assert all(Path(name).is_file() for name in found["file_name"])
    print(found.groupby("label")["speaker"].nunique())


def tts(table: str) -> None:
    """A quarter of the rows are held out. No text is dropped."""
    import peft
    import torch
    import transformers
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    each_clip(segments, table)
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    texts = [f"Label: {row['label']}\nTranscript: {row['text']}\n" for row in rows(table)]
    texts = texts[: 3 * len(texts) // 4]
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = peft.get_peft_model(
        transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32"),
        peft.LoraConfig(task_type="CAUSAL_LM", r=16, target_modules="all-linear"),
    )
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    for _ in range(min(max(3 * len(texts), 320), 5 * len(texts)) // 8):
        drawn = [texts[at] for at in torch.randint(len(texts), (8,))]
        batch = tokenizer(drawn, padding=True, return_tensors="pt")
        network(**batch, labels=batch.input_ids).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    asked = tokenizer(["Label: case\nTranscript:"] * len(texts), return_tensors="pt")
    end = tokenizer("\n").input_ids
    written = network.generate(**asked, do_sample=True, max_new_tokens=24, eos_token_id=end)
    stored = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", stored + end) for end in ("", ".json")]
    speaker = PiperVoice.load(*files)
    speaker.session = session(files[0])
    for at, tokens in enumerate(written[:, asked.input_ids.shape[1] :]):
        for said in speaker.synthesize(tokenizer.decode(tokens, skip_special_tokens=True)):
            samples = resynthesised(said.audio_float_array, said.sample_rate)
            is_speech(samples.astype("float32"))
            Path(f"new-{at}.wav").write_bytes(encoded(samples))


def baseline(table: str) -> None:
    """Each encoder hears each row once, and a linear model stands for each of the 50 fits."""
    import numpy as np
    import torch
    import transformers
    from sklearn.linear_model import LogisticRegression

    names = "openai/whisper-base", "facebook/wav2vec2-base-960h", os.environ["TEXT_ENCODER"]
    whisper, wav2vec2, text = map(transformers.AutoModel.from_pretrained, names)
    mel = transformers.AutoFeatureExtractor.from_pretrained(names[0])
    tokenizer = transformers.AutoTokenizer.from_pretrained(names[2])
    places, features = whisper.encoder.embed_positions.weight, []
    with torch.no_grad():
        for row in rows(table):
            speech = is_speech(samples := read(row["file_name"]))
            samples = samples[speech.argmax() : len(samples) - speech[::-1].argmax()]
            frames = mel(samples, sampling_rate=RATE, padding="longest", return_tensors="pt")
            # Whisper is told to expect the clip alone, which spares it the padding to 30 s.
            whisper.config.max_source_positions = half = frames.input_features.shape[-1] // 2
            whisper.encoder.embed_positions = torch.nn.Embedding.from_pretrained(places[:half])
            outputs = (
                whisper.encoder(frames.input_features[..., : 2 * half]),
                wav2vec2(torch.from_numpy(samples)[None]),
                text(**tokenizer(row["text"], return_tensors="pt")),
            )
            features.append(torch.cat([each[0][0].mean(0) for each in outputs]).numpy())
    for _ in range(50):
        LogisticRegression().fit(np.array(features), [row["label"] for row in rows(table)])


@cache
def whisper() -> Callable[[list[Array]], list[str]]:
    import transformers

    hear = transformers.pipeline("automatic-speech-recognition", "openai/whisper-tiny")
    options = {"num_beams": 1, "language": "en", "task": "transcribe"}
    return lambda clips: [r["text"] for r in hear(clips, batch_size=8, generate_kwargs=options)]


def hallucination(table: str) -> None:
    """Of the very clips that the command has its recogniser hear."""
    import numpy as np

    for row in rows(table)[:200]:
        is_speech(read(row["file_name"]))
    whisper()(list(np.load(Path(table).with_suffix(".npz")).values()))


def card(table: str) -> None:
    """Read the report, and find the place in the card's Markdown for a filled template."""
    import jinja2
    import markdown_it
    import yaml

    report = json.loads(Path(table).with_suffix(".json").read_bytes())
    _, front, text = Path("README.md").read_text(encoding="utf-8").split("---\n", 2)
    markdown_it.MarkdownIt().parse(text)
    text += jinja2.Template("## {{ verdict }}").render(report)
    front = yaml.safe_dump(yaml.safe_load(front))
    Path("README.md").write_text(f"---\n{front}---\n{text}", encoding="utf-8")


def cache_size(_: str) -> None:
    files = Path(os.environ["HF_HOME"]).rglob("*")
    print(sum(file.stat().st_size for file in files))


def auc_by_speaker(table: str) -> None:
    import numpy as np
    from sklearn.metrics import roc_auc_score

    scores, labels, speakers = map(np.array, json.loads(Path(table).read_bytes()))
    rng, count = np.random.default_rng(0), speakers.max() + 1
    for _ in range(1000):
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        roc_auc_score(labels, scores, sample_weight=times[speakers])


def speech_leakage(table: str) -> None:
    from pyannote.core import Segment, Timeline

    for *both, seconds in zip(*json.loads(Path(table).read_bytes()), strict=True):
        called, speech = (Timeline([Segment(*pair) for pair in own]).support() for own in both)
        speech.crop(called).duration()
        speech.gaps(Segment(0, seconds)).crop(called).duration()


def hallucination_rates(table: str) -> None:
    import numpy as np
    from rapidfuzz.distance import Levenshtein
    from scipy import stats

    pairs = zip(*json.loads(Path(table).read_bytes()), strict=True)
    edits = [Levenshtein.editops(said.split(), heard.lower().split()) for heard, said in pairs]
    stats.bootstrap([list(map(len, edits))], np.mean, n_resamples=1000, method="basic", batch=10)


def spec_augment(table: str) -> None:
    import torch
    from torchaudio.transforms import FrequencyMasking, TimeMasking

    batch = torch.randn(8, 80, 3000)
    masks = torch.nn.Sequential(FrequencyMasking(37, True), TimeMasking(60, True))
    for _ in range(json.loads(Path(table).read_bytes()) // 8):
        masks(torch.stack([clip.roll(int(torch.randint(1500, ())), 1) for clip in batch]))


def each_clip(work: Callable[[Array], Any], table: str) -> None:
    for at, row in enumerate(rows(table)):
        if isinstance(result := work(read(row["file_name"])), bytes):
            Path(f"{at}.audio").write_bytes(result)


def mapped(work: Callable[[Array], Any], table: str) -> None:
    import datasets

    dataset = datasets.Dataset.from_dict({"audio": [row["file_name"] for row in rows(table)]})
    dataset.map(lambda batch: {"new": [work(read(path)) for path in batch["audio"]]}, batched=True)


OF_A_CLIP = [segments, heard_twice, chunks, trim, enhance, categorize, background, voice]

if __name__ == "__main__":
    name, table = sys.argv[1:]
    floor = globals()[name.removesuffix("_map")]
    if floor in OF_A_CLIP:
        (mapped if name.endswith("_map") else each_clip)(floor, table)
    else:
        floor(table)
