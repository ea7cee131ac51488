"""Put a saved report on the data set's card: in a file, or else in a pull request on the Hub.

python examples/write_card.py results/report.json recordings/README.md
python examples/write_card.py results/report.json
"""

import sys

import hf_spurious as hs
from hf_spurious import card

report = hs.Report.load(sys.argv[1])

if len(sys.argv) > 2:
    print("Updated." if card.update_readme(sys.argv[2], report) else "Up to date.")
else:
    print(card.open_pull_request(report) or "Up to date.")
