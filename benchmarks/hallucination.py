"""The hallucination figures of two recognisers, as the tables of docs/hallucination.md.

    python benchmarks/hallucination.py RECORDINGS [--examples]

The source is RECORDINGS/librispeech, and the sounds are RECORDINGS/sounds.
"""

import argparse
from pathlib import Path

import hf_spurious as hs
from hf_spurious.results.hallucination import Figures

LANGUAGES = {"openai/whisper-tiny": "en", "facebook/wav2vec2-base-960h": None}


def table(figures: Figures) -> str:
    lines = [
        "| Category | Clips (files) | With text | Pauses with words | Words per pause |",
        "|---|---|---|---|---|",
    ]
    for name, clips in figures.clips.items():
        pauses = figures.pauses[name]
        lines.append(
            f"| `{name}` | {clips.clips} ({clips.recordings}) "
            f"| {clips.share:.0%} ({100 * clips.ci[0]:.0f} to {100 * clips.ci[1]:.0f}) "
            f"| {pauses.with_words} of {pauses.pauses} "
            f"| {pauses.words_per_pause:.2f} ({pauses.ci[0]:.2f} to {pauses.ci[1]:.2f}) |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Hallucination of two recognisers.")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--model", choices=LANGUAGES, action="append", help="By default both.")
    parser.add_argument("--examples", action="store_true", help="Show what was counted.")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for model in arguments.model or LANGUAGES:
        result = hs.hallucination(
            arguments.recordings / "librispeech",
            model,
            sounds=arguments.recordings / "sounds",
            language=LANGUAGES[model],
            utterances=20,
            jobs=arguments.jobs,
        )
        print(f"\n{model}\n\n{table(result.figures)}\n", flush=True)
        print(*result.left_out, *result.notes, sep="\n")
        for each in result.examples if arguments.examples else ():
            where = each.clip or f"pause of {each.category}"
            print(f"{where} x{each.times}: {each.before} >>{each.text[:100]}<< {each.after}")


if __name__ == "__main__":
    main()
