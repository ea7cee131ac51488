"""The one writer of data sets. docs/output-folders.md describes the folder.

    def shorten(row: Row) -> Outcome:          # runs in a worker, so it must pickle
        native = row.native                    # decoded once; UnreadableAudioError drops the row
        found = Detection.of(native.signal, settings, row.known)
        audio = NewAudio(native.blocks(start, stop), native.form)
        return Outcome(audio, columns={"onset": 0.2}, facts={"cut": 1.5})

    written = write_folder(opened, out, Step(command="trim", settings={...}), shorten)
    for row in written.rows: ...               # row.file, row.facts, row.dropped; resumed too

`Outcome()` keeps a row as it is, `Outcome(dropped="why")` drops it, and `new=[NewRow(...)]` adds
rows that inherit its columns and split. Blocks are floats, with a column for each channel; they
may be a generator. For another rate, give `dataclasses.replace(native.form, rate=...)`.
`columns` and `facts` must be fit for JSON. See `write_folder` for what a row can be told, and
`write_new_rows` for a folder that has only new rows. `read_ledger` gives the steps that made a
source, and `record_step` adds one to a folder. `check_out` refuses a bad folder early.
`add_file` saves a page in the folder afterwards.
"""

from ..audio.encode import Form
from ..audio.native import Native
from ..sources.ledger import Step, read_ledger
from .folder import check_out, write_folder, write_new_rows
from .noting import add_file, record_step
from .rows import NewAudio, NewRow, Outcome, Row, Written, WrittenRow

__all__ = [
    "Form",
    "Native",
    "NewAudio",
    "NewRow",
    "Outcome",
    "Row",
    "Step",
    "Written",
    "WrittenRow",
    "add_file",
    "check_out",
    "read_ledger",
    "record_step",
    "write_folder",
    "write_new_rows",
]
