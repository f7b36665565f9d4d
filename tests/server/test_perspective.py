import json

import httplib2
import pytest
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from hypothesis import given
from hypothesis import strategies as st
from server_helpers import ANALYZE, GERMAN, INSULT_IN_GERMAN, KEY, RUSSIAN_INSULT, error_type, request, summary

from sibyl_hf import PerspectiveScorer, ToxicityDetector

ATTRIBUTES = ["TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT"]
NO_LANGUAGE = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def coral_rejects(server, text, language, model="TOXICITY"):
    """Coral's request, and its reading of the answer: the comment passes on any error."""
    body = {"comment": {"text": text}, "languages": [language], "doNotStore": True, "requestedAttributes": {model: {}}}
    response = server.post(ANALYZE, content=json.dumps(body), headers={"content-type": "application/json"})
    return response.is_success and summary(response, model) > 0.8


def test_googles_client_works_unmodified(server):
    client = build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=KEY,
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        http=httplib2.Http(proxy_info=None),
    )
    body = request("You moron.", requestedAttributes=dict.fromkeys(ATTRIBUTES, {}), clientToken="t", doNotStore=True)
    answer = client.comments().analyze(body=body).execute()
    scores = {name: entry["summaryScore"]["value"] for name, entry in answer["attributeScores"].items()}
    assert scores == dict(zip(ATTRIBUTES, [0.9, 0.02, 0.01, 0.9, 0.01, 0.01], strict=True))
    assert answer["clientToken"] == "t"

    feedback = {"comment": {"text": GERMAN}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}}}}
    answer = client.comments().suggestscore(body=feedback | {"clientToken": "u", "languages": ["en"]}).execute()
    assert answer == {"detectedLanguages": ["de"], "requestedLanguages": ["en"], "clientToken": "u"}

    with pytest.raises(HttpError, match="does not support request languages: de") as raised:
        client.comments().analyze(body=request(GERMAN)).execute()
    assert raised.value.error_details[0]["errorType"] == NO_LANGUAGE
    assert raised.value.error_details[0]["languageNotSupportedByAttributeError"]["detectedLanguages"] == ["de"]


@pytest.mark.parametrize("site", ["en", "de", "es", "fr", "pt-BR", "", "no such language"])
def test_coral_catches_an_english_insult_whatever_the_sites_language(server, site):
    assert coral_rejects(server, "You are a moron.", site)
    assert coral_rejects(server, "moron", site, "TOXICITY@6")
    assert coral_rejects(server, INSULT_IN_GERMAN, site)
    assert not coral_rejects(server, "Thank you for the lovely photo.", site)


def test_half_an_emoji_does_not_get_a_comment_past_coral(server):
    assert coral_rejects(server, "You are a moron \ud83d", "en")


@pytest.mark.parametrize("languages", [[], ["en"], ["de"], ["en", "de"]])
@pytest.mark.parametrize("text", [GERMAN, RUSSIAN_INSULT])
def test_a_comment_that_was_not_read_never_gets_a_low_score(server, text, languages):
    response = server.post(ANALYZE, json=request(text, languages=languages))
    assert (response.status_code, error_type(response)) == (400, NO_LANGUAGE)


def test_an_undetected_language_is_the_sites(server):
    assert error_type(server.post(ANALYZE, json=request("12345 :-)", languages=["de"]))) == NO_LANGUAGE
    answer = server.post(ANALYZE, json=request("12345 :-)")).json()
    assert "attributeScores" in answer and "detectedLanguages" not in answer


def test_the_answer_names_the_language_found_and_the_language_read(server):
    def languages(text, **fields):
        answer = server.post(ANALYZE, json=request(text, **fields)).json()
        return answer["detectedLanguages"], answer["languages"]

    assert languages("Thank you for the lovely photo.", languages=["de"]) == (["en"], ["en"])
    assert languages("Thank you for the lovely photo.", languages="en-GB") == (["en"], ["en-GB"])
    assert languages(INSULT_IN_GERMAN) == (["de"], ["en"])
    assert summary(server.post(ANALYZE, json=request("sooo gud lol", languages=["en"]))) == 0.01


def test_a_model_may_declare_other_languages(start):
    german = start(options={"languages": ["en", "de"]})
    assert german.post(ANALYZE, json=request(GERMAN)).json()["languages"] == ["de"]
    assert error_type(german.post(ANALYZE, json=request(RUSSIAN_INSULT))) == NO_LANGUAGE


def test_an_operator_may_trust_the_requests_language(start):
    trusting = start(trust_languages=True)
    answer = trusting.post(ANALYZE, json=request(GERMAN, languages=["en"])).json()
    assert "attributeScores" in answer and "detectedLanguages" not in answer
    assert error_type(trusting.post(ANALYZE, json=request(GERMAN))) == NO_LANGUAGE


