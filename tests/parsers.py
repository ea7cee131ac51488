"""Each parser that we wrote, with a valid sample for a fuzzer to damage."""

import json
from pathlib import Path

import numpy as np
from corpora import read, wav

from hf_spurious.card.section import update_bytes
from hf_spurious.interviews.keeping import with_participant
from hf_spurious.interviews.options import InterviewOptions
from hf_spurious.opening import Opened
from hf_spurious.policy import Policy
from hf_spurious.regions.cells import read_cells
from hf_spurious.regions.marks import Faults, Reading
from hf_spurious.regions.placing import Length, placed
from hf_spurious.regions.reference import Reference
from hf_spurious.report.model import Report
from hf_spurious.reviewing.decisions import with_decisions
from hf_spurious.rows.model_scores import ModelScores
from hf_spurious.runtime import Runtime
from hf_spurious.settings import Settings
from hf_spurious.sources.configs import choose_configs, declared_classes, declared_configs
from hf_spurious.sources.ledger import public, read_ledger

STORED = Path(__file__).parent / "stored"
ROWS = [(f"s{at}_a", "ad" if at % 2 else "cn", f"s{at}") for at in range(1, 5)]
PARSERS = {}  # by name: the sample, and a function of a folder and a text


def lines(form, header=""):
    return header + "".join(form.format(*row) + "\n" for row in ROWS)


def json_lines(record):
    return "".join(json.dumps(record(*row)) + "\n" for row in ROWS)


TABLE = lines("{}.wav,{},{}", "file_name,label,speaker\n")


def make_folder(folder):
    (folder / "audio").mkdir()
    for name, *_ in ROWS:
        (folder / "audio" / f"{name}.wav").write_bytes(wav(np.zeros(48_000)))
    (folder / "audio" / "metadata.csv").write_text(TABLE)
    (folder / "side.csv").write_text(lines("{2},x", "id,site\n"))
    return folder


def encoded(text):
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def saved(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encoded(text))
    return path


def rows_of(source, **request):
    """All that a check takes from the tables."""
    corpus = read(source, **request)
    corpus.describe().encode()
    parts = [audio for audio, _ in corpus.read()]
    times = [
        [time and time.sample(8000) for time in (part.start, part.end)]
        for part in (parts if corpus.spans else ())
    ]
    return corpus.names, corpus.labelling.labels, corpus.labelling.groups, times


def table(name, file, sample, **beside):
    def parse(folder, text):
        own = folder / "audio" / name.replace(" ", "_")
        for other, content in (beside | {file: text}).items():
            saved(own / other.replace("_scp", ".scp"), content)
        source = "wav.scp" if "wav_scp" in beside else file
        return rows_of(own / source, audio_root=folder / "audio")

    PARSERS[name] = sample, parse


def side_table(name, sample):
    def parse(folder, text):
        side = saved(folder / "labels.csv", text)
        return rows_of(folder / "audio", metadata=side, label="mmse")

    PARSERS[name] = sample, parse


def regions(name, suffix, sample):
    def parse(folder, text):
        corpus = read(folder / "audio")
        reference = Reference.open(str(saved(folder / name / f"s1_a{suffix}", text)), corpus)
        found = reference.regions(corpus, Runtime(progress=False))
        return {row: each.speech.tolist() for row, each in found.items()}

    PARSERS[name] = sample, parse


def flag(name, sample, **others):
    def parse(folder, text):
        request = {key: folder / value for key, value in others.items()}
        return rows_of(folder / "audio", **{name: text}, **request)

    PARSERS[name] = sample, parse


def parser(sample):
    return lambda parse: PARSERS.setdefault(parse.__name__, (sample, parse))


def recording(name):
    source = {"type": "file", "channels": [0], "source": f"{name}.wav"}
    return {"id": name, "sources": [source], "sampling_rate": 8000, "duration": 3}


def supervision(name, label, speaker):
    own = {"id": name, "recording_id": name, "start": 0.5, "duration": 1.25, "channel": 0}
    return own | {"speaker": speaker, "custom": {"label": label}}


def cut(name, *facts):
    own = {"id": name, "start": 0, "duration": 2, "channel": 0, "type": "MonoCut"}
    return own | {"supervisions": [supervision(name, *facts)], "recording": recording(name)}


def nemo(name, label, speaker):
    times = {"offset": 0.5, "duration": 1.25}
    return {"audio_filepath": f"{name}.wav", "label": label, "speaker": speaker} | times


KALDI = {
    "wav_scp": lines("{0} flac -c -d {0}.wav |"),
    "segments": lines("u{0} {0} 0.5 1.75"),
    "utt2spk": lines("u{0} {2}"),
    "utt2label": lines("u{0} {1}"),
}
TEXTGRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n3\n<exists>\n1\n'
    '"IntervalTier"\n"PAR"\n0\n3\n2\n0\n0.5\n""\n0.5\n1.75\n"hello"\n'
)
CHAT = "@UTF8\n@Media:\ts1_a, audio\n*PAR:\thello . \x15500_1750\x15\n%mor:\tco|hello\n@End\n"
CARD = """---
configs:
- config_name: a
  default: true
  data_dir: d
  data_files:
  - split: train
    path: ["t-*"]
dataset_info:
  features:
  - name: label
    dtype: {class_label: {names: [ad, cn]}}
---
"""

