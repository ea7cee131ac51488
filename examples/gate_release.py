"""Stop a release from any CI, unless every finding is of a kind that you know of.

    python examples/gate_release.py recordings/ && echo "Go ahead."
    python examples/gate_release.py recordings/ hum noise_level non_speech

On GitHub, copy release.yml instead. Unlike that, this prints errors whole, with any file names.
"""

import sys

import hf_spurious as hs
from hf_spurious import card

source, *known_kinds = sys.argv[1:]

report = card.public(hs.check(source, progress=False))  # with no speakers, files or paths
print(report)
if new := [finding.kind for finding in report.findings if finding.kind not in known_kinds]:
    sys.exit(f"The release is stopped by: {', '.join(new)}")
