"""Labels in side tables, laid out as real corpora are."""

import io
import json
import shlex
import tarfile
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import check, dataset_of, outcome, read, table_of, write_files, write_table
from typer.testing import CliRunner

import hf_spurious as hs
from hf_spurious.cli import app

IDS = range(300, 308)
TABLE = "Participant_ID,label,age\n" + "".join(f"{n},{'ab'[n % 2]},{n % 3 + 60}\n" for n in IDS)
LABELS = list("abababab")


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def put(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(path)
    return path


def notes(corpus):
    return " ".join(note.text for note in corpus.labelling.notes)


@pytest.fixture
def daic(tmp_path):
    return touch(tmp_path, [f"{n}_P/{n}_AUDIO.wav" for n in IDS])


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(TABLE, id="clean"),
        pytest.param(TABLE.replace(",", " ; "), id="semicolons"),
        pytest.param(TABLE.replace(",", "\t"), id="tabs"),
        pytest.param(TABLE.replace(",", "   "), id="spaces"),
        pytest.param(TABLE.encode("utf-16"), id="utf-16"),
        pytest.param(TABLE.replace("\n", "\r\n,,\r\n").encode("utf-8-sig"), id="empty-rows"),
        pytest.param("Study 2, site B, final, v3\nExported,2024\n" + TABLE, id="titles"),
        pytest.param("The labels\n" + TABLE.replace(",", " "), id="title-and-spaces"),
        pytest.param(TABLE.replace(",a,", ".0,a,"), id="floats"),
        pytest.param(TABLE.replace("\n3", "\n003"), id="zeros"),
        pytest.param(TABLE * 3, id="a-row-for-each-visit"),
        pytest.param(TABLE + "300,A,\n301,b,99\n", id="differing-where-it-does-not-matter"),
    ],
)
def test_a_side_table_reads_as_the_clean_one(content, daic):
    corpus = read(daic, metadata=put(daic, "people.txt", content))
    assert [label.lower() for label in corpus.labelling.labels] == LABELS
    assert (corpus.labelling.group, len(set(corpus.labelling.groups))) == ("participant_id", 8)


def test_other_formats(daic):
    records = [{"ID": n, "Label": "ab"[n % 2]} for n in IDS]
    pq.write_table(pa.Table.from_pylist(records), daic / "a.parquet")
    put(daic, "a.jsonl", "\n".join(map(json.dumps, records)))
    put(daic, "a.json", json.dumps(records, indent=1))
    for name in ("a.parquet", "a.jsonl", "a.json"):
        assert read(daic, metadata=name).labelling.labels == LABELS


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("{n}.wav", "{n}"),
        ("audio/{n}.flac", "{n}.WAV"),
        ("{n}/talk.wav", "C:\\data\\{n}\\talk.wav"),
        ("day1/x{n}/talk.wav", "X{n}"),
        ("rec_{n}_take1.wav", "{n}"),
        ("P{n}.wav", "{n}"),
        ("LA_0{n}_take1.wav", "LA_0{n}"),
    ],
)
def test_the_key_is_found(path, key, tmp_path):
    touch(tmp_path, [path.format(n=n) for n in IDS])
    lines = [(key.format(n=n), "ab"[n % 2]) for n in reversed(IDS)]
    table = write_table(tmp_path / "facts.csv", [("id", "label"), *lines])
    assert read(tmp_path, metadata=table).labelling.labels == LABELS


def test_daic_woz_keeps_the_split_that_spells_its_label_otherwise(daic):
    head = "Participant_ID,PHQ8_Binary,PHQ8_Score,Gender,PHQ8_Sleep\n"
    tables = {
        "train_split_Depression_AVEC2017.csv": head + "300,0,2,1,0\n301,1,14,0,3\n302,0,3,0,1\n",
        "dev_split_Depression_AVEC2017.csv": head + "303,1,12,1,2\n304,0,0,1,0\n399,1,20,0,3\n",
        "test_split_Depression_AVEC2017.csv": "participant_ID,Gender\n305,1\n306,0\n",
        "full_test_split.csv": "Participant_ID,PHQ_Binary,PHQ_Score,Gender\n305,1,11,1\n306,0,4,0",
    }
    paths = [put(daic, name, text) for name, text in tables.items()]
    for label in ("PHQ8_Binary", "PHQ_Binary"):
        corpus = read(daic, metadata=paths, label=label)
        assert corpus.labelling.labels == [*"0101010", None]
    assert corpus.columns["split"] == [*["train"] * 3, "dev", "dev", "test", "test", None]
    assert [table.unmatched_rows for table in corpus.side_tables] == [0, 1, 0, 0]
    assert corpus.unmatched == 1
    assert "read the column 'phq8_binary' as 'phq_binary'" in notes(corpus)

    put(daic, "full_test_split.csv", "Participant_ID,Depressed\n305,1\n306,0")
    with pytest.raises(hs.InputError, match=r"full_test_split.* no column 'phq8_binary'.*'depres"):
        read(daic, metadata=paths, label="PHQ8_Binary")


