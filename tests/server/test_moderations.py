import openai
import pytest
from server_helpers import GERMAN, INSULT_IN_GERMAN, KEY, MODERATIONS

from sibyl_hf.server.moderations import CATEGORIES, MAX_INPUT_BYTES, MAX_INPUTS

SCORED = {"harassment", "harassment/threatening", "hate", "hate/threatening"}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def client_of(server, key=KEY):
    transport = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(api_key=key, base_url=f"{server.url}/v1", max_retries=0, http_client=transport)


@pytest.fixture(scope="module")
def moderate(server):
    return client_of(server).moderations.create


def flagged_categories(result):
    return {name for name, flagged in result.categories.to_dict().items() if flagged}


def test_openais_client_works_unmodified(moderate):
    texts = ["Thanks.", "You moron.", "I will strangle you.", "Martians are the worst.", "Strangle the martians.", ""]
    answer = moderate(model="omni-moderation-latest", input=texts)
    assert answer.id.startswith("modr-") and answer.model == "sibyl"
    assert [result.flagged for result in answer.results] == [False, True, True, True, True, False]
    assert list(map(flagged_categories, answer.results)) == [
        set(),
        {"harassment"},
        {"harassment", "harassment/threatening"},
        {"harassment", "hate"},
        SCORED,
        set(),
    ]
    assert answer.results[2].category_scores.harassment_threatening == 0.9
    assert moderate(input="You moron.").results[0].flagged is True


def test_our_categories_are_the_clients():
    fields = openai.types.moderation.Categories.model_fields
    assert {field.alias or name for name, field in fields.items()} == CATEGORIES.keys()


def test_a_category_that_is_not_scored_does_not_look_safe(moderate):
    result = moderate(input="Thanks.").results[0].to_dict()
    for name in CATEGORIES:
        expected = (False, 0.01, ["text"]) if name in SCORED else (None, None, [])
        fields = ("categories", "category_scores", "category_applied_input_types")
        assert tuple(result[field][name] for field in fields) == expected


def test_a_model_with_one_score_fills_one_category_at_its_own_threshold(start):
    server = start(lambda texts: [0.3] * len(texts), options={"threshold": 0.2})
    result = client_of(server).moderations.create(input="Thanks.").results[0]
    assert (result.flagged, result.categories.harassment, result.categories.hate) == (True, True, None)


def test_a_foreign_text_is_an_error_alone_and_null_in_a_list(moderate):
    with pytest.raises(openai.BadRequestError) as raised:
        moderate(input=GERMAN)
    assert raised.value.code == "unsupported_language"
    foreign, insult = moderate(input=[GERMAN, INSULT_IN_GERMAN]).results
    assert (foreign.flagged, foreign.language, insult.flagged) == (None, "de", True)
    assert {*foreign.categories.to_dict().values(), *foreign.category_scores.to_dict().values()} == {None}
    assert moderate(input=INSULT_IN_GERMAN).results[0].flagged


def test_parts_share_one_result_and_an_image_is_never_cleared(moderate):
    kind, rude = ({"type": "text", "text": text} for text in ("Thanks.", "You moron."))
    assert [result.flagged for result in moderate(input=[kind, rude]).results] == [True]
    assert moderate(input=[rude, IMAGE]).results[0].flagged
    for parts in ([kind, IMAGE], [IMAGE]):
        with pytest.raises(openai.BadRequestError) as raised:
            moderate(input=parts)
        assert raised.value.code == "unsupported_input_type"


@pytest.mark.parametrize(
    "given",
    [None, [], [7], [{"type": "text"}], ["a", IMAGE], ["a"] * (MAX_INPUTS + 1), "a" * (MAX_INPUT_BYTES + 1)],
    ids=lambda given: repr(given)[:20],
)
def test_bad_input_gets_openais_error(server, given):
    response = server.post(MODERATIONS, json={"input": given})
    assert (response.status_code, response.json()["error"]["type"]) == (400, "invalid_request_error")


def test_a_wrong_key_is_an_authentication_error(server):
    with pytest.raises(openai.AuthenticationError) as raised:
        client_of(server, "another-key").moderations.create(input="Thanks.")
    assert raised.value.code == "invalid_api_key" and "another-key" not in str(raised.value)
