import inspect

import pytest
from corpora import check, dataset_of, make_rows

import hf_spurious as hs
from hf_spurious.cli.check import check as command


def test_single_settings_override_the_file(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_bytes("Folds = 5\r\nchunk-seconds = 2\r\nseeds = 3\r\n".encode("utf-8-sig"))
    assert hs.Settings.load(path, seeds=4) == hs.Settings(folds=5, chunk_seconds=2, seeds=4)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"folds": 2}, "folds cannot be 2.*greater than or equal to 3"),
        ({"speech_threshold": 1.5}, "speech_threshold cannot be 1.5"),
        ({"speech_threshold": 0.01}, "Lower silence_threshold too"),
        ({"chunk_seconds": float("nan")}, "chunk_seconds cannot be nan"),
        ({"guard_after": True}, "guard_after cannot be True. Give a number"),
        ({"fold": 5}, "no setting 'fold'. Use one of: folds"),
        ({"foreground": "music"}, "'speech' or 'sound'"),
        ({"probes": "cnn,psychic"}, "no probe 'psychic'. Choose from: cnn"),
        ({"jobs": 0}, "jobs cannot be 0"),
        ({"device": "abacus"}, "Cannot use the device 'abacus'"),
        ({"settings": "absent.toml"}, "Cannot read the settings file"),
    ],
)
def test_a_bad_setting_is_refused_before_the_data_is_opened(values, message):
    with pytest.raises(hs.InputError, match=message):
        check("absent", **values)


@pytest.mark.parametrize(
    "changed",
    [
        {"speech_threshold": 0.9},
        {"silence_threshold": 0.2},
        {"guard_before": 0.3},
        {"guard_after": 0.4},
        {"min_gap": 0.8},
        {"chunk_seconds": 0.25},
        {"channels": 8},
        {"projection_size": 8},
        {"patience": 1},
        {"max_epochs": 1},
        {"folds": 4},
        {"seeds": 1},
        {"seed": 1},
    ],
    ids=str,
)
def test_each_setting_reaches_the_result(changed, unconfounded):
    source, usual = unconfounded
    assert check(source, **changed).probes["cnn"] != usual.probes["cnn"]


@pytest.fixture(scope="module")
def unconfounded():
    source = dataset_of(make_rows(speakers=16, takes=3, seconds=1))
    return source, check(source)


def test_each_setting_has_a_flag():
    assert set(hs.Settings.model_fields) <= set(inspect.signature(command).parameters)


def test_a_report_holds_what_repeats_it(folder, clean):
    assert hs.check(folder, **clean.settings) == clean