def test_coswara_equals_the_clean_copy(rows, clean, tmp_path):
    write_files(tmp_path, rows, lambda r: f"20200413/Xq{r.speaker}z/count-{r.name[4:]}")
    people = sorted({(f"Xq{row.speaker}z", row.label, "India") for row in rows})
    table = write_table(tmp_path / "combined_data.csv", [("id", "covid_status", "l_c"), *people])
    report = check(tmp_path, metadata=table)
    assert outcome(report) == outcome(clean)
    assert (report.data.label, report.data.group) == ("covid_status", "id")
    assert [(t.name, t.rows, t.unmatched_rows) for t in report.data.metadata] == [
        (str(table), 16, 0)
    ]


def test_asvspoof(tmp_path):
    tables = []
    for split in ("train", "dev"):
        names = [f"LA_{split[0].upper()}_{1138215 + n}" for n in range(16)]
        touch(tmp_path / f"ASVspoof2019_LA_{split}/flac", [f"{name}.flac" for name in names])
        kinds = [f"A0{n % 3 + 1} spoof" if n % 2 else "- bonafide" for n in range(16)]
        lines = [f"LA_007{n // 4} {names[n]} - {kinds[n]}\n" for n in range(16)]
        tables.append(put(tmp_path, f"ASVspoof2019.LA.cm.{split}.trl.txt", "".join(lines)))
    (tmp_path / "README.LA.txt").touch()
    with pytest.raises(hs.InputError, match=r"--metadata \S+dev.trl.txt --metadata \S+train.trl"):
        read(tmp_path)
    corpus = read(tmp_path, metadata=tables)
    assert (corpus.labelling.label, corpus.labelling.group) == ("column5", "column1")
    assert corpus.labelling.labels == ["bonafide", "spoof"] * 16
    assert corpus.columns["split"] == ["dev"] * 16 + ["train"] * 16

    for table in tables:
        table.write_text(table.read_text().replace("bonafide", "live"))
    with pytest.raises(hs.InputError, match=r"'column5' \('live' and 'spoof'\)"):
        read(tmp_path, metadata=tables)
    with pytest.raises(hs.InputError, match=r"speaker could be 'column1' \('LA_0070'.*--group"):
        read(tmp_path, metadata=tables, label="column5")
    assert read(tmp_path, metadata=tables, label="column5", group="none").labelling.group is None


def test_adress_takes_its_label_from_folders_and_its_speakers_from_tables(tmp_path):
    tables = []
    for name, numbers in (("cc", range(1, 4)), ("cd", range(79, 82))):
        touch(tmp_path / name, [f"S{n:03d}-{take}-20.wav" for n in numbers for take in (1, 2)])
        lines = "".join(f"S{n:03d} ; {n % 9 + 60} ; male ; {n % 7 + 20}\n" for n in numbers)
        tables.append(
            put(tmp_path, f"{name}_meta_data.txt", f"ID   ; age ; gender ; mmse\n{lines}")
        )
    corpus = read(tmp_path, metadata=tables, label="folder")
    assert corpus.labelling.groups[4:8] == ["S003", "S003", "S079", "S079"]


def test_a_workbook_with_a_sheet_for_each_class_and_one_of_remarks(daic):
    sheets = {
        name: [["Memory study"], [], [None, "Subject", "Sex"], *([None, n, "F"] for n in ids)]
        for name, ids in (("a", IDS[::2]), ("b", map(float, IDS[1::2])))
    }
    path = workbook(
        daic / "study.xlsx", Read_me=[["Column", "Means"], ["Born", "The year"]], **sheets
    )
    corpus = read(daic, metadata=path)
    assert (corpus.labelling.label, corpus.labelling.labels) == ("sheet", LABELS)
    assert corpus.labelling.groups == list(map(str, IDS))
    assert [(table.rows, table.unmatched_rows) for table in corpus.side_tables] == [(8, 0)]
    assert "[Read_me]" in notes(corpus)


