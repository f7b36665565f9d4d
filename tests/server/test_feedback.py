import stat

import pytest
from server_helpers import ANALYZE, SUGGEST, error_type, request

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.server import feedback
from sibyl_hf.server.feedback import FeedbackFile


def suggestion(text, **scores):
    attributes = {name: {"summaryScore": {"value": value}} for name, value in scores.items()}
    return {"comment": {"text": text}, "attributeScores": attributes}


def corals(text, action):
    """What Coral sends once a moderator has approved or rejected a comment."""
    context = {"entries": [{"text": '{"coral_comment_id": "17"}'}]}
    fields = {"context": context, "languages": ["en"], "communityId": "Coral:forum", "clientToken": "comment:17"}
    return suggestion(text, **{action: 1}) | fields


def stored(path):
    rows = open_source(str(path)).dataset()
    return list(zip(rows["text"], rows["label"], strict=True))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.jsonl"


def test_decisions_become_rows_that_train_reads(start, path):
    server = start(feedback=FeedbackFile(path))
    awkward = '=1+1 "quoted"\nnext\u2028line 😀'
    for body in (
        corals("Nice shot.", "APPROVED"),
        corals("You fool.", "DELETED"),
        suggestion(awkward, TOXICITY=0.8),
        suggestion("Rude but allowed.", TOXICITY_EXPERIMENTAL=0, INSULT=1),
        suggestion("Watch your back.", THREAT=1),
        suggestion("No threat, and no decision.", THREAT=0),
        suggestion("Private.", TOXICITY=1) | {"doNotStore": True},
    ):
        answer = server.post(SUGGEST, json=body)
        assert (answer.status_code, answer.json().get("clientToken")) == (200, body.get("clientToken"))
    server.post(ANALYZE, json=request("Only analysed."))
    assert stored(path) == [
        ("Nice shot.", "non-toxic"),
        ("You fool.", "toxic"),
        (awkward, "toxic"),
        ("Rude but allowed.", "non-toxic"),
        ("Watch your back.", "toxic"),
    ]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_nothing_is_stored_unless_a_file_is_named(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert server.post(SUGGEST, json=corals("You fool.", "DELETED")).is_success
    assert not list(tmp_path.iterdir())
    assert 'sibyl_feedback_total{outcome="not_wanted"} 1.0' in server.get("/metrics").text


def test_refused_feedback_is_not_stored(start, path):
    server = start(feedback=FeedbackFile(path), origins=["https://forum.example"])
    good = suggestion("You fool.", TOXICITY=1)
    refusals = [
        server.post(SUGGEST, json=good, params={"key": "wrong"}),
        server.post(SUGGEST, json=good, headers={"origin": "https://other.example"}),
        server.post(SUGGEST, json=suggestion("", TOXICITY=1)),
        server.post(SUGGEST, json=suggestion("You fool.")),
        server.post(SUGGEST, json=suggestion("You fool.", TOXICITY=7)),
    ]
    expected = ["INVALID_API_KEY", "ORIGIN_NOT_ALLOWED", "COMMENT_EMPTY", "MISSING_ATTRIBUTES", "INVALID_REQUEST"]
    assert list(map(error_type, refusals)) == expected
    assert path.read_text() == ""
    assert server.post(SUGGEST, json=good, headers={"origin": "https://forum.example"}).is_success


def test_earlier_rows_survive_and_the_file_can_be_moved_away(path):
    path.write_text('{"text": "Old.", "label": "toxic"}')
    file = FeedbackFile(path)
    file.add("New.", is_toxic=False)
    moved = path.rename(path.with_name("january.jsonl"))
    file.add("Newer.", is_toxic=True)
    assert (stored(moved), stored(path)) == ([("Old.", "toxic"), ("New.", "non-toxic")], [("Newer.", "toxic")])


def test_a_full_file_is_an_error_and_stays_whole(start, path, monkeypatch, caplog):
    monkeypatch.setattr(feedback, "MAX_FILE_BYTES", 100)
    server = start(feedback=FeedbackFile(path))
    statuses = [server.post(SUGGEST, json=corals("You fool.", "DELETED")).status_code for _ in range(2)]
    assert (statuses, stored(path)) == ([200, 507], [("You fool.", "toxic")])
    assert "limit" in caplog.text and "fool" not in caplog.text


@pytest.mark.parametrize("name", ["decisions.csv", "decisions.jsonl.gz"])
def test_only_json_lines_can_be_added_to(tmp_path, name):
    with pytest.raises(InputError, match=r"\.jsonl"):
        FeedbackFile(tmp_path / name)
    assert not list(tmp_path.iterdir())
