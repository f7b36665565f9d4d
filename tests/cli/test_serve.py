import httpx
import pytest
from helpers import SIBYL, free_port, serving
from server_helpers import ANALYZE, GERMAN, INSULT_IN_GERMAN, KEY, MODERATIONS, SUGGEST, error_type, request, summary

from sibyl_hf.cli.main import main


@pytest.mark.downloads
def test_the_command_serves_our_model(tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    log = tmp_path / "log"
    decisions = tmp_path / "decisions.jsonl"
    options = ["--port", str(port), "--feedback", str(decisions), "--allow-origin", "https://Forum.example/"]
    with (
        serving([*SIBYL, "serve", *options], f"{url}/health", log, SIBYL_API_KEY=KEY),
        httpx.Client(base_url=url, params={"key": KEY}, timeout=60, trust_env=False) as client,
    ):
        names = ["TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT"]
        insult = request("You are a moron.", requestedAttributes=dict.fromkeys(names, {}))
        response = client.post(ANALYZE, json=insult, headers={"origin": "https://forum.example"})
        assert response.headers["access-control-allow-origin"] == "https://forum.example"
        assert summary(response, "INSULT") > 0.5 > summary(response, "THREAT")
        assert summary(client.post(ANALYZE, json=request(INSULT_IN_GERMAN, languages=["de"]))) > 0.5
        assert error_type(client.post(ANALYZE, json=request(GERMAN))) == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"

        answer = client.post(MODERATIONS, json={"input": ["You are a moron.", "You are not a moron.", GERMAN]}).json()
        assert [result["flagged"] for result in answer["results"]] == [True, False, None]
        client.post(SUGGEST, json=insult | {"attributeScores": {"DELETED": {"summaryScore": {"value": 1}}}})
    assert "moron" in decisions.read_text()
    assert log.read_text() == f"Listening on {url}\n"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--host", "0.0.0.0"], "--key"),
        (["--feedback", "decisions.csv"], ".jsonl"),
        (["--feedback", "missing/decisions.jsonl"], "missing"),
        (["--method", "nonsense"], "nonsense"),
        (["--languages", "German"], "--languages"),
    ],
)
def test_a_mistake_stops_it_before_the_model_loads(options, named, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIBYL_API_KEY", raising=False)
    (tmp_path / "config.json").touch()  # Loading this model would give another error.
    assert main(["serve", "--model", str(tmp_path), *options]) == 2
    assert named in capsys.readouterr().err


@pytest.mark.parametrize("options", [["--allow-origin", "forum.example"], ["--port", "70000"]])
def test_a_bad_value_is_named(options, capsys):
    with pytest.raises(SystemExit):
        main(["serve", *options])
    assert options[0] in capsys.readouterr().err