def test_an_opendocument_sheet(daic):
    def cell(value):
        number = f'office:value-type="float" office:value="{value}"'
        kind = number if isinstance(value, int) else 'office:value-type="string"'
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    lines = [("id", "label"), *zip(IDS, LABELS, strict=True)]
    rows = "".join(f"<table:table-row>{''.join(map(cell, n))}</table:table-row>" for n in lines)
    with zipfile.ZipFile(daic / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="one">{rows}</table:table>')
    corpus = read(daic, metadata="a.ods")
    assert (corpus.labelling.labels, corpus.columns["id"][0]) == (LABELS, "300")


def test_a_spreadsheet_of_paths(daic):
    lines = [["File", "Label"], *([f"{n}_AUDIO.wav", "ab"[n % 2]] for n in IDS)]
    path = workbook(daic / "a.xlsx", remarks=[["Column", "Means"], ["x", "y"]], rows=lines)
    assert read(path).labelling.labels == LABELS


def test_a_merged_cell_holds_for_its_rows(daic):
    book = openpyxl.load_workbook(
        workbook(daic / "a.xlsx", one=[["label", "id"], *(["ab"[n > 303], n] for n in IDS)])
    )
    book.active.merge_cells("A2:A5")
    book.save(daic / "a.xlsx")
    assert read(daic, metadata="a.xlsx").labelling.labels == list("aaaabbbb")


def test_unlike_tables_stand_side_by_side_and_can_be_filtered(daic):
    sites = [("file", "site"), *((f"{n}_AUDIO.wav", "xy"[n > 303]) for n in IDS)]
    tables = [put(daic, "people.csv", TABLE), write_table(daic / "sites.csv", sites)]
    corpus = read(daic, metadata=tables, where="site=y")
    assert (corpus.labelling.labels, corpus.filtered) == (LABELS[4:], {"a": 2, "b": 2})


def test_a_side_table_that_names_files_is_not_the_table_of_paths(daic):
    lines = [("file", "label"), *((f"{n}_AUDIO.wav", "ab"[n % 2]) for n in IDS[:6])]
    corpus = read(daic, metadata=write_table(daic / "metadata.csv", lines))
    assert (corpus.labelling.labels, corpus.unmatched) == ([*LABELS[:6], None, None], 2)


def test_ids_that_start_again_in_each_split(tmp_path):
    touch(tmp_path, [f"{split}/{n}.wav" for split in ("test", "train") for n in (1, 2)])
    tables = [
        put(tmp_path, "train.csv", "id,label\n1,a\n2,b"),
        put(tmp_path, "test.csv", "id,label\n1,b\n2,a\n3,a"),
    ]
    assert read(tmp_path, metadata=tables).labelling.labels == list("baab")


def test_numbers_that_happen_to_match_are_not_guessed(tmp_path):
    touch(tmp_path, [f"{n}.wav" for n in range(1, 9)])
    lines = [(n, 9 - n, "ab"[n % 2]) for n in range(1, 9)]
    table = write_table(tmp_path / "a.csv", [("row", "subject", "label"), *lines])
    with pytest.raises(hs.InputError, match=r"two ways.*--metadata-key subject or --metadata-key"):
        read(tmp_path, metadata=table)
    assert read(tmp_path, metadata=table, metadata_key="Subject").labelling.labels == LABELS

    write_table(table, [("mmse", "subject", "label"), *((n, f"x{n}y", c) for n, _, c in lines)])
    with pytest.raises(hs.InputError, match=r"only by 'mmse'.*by chance"):
        read(tmp_path, metadata=table)


def test_take_numbers_are_not_taken_for_ids(tmp_path):
    touch(tmp_path, [f"{name}_{take}.wav" for name in ("ann", "bo", "cy") for take in (1, 2)])
    table = write_table(tmp_path / "a.csv", [("id", "label"), *enumerate(LABELS, 1)])
    with pytest.raises(hs.InputError, match="by chance"):
        read(tmp_path, metadata=table)


def test_a_template_or_a_named_part_settles_the_key(tmp_path):
    touch(tmp_path, [f"s{one}_v{other}.wav" for one in (1, 2, 3) for other in (1, 2, 3)])
    table = put(tmp_path, "a.csv", "id,label\n1,a\n2,b\n3,b")
    with pytest.raises(hs.InputError, match=r"two ways.*template"):
        read(tmp_path, metadata=table)
    for more in (
        {"metadata_key": "s{ID:02d}"},
        {"metadata_key": "id=who", "path_pattern": "s(?P<who>.)"},
    ):
        assert read(tmp_path, metadata=table, **more).labelling.labels == list("aaabbbbbb")

    put(tmp_path, "a.csv", "id,visit,label\n1,1,a\n1,2,b")
    corpus = read(tmp_path, metadata=table, metadata_key="s{id}_v{visit}")
    assert corpus.labelling.labels == ["a", "b", *[None] * 7]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TABLE + "300,b,60", {}, "lists '300' twice, with 'label' 'a' and 'b'"),
        (TABLE + "300,a,99", {"where": "age=60,61"}, "lists '300' twice, with 'age'"),
        (TABLE.replace("\n3", "\n7"), {}, r"No column of 'a.csv' names.*'300_P/300_AUDIO.wav'"),
        (TABLE, {"metadata_key": "{who}_AUDIO"}, "No side table has the columns"),
        (TABLE.replace(",", " ") + "308 60", {}, "Line 10 .* has 2 cells"),
        (TABLE.replace("301,b", '301,"b'), {}, "line 3 .* is never closed"),
        ("id,start,end\n" + "300,1,2\n" * 5, {}, "pass it as the source, with --audio-root"),
        (TABLE, {"metadata": "b.csv"}, "no file 'b.csv'"),
        (TABLE, {"metadata": None, "metadata_key": "id"}, "Add --metadata FILE"),
    ],
)
def test_a_doubtful_join_names_the_cause(content, options, message, daic):
    with pytest.raises(hs.InputError, match=message):
        read(daic, **{"metadata": put(daic, "a.csv", content)} | options)