def test_variants_of_an_attribute_are_answered_under_their_own_names(server):
    names = ["TOXICITY@6", "TOXICITY_EXPERIMENTAL", "INSULT_EXPERIMENTAL@2"]
    response = server.post(ANALYZE, json=request("You moron.", requestedAttributes=dict.fromkeys(names, {})))
    assert [summary(response, name) for name in names] == [0.9] * 3


def test_an_attribute_that_the_model_lacks_gets_no_score(start):
    def attributes(server, names, **fields):
        response = server.post(ANALYZE, json=request("Hi", requestedAttributes=dict.fromkeys(names, {}), **fields))
        return list(response.json().get("attributeScores", [])) if response.is_success else error_type(response)

    plain = start(lambda texts: [0.3] * len(texts))
    assert attributes(plain, ["TOXICITY", "THREAT"]) == "UNKNOWN_ATTRIBUTE"
    assert attributes(plain, ["TOXICITY", "THREAT", "SPAM"], dropUnsupportedAttributes=True) == ["TOXICITY"]
    dropping = start(drop_unsupported_attributes=True)
    assert attributes(dropping, ["SEXUALLY_EXPLICIT", "THREAT"]) == ["THREAT"]
    assert attributes(dropping, ["SEXUALLY_EXPLICIT"]) == "UNKNOWN_ATTRIBUTE"


def test_scores_are_left_out_when_the_client_asks(server):
    below = request("Nice photo", requestedAttributes={"TOXICITY": {"scoreThreshold": 0.9}})
    assert server.post(ANALYZE, json=below).json().keys() <= {"languages", "detectedLanguages"}
    foreign = request(GERMAN, dropUnsupportedAttributes=True)
    assert server.post(ANALYZE, json=foreign).json() == {"detectedLanguages": ["de"]}


def spans_of(server, text):
    answer = server.post(ANALYZE, json=request(text, spanAnnotations=True)).json()
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    return [(span["begin"], span["end"], span["score"]["value"]) for span in spans]


def test_spans_are_sentences_in_utf16(server):
    assert spans_of(server, "Nice 😀 photo. You are a moron.") == [(0, 14, 0.01), (15, 31, 0.9)]


def test_a_foreign_sentence_gets_no_span(server):
    assert spans_of(server, INSULT_IN_GERMAN) == [(INSULT_IN_GERMAN.index("You"), len(INSULT_IN_GERMAN), 0.9)]


def test_the_quickstarts_unquoted_keys_and_snake_case_are_read(server):
    body = '{comment: {text: "what a moron"}, languages: ["en"], requested_attributes: {TOXICITY:{}} }'
    assert summary(server.post(ANALYZE, content=body)) == 0.9


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (request(""), "COMMENT_EMPTY"),
        ({}, "COMMENT_EMPTY"),
        (request("é" * 10_241), "COMMENT_TOO_LONG"),
        (request("a", requestedAttributes={}), "MISSING_ATTRIBUTES"),
        (request("a", requestedAttributes={"SPAM": {}}), "UNKNOWN_ATTRIBUTE"),
        (request("a", requestedAttributes={"TOXICITY": {"scoreType": "RAW"}}), "INVALID_REQUEST"),
        (request("a", comment={"text": "a", "type": "HTML"}), "INVALID_REQUEST"),
        (request(7), "INVALID_REQUEST"),
        ([], "INVALID_REQUEST"),
        (b"{comment", "INVALID_REQUEST"),
        (b"\xff", "INVALID_REQUEST"),
        pytest.param(b"[" * 100_000, "INVALID_REQUEST", id="nested"),
    ],
)
def test_bad_requests_get_perspectives_error(server, body, expected):
    response = server.post(ANALYZE, content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == response.json()["error"]["code"] == 400
    assert (response.json()["error"]["status"], error_type(response)) == ("INVALID_ARGUMENT", expected)


_ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=30)
_ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | _ANY_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_ANY_TEXT, inner, max_size=2),
    max_leaves=3,
)


@given(text=_ANY_TEXT, field=st.sampled_from(["languages", "clientToken", "requestedAttributes"]), value=_ANY_JSON)
def test_no_request_breaks_the_server(server, text, field, value):
    for body in (request(text, spanAnnotations=True), request(GERMAN, **{field: value})):
        assert server.post(ANALYZE, content=json.dumps(body)).status_code in (200, 400)


def test_our_own_scorer_can_use_it(server):
    scorer = PerspectiveScorer(KEY, url=server.url, attributes=["THREAT"], queries_per_second=1000)
    results = ToxicityDetector(scorer, method="base")(["You moron.", "Thanks.", GERMAN])
    assert [result["label"] for result in results] == ["toxic", "non-toxic", "unknown"]
    assert results[0]["attributes"] == {"TOXICITY": 0.9, "THREAT": 0.01}
    # A foreign quotation can be a window of an English text, and must not end the run.
    assert scorer.score([GERMAN]) == [{"TOXICITY": 0.01, "THREAT": 0.01}]
