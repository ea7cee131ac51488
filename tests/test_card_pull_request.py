"""`card --pr`, with the real client and a Hub on loopback."""

import pytest
from corpora import check, outcome
from huggingface_hub import constants
from loopback_hub import PullRequest, Reply
from test_card import HUB, STORED, arguments, changed, entries, invoke

from hf_spurious import Report
from hf_spurious.card import UploadError, open_pull_request, update_text
from hf_spurious.card.pull_request import TITLE
from hf_spurious.card.section import update_bytes
from hf_spurious.errors import PublicError

REPORT = changed(hub=HUB)
CARD = b"---\r\nlanguage: [no, en]  # kept\r\n---\r\n# Title"


@pytest.fixture
def hub(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_owner")
    return hub


@pytest.fixture
def repo(hub):
    return hub.add(HUB.repo, {"README.md": CARD, "data.csv": b"a"})


def once(hub, path, fault):
    def at_first_call(call):
        if path in call.path:
            hub.faults.remove(at_first_call)
            return fault(call)
        return None

    hub.faults.append(at_first_call)


def splits(repo, number=1):
    card = repo.files(f"refs/pr/{number}")["README.md"].decode()
    return [entry["key"]["split"] for entry in entries(card)]


def test_it_opens_a_pull_request_on_the_exact_bytes_and_leaves_main(hub, repo):
    head = repo.refs["main"]
    result = invoke("card", STORED / "report-1.json", "--pr", "--repo", HUB.repo)
    assert result.stdout == f"{hub.url}/datasets/org/name/discussions/1\n"
    assert repo.refs["main"] == head
    assert repo.files("refs/pr/1") == {"README.md": update_bytes(CARD, changed()), "data.csv": b"a"}
    assert f'"parentCommit": "{head}"'.encode() in hub.calls[-1].body


@pytest.mark.parametrize("path", ["whoami", "discussions"])
@pytest.mark.parametrize(
    "reply", [Reply({}, 404, {"X-Error-Code": "RepoNotFound"}), Reply({}, 501)]
)
def test_a_server_that_cannot_list_our_pull_requests_gets_a_new_one(hub, repo, path, reply):
    hub.faults.append(lambda call: path in call.path and reply)
    assert open_pull_request(REPORT) == f"{hub.url}/datasets/org/name/discussions/1"
    assert repo.files("refs/pr/1")["README.md"] == update_bytes(CARD, REPORT)
    assert repo.files()["README.md"] == CARD


def test_a_data_set_with_no_card_gets_a_whole_one(hub):
    repo = hub.add(HUB.repo, {"data.csv": b"a"})
    open_pull_request(REPORT)
    assert repo.files("refs/pr/1")["README.md"].decode() == update_text(None, REPORT)


def test_our_open_pull_request_is_updated_and_keeps_its_entries(repo):
    urls = {open_pull_request(changed(REPORT, split=name)) for name in ("train", "test")}
    head = repo.refs["refs/pr/1"]
    urls.add(open_pull_request(changed(REPORT, split="test")))
    assert (len(urls), len(repo.pull_requests)) == (1, 1)
    assert (splits(repo), repo.refs["refs/pr/1"]) == (["train", "test"], head)


@pytest.mark.parametrize(
    "other",
    [
        PullRequest(1, TITLE, "guest"),
        PullRequest(1, TITLE, "owner", "closed"),
        PullRequest(1, "Run hf-spurious before a release", "owner"),
    ],
)
def test_no_other_pull_request_is_touched_even_if_the_hub_ignores_our_filter(hub, repo, other):
    hub.faults.append(lambda call: call.query.clear() if "discussions" in call.path else None)
    repo.pull_requests.append(other)
    head = repo.push(repo.files(), "refs/pr/1")
    assert open_pull_request(REPORT).endswith("/discussions/2")
    assert repo.refs["refs/pr/1"] == head


def test_with_nothing_to_change_there_is_no_pull_request(repo):
    repo.push({"README.md": update_bytes(CARD, REPORT)})
    assert open_pull_request(REPORT) is None
    assert not repo.pull_requests
    open_pull_request(changed(REPORT, split="test"))
    assert open_pull_request(REPORT) is None


@pytest.mark.parametrize("reply", [Reply(b"<html>", 504), Reply(b"{}" * 50, is_cut=True)])
def test_a_lost_answer_makes_no_second_pull_request(hub, repo, reply):
    once(hub, "/commit/", lambda call: hub.answer(call) and reply)
    assert open_pull_request(REPORT).endswith("/discussions/1")
    assert len(repo.pull_requests) == 1


@pytest.mark.parametrize("path", ["whoami", "discussions", "resolve", "validate-yaml", "/commit/"])
def test_a_passing_error_is_waited_out(hub, repo, path):
    once(hub, path, lambda _: Reply(b"<html>", 502))
    assert open_pull_request(REPORT).endswith("/discussions/1")
    assert not hub.faults


def test_an_entry_that_another_job_adds_meanwhile_stays(hub, repo):
    open_pull_request(changed(REPORT, split="train"))
    theirs = update_bytes(repo.files("refs/pr/1")["README.md"], changed(REPORT, split="dev"))
    once(hub, "validate-yaml", lambda _: repo.push({"README.md": theirs}, "refs/pr/1") and None)
    open_pull_request(changed(REPORT, split="test"))
    assert splits(repo) == ["train", "dev", "test"]


@pytest.mark.parametrize(
    ("token", "fault", "message"),
    [
        ("", None, "needs a token"),
        ("hf_expired", None, "refused your token"),
        ("hf_own\u200ber", None, "Copy it again"),
        ("hf_owner", ("/commit/", Reply({"error": "Not hf_owner"}, 403)), "write access"),
        ("hf_owner", ("/commit/", Reply({"error": "hf_owner"}, 500)), "error 500"),
        ("hf_owner", ("/commit/", Reply(b"{}" * 50, is_cut=True)), "did not get through"),
        ("hf_owner", ("org/name", Reply({}, 404, {"X-Error-Code": "RepoNotFound"})), "no data"),
        ("hf_owner", ("validate-yaml", Reply({"errors": [{"message": "x"}]}, 400)), "YAML"),
    ],
)
def test_a_failure_says_how_to_try_again_and_hides_the_token(
    hub, repo, monkeypatch, token, fault, message
):
    monkeypatch.setenv("HF_TOKEN", token)
    hub.faults.append(lambda call: fault[1] if fault and fault[0] in call.path else None)
    monkeypatch.chdir(STORED)
    result = invoke("card", "report-1.json", "--pr", "--repo", HUB.repo)
    assert (result.exit_code, repo.pull_requests) == (2, [])
    assert message in result.stderr
    assert "hf-spurious card report-1.json --pr --repo org/name" in result.stderr
    assert "hf_" not in result.output


def test_offline_is_a_public_error_with_no_path(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UploadError, match=r"(?s)HF_HUB_OFFLINE.*card REPORT_JSON --pr"):
        open_pull_request(REPORT, token="hf_guest\n")


@pytest.mark.parametrize(
    ("card", "message"), [(b"<!-- hf-spurious:end -->", "broken"), (b"caf\xe9", "not in UTF-8")]
)
def test_a_card_that_cannot_be_updated_gets_no_pull_request(repo, card, message):
    repo.push({"README.md": card})
    with pytest.raises(PublicError, match=message):
        open_pull_request(REPORT)
    assert not repo.pull_requests


def test_a_check_on_the_hub_is_proposed_and_its_command_repeats_it_after_a_change(hub, folder):
    repo = hub.add(HUB.repo, {path.name: path.read_bytes() for path in folder.iterdir()})
    options = {"where": "label=case,control", "label_map": {"case": "a, b"}, "max_rows": 24}
    report = check(HUB.repo, probes="conditions", **options)
    open_pull_request(report)
    assert "a sample of" in repo.files("refs/pr/1")["README.md"].decode()
    repo.push({"README.md": b"The data is gone."})
    result = invoke("check", *arguments(report), "--jobs", 1, "--json")
    again = Report.model_validate_json(result.stdout)
    assert outcome(again) == outcome(report)
    assert again.to_card() == report.to_card()