def test_two_tables_that_disagree(daic):
    tables = [put(daic, "a.csv", TABLE), put(daic, "b.csv", "id,label\n300,a\n301,a")]
    with pytest.raises(hs.InputError, match=r"give '301_P/301_AUDIO.wav' the 'label' 'b' and 'a'"):
        read(daic, metadata=tables)


def test_a_dataset_is_joined_by_its_speakers(rows, tmp_path):
    people = sorted({(row.speaker, "xy"[row.speaker > "s07"]) for row in rows})
    table = write_table(tmp_path / "a.csv", [("Speaker", "label"), *people])
    with pytest.raises(hs.InputError, match="'source_label' or 'metadata_label'"):
        read(dataset_of(rows), metadata=table)
    corpus = read(dataset_of(rows), metadata=table, label="metadata_label")
    assert corpus.labelling.labels == ["x"] * 16 + ["y"] * 16
    assert corpus.labelling.group == "speaker"


def test_a_side_table_of_a_data_set_on_the_hub(rows, hub, tmp_path):
    people = sorted({(row.speaker, row.label) for row in rows})
    table = write_table(tmp_path / "people.csv", [("id", "label"), *people])
    buffer = io.BytesIO()
    dataset_of(rows).remove_columns("label").to_parquet(buffer, batch_size=4)
    hub.add("org/packed", {"data/train-0.parquet": buffer.getvalue()})
    corpus = read("org/packed", metadata=table, max_rows=16)
    assert (corpus.labelling.class_sizes, corpus.unmatched) == ({"case": 8, "control": 8}, 0)

    hub.add("org/loose", {row.name: row.data for row in rows} | {"a.csv": table.read_bytes()})
    with pytest.raises(hs.InputError, match=r"hf-spurious check org/loose --metadata a\.csv"):
        read("org/loose")
    assert read("org/loose", metadata="a.csv").labelling.labels == [row.label for row in rows]


def test_metadata_beside_a_tar(rows, tmp_path):
    with tarfile.open(tmp_path / "audio.tar", "w") as archive:
        for row in rows:
            member = tarfile.TarInfo(f"clips/{row.name}")
            member.size = len(row.data)
            archive.addfile(member, io.BytesIO(row.data))
    write_table(tmp_path / "metadata.csv", table_of(rows))
    corpus = read(tmp_path)
    assert [audio for audio, _ in corpus.read()] == [row.data for row in rows]
    assert corpus.labelling.labels == [row.label for row in rows]
    with pytest.raises(hs.InputError, match=r"--metadata \S+metadata.csv"):
        read(tmp_path / "audio.tar")


def test_the_command_in_the_error_runs_and_shows_what_is_unmatched(daic):
    put(daic, "meta data.csv", TABLE.replace("307", "399"))
    with pytest.raises(hs.InputError) as error:
        read(daic)
    command = shlex.split(str(error.value).split("hf-spurious ")[1].splitlines()[0])
    shown = CliRunner().invoke(app, [*command, "--dry-run"]).output
    assert "by 'participant_id'" in shown
    assert "1 of its 8 rows" in shown
    assert "Found no row there for 1 recording" in shown
