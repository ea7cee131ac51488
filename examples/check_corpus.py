"""Check a data set on the Hub, or a folder, and save the report.

    python examples/check_corpus.py OWNER/DATASET results/
    python examples/check_corpus.py recordings/ results/

Gated and private data need `hf auth login`, or a token in HF_TOKEN.
"""

import sys

import hf_spurious as hs

source, folder = sys.argv[1:]

report = hs.check(source)  # to choose the columns: label="diagnosis", group="speaker_id"
print(report)
print(f"The evidence is in {report.save(folder) / 'report.html'}")
