"""A cold `hf-spurious check` against the published recipe, and then warm ones, in one run.

    python benchmarks/speed.py RECORDINGS SCRATCH

The recipe runs 24 of its 80 fits on one core. Its time is scaled up to 80, and divided by the
number of cores. Ours is the wall time of the whole command, start-up included.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import plain_recipe
from timed_corpora import from_the_command_line
from timing import timed_check

FITS, REPEATS = 24, 3


def main() -> None:
    corpus = from_the_command_line("Our speed beside the recipe's.").planted("noise", 166, 1, 78)
    runs = [timed_check(corpus) for _ in range(REPEATS)]
    seconds = median(run.seconds for run in runs)
    with TemporaryDirectory() as home:
        timed_check(corpus, home=Path(home))
        for flags in ([], ["--label=random"], ["--probes=conditions"]):
            warm = median(
                timed_check(corpus, *flags, home=Path(home)).seconds for _ in range(REPEATS)
            )
            print(f"from the cache, with {flags or 'no flags'}: {warm:.1f} s", flush=True)
    recipe = plain_recipe.run(corpus, FITS)

    print(f"published recipe: {recipe['wall_s']:.0f} s, AUC {recipe['auc']:.3f}")
    print(f"hf-spurious: {seconds:.1f} s, AUC {runs[0].report['probes']['cnn']['auc']:.3f}")
    print(f"{recipe['wall_s'] / seconds:.1f} times as fast, in {runs[0].gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
