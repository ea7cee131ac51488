import pytest
from corpora import check


def test_speechocean_is_flagged(recordings):
    report = check(recordings / "speechocean", seeds=10, jobs=2)
    assert (report.verdict, report.data.group, report.data.groups) == ("flagged", "speaker_id", 80)
    assert report.probes["cnn"].auc == pytest.approx(0.8, abs=0.06)


def test_commands_are_too_tightly_trimmed(recordings):
    report = check(recordings / "commands")
    assert report.verdict == "inconclusive"
    assert "under 0.25 s of non-speech" in report.reasons[0]


def test_wakewords_are_flagged_by_inferred_clusters(recordings):
    report = check(recordings / "wakewords")
    assert report.data.grouping == "cluster"
    assert report.verdict == "flagged"
    assert report.probes["cnn"].auc > 0.75


def test_sounds_with_no_talk_are_inconclusive(recordings):
    assert check(recordings / "sounds").verdict == "inconclusive"
