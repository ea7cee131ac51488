"""Cold checks of many kinds and sizes of corpus, each beside its floor.

    python benchmarks/scaling.py RECORDINGS SCRATCH

It writes about 16 GB into SCRATCH.
"""

from pathlib import Path

from timed_corpora import from_the_command_line
from timing import floor, timed_check


def main() -> None:
    corpora = from_the_command_line("Time and memory as corpora grow.")
    null, clips = corpora.planted("none", 166, 1, 78), corpora.planted("none", 500, 40, 4)
    noise = corpora.planted("noise", 166, 1, 78)
    cases: dict[str, tuple[Path, str]] = {
        "speechocean: 400 clips": (corpora.recordings / "speechocean", "label"),
        "`noise`, 166 x 78 s": (noise, "label"),
        "Ten times the rows": (corpora.planted("noise", 1660, 1, 78), "label"),
        "Ten times the length": (corpora.planted("noise", 166, 1, 780), "label"),
        "`none`, 166 x 78 s": (null, "label"),
        "The same at 48 kHz, in stereo": (corpora.as_48k_stereo(null), "label"),
        "16 recordings, one of 3 hours": (
            corpora.with_three_hours(corpora.planted("none", 16, 1, 60)),
            "label",
        ),
        "2,000 clips of 4 s": (few := corpora.planted("none", 500, 4, 4), "label"),
        "The same in 50 classes": (few, "fifty"),
        "20,000 clips of 4 s, WAV": (clips, "label"),
        "The same as MP3": (corpora.as_mp3(clips), "label"),
        "The same inside Parquet": (corpora.as_parquet(clips), "label"),
    }
    print("| Corpus | Seconds | Of the floor | Of the batched floor | Largest process |")
    print("|---|---|---|---|---|")
    for name, (corpus, label) in cases.items():
        floors = floor(corpus), floor(corpus, is_batched=True)
        run = timed_check(corpus, f"--label={label}")
        ratios = " | ".join(f"{run.seconds / seconds:.2f}" for seconds in floors)
        print(f"| {name} | {run.seconds:.1f} | {ratios} | {run.gigabytes:.1f} GB |", flush=True)


if __name__ == "__main__":
    main()