table("csv", "t.csv", TABLE)
table("tsv", "t.tsv", lines('{}.wav\t{}\t{}\t"so', "path\tlabel\tclient_id\tsentence\n"))
table("spans", "t.csv", lines("{}.wav;{};{};0,5;0:01.75", "file;label;speaker;start;end\n"))
table("nemo", "m.json", json_lines(nemo))
table("lhotse cuts", "cuts.jsonl", json_lines(cut))
table(
    "lhotse supervisions",
    "supervisions.jsonl",
    json_lines(supervision),
    **{"recordings.jsonl": json_lines(lambda name, *_: recording(name))},
)
table("kaldi wav", "wav_scp", KALDI["wav_scp"], **KALDI)
table("kaldi segments", "segments", KALDI["segments"], **KALDI)
side_table("side table", "Visit 1\nid,mmse,age\ns1,12,70\ns2,29,71\ns3,14.5,72\ns4,30,73\n")
regions("rttm", ".rttm", "SPEAKER s1_a 1 0.5 1.25 <NA> <NA> PAR <NA> <NA>\n")
regions("textgrid", ".TextGrid", TEXTGRID)
regions("chat", ".cha", CHAT)
regions("audacity", ".txt", "0.5\t1.75\thello\n\\\t100\t200\n")
regions("elan", ".txt", "PAR\t\t00:00:00.500\t00:00:01.750\t00:00:01.250\thello\n")
regions("region table", ".csv", "file,start,end,label\ns1_a,0.5,1.75,speech\ns1_a,2,3,sil\n")
flag("where", 'speaker != s1, "s2"')
flag("label_map", 'ad=case,"cn=well, or so"')
flag("metadata_key", "{id}_a", metadata="side.csv")
flag("path_pattern", r"(?P<speaker>s\d+)_")
flag("spans", "none")


@parser("s1_a 1 0.25 2.5\n")
def uem(folder, text):
    saved(folder / "rttm" / "s1_a.uem", text)
    try:
        return PARSERS["rttm"][1](folder, PARSERS["rttm"][0])
    finally:
        (folder / "rttm" / "s1_a.uem").unlink()


@parser('[[0.5, 1.0, "a"], {"start": 1.0, "end": 1.75}]')
def region_cell(_, text):
    faults = Faults()
    found = placed(read_cells({"turns": text}, Reading("a cell", faults)), Length(3, 8000), faults)
    faults.refuse()
    return found.speech.tolist()


@parser("file_name,score\ns1_a.wav,0.9\ns2_a.wav,0.25\ns3_a.wav,0.7\ns4_a.wav,0.125\n")
def predictions(folder, text):
    scores = ModelScores.read(saved(folder / "scores.csv", text), read(folder / "audio"))
    return [(column.name, column.values.tolist()) for column in scores.columns]


@parser((STORED / "ledger-1.json").read_text("utf-8"))
def ledger(folder, text):
    return list(map(public, read_ledger(saved(folder / "hf-spurious.json", text).parent)))


@parser(CARD)
def card_header(_, text):
    card = encoded(text)
    configs = choose_configs(declared_configs(card), [], "DATA")
    return [config.files(["d/t-0"]) for config in configs], declared_classes(card, "a")


@parser((STORED / "policy-1.toml").read_text("utf-8"))
def policy(folder, text):
    return Policy.load(saved(folder / "policy.toml", text))


@parser('# für alle\nfolds = 5\nguard_before = 0.15\nsecond_pass = true\nprobes = ["format"]\n')
def settings(folder, text):
    return Settings.load(saved(folder / "settings.toml", text))


@parser(lines("{0},0.25,1,INV\n{0},1.5,2.75,PAR", "file,start,end,speaker\n"))
def turns(folder, text):
    options = InterviewOptions(turns=saved(folder / "turns.csv", text))
    runtime = Runtime(jobs=1, progress=False, cache=False)
    _, kept = with_participant(Opened(read(folder / "audio"), Settings(), runtime), options)
    return kept.rules, kept.seconds_kept


@parser(
    "file_name,start,end,mark,length,version\ns1_a.wav,0.5,1.25,speech,3,1\ns2_a.wav,,,noisy,3,1\n"
)
def decisions(folder, text):
    _, audit = with_decisions(read(folder / "audio"), saved(folder / "review.csv", text))
    return audit.whole.tolist(), audit.seconds("speech").tolist(), audit.unmatched


@parser((STORED / "report-1.json").read_text("utf-8"))
def report(folder, text):
    loaded = Report.load(saved(folder / "report.json", text))
    return str(loaded), loaded.to_card()


@parser((STORED / "card-1.md").read_text("utf-8"))
def card(_, text):
    return update_bytes(encoded(text), Report.load(STORED / "report-1.json"))
