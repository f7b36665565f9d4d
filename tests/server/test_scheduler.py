from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from server_helpers import GERMAN, INSULT_IN_GERMAN, SteppedScorer, by_keywords, long_comment, wait_until

from sibyl_hf import ToxicityDetector
from sibyl_hf.server.scheduler import QueueFullError, Scheduler
from sibyl_hf.server.turns import LONG_LANE_BYTES
from sibyl_hf.toxicity.scorers import ScorerError

TEXTS = ["", " ", "Thanks.", "You moron.", "You are not a moron.", GERMAN, INSULT_IN_GERMAN]
TEXTS.append(f"{long_comment('garden')[:3000]} You moron.")
OPTIONS = [{}, {"method": "m1.2"}, {"explain": False}, {"threshold": 0.95}]


@pytest.fixture
def scorer():
    return SteppedScorer()


@pytest.fixture
def held(scorer):
    """A scheduler with room for eight jobs, whose turns the test lets pass."""
    scorer.hold()
    with Scheduler(ToxicityDetector(scorer, method="base", explain=False), capacity=8) as scheduler:
        yield scheduler
        scorer.release()


@given(st.lists(st.tuples(st.lists(st.sampled_from(TEXTS), max_size=4), st.sampled_from(OPTIONS)), max_size=5))
def test_callers_on_many_threads_get_what_the_detector_gives(jobs):
    detector = ToxicityDetector(by_keywords, method="base")
    with Scheduler(detector) as scheduler, ThreadPoolExecutor(5) as threads:
        results = list(threads.map(lambda job: scheduler(job[0], **job[1]), jobs))
    assert results == [detector(texts, **options) for texts, options in jobs]


@pytest.mark.parametrize(
    "texts", [[long_comment("garden")], [f"This is row {row}." for row in range(2500)]], ids=["comment", "file"]
)
def test_a_short_comment_waits_one_turn_behind_long_jobs(held, scorer, texts):
    long_jobs = [held.submit(texts) for _ in range(7)]
    wait_until(lambda: scorer.batches)
    short = held.submit(["You moron."])
    scorer.step()
    scorer.step()
    assert short.result(10)[0]["label"] == "toxic"
    assert not any(job.done() for job in long_jobs)
    assert all(sum(map(len, batch)) < 3 * LONG_LANE_BYTES for batch in scorer.batches)


def test_waiting_comments_share_a_batch(held, scorer):
    held.submit(["The first."])
    wait_until(lambda: scorer.batches)
    jobs = [held.submit([f"This is comment {number}."]) for number in range(7)]
    scorer.release()
    assert all(job.result(10) for job in jobs)
    assert list(map(len, scorer.batches)) == [1, 7]


def test_short_comments_are_served_in_order_of_arrival(held, scorer):
    held.submit(["The first."])
    wait_until(lambda: scorer.batches)
    texts = ["This is a nice photo" + " too" * size for size in (9, 1, 5)]
    jobs = [held.submit([text]) for text in texts]
    scorer.release()
    assert all(job.result(10) for job in jobs) and scorer.batches[1] == texts


def test_once_callers_give_up_the_newest_comments_go_first(scorer):
    scorer.hold()
    with Scheduler(ToxicityDetector(scorer, method="base", explain=False)) as scheduler:
        scheduler.submit(["The first."])
        wait_until(lambda: scorer.batches)
        texts = [f"This is comment {number}, which is one of many." for number in range(200)]
        jobs = [scheduler.submit([text]) for text in texts]
        jobs[0].cancel()
        scorer.release()
        assert all(job.result(10) for job in jobs[1:])
    assert texts[-1] in scorer.batches[1] and texts[1] in scorer.batches[1] and texts[2] not in scorer.batches[1]


def test_the_oldest_job_moves_on_while_smaller_ones_fill_every_turn(held, scorer):
    held.submit([long_comment("garden")])
    wait_until(lambda: scorer.batches)
    for number in range(7):
        held.submit([long_comment(f"car {number}")[:9000]])
    for _ in range(4):
        scorer.step()
    wait_until(lambda: len(scorer.batches) == 5)
    assert [sum("garden" in text for text in batch) for batch in scorer.batches[1:]] == [1] * 4


def test_a_cancelled_job_gets_no_further_turn(held, scorer):
    job = held.submit([long_comment("garden")])
    wait_until(lambda: scorer.batches)
    assert job.cancel()
    scorer.release()
    held(["Thanks."])
    assert scorer.batches[1:] == [["Thanks."]] and held.waiting == 0


def test_a_full_queue_refuses_its_largest_job(held, scorer):
    large = held.submit([long_comment("garden")])
    small = [held.submit(["Thanks."]) for _ in range(8)]
    newcomer = held.submit(["Thanks, but this one is longer."])
    assert isinstance(large.exception(0), QueueFullError) and isinstance(newcomer.exception(0), QueueFullError)
    scorer.release()
    assert all(job.result(10) for job in small)


@pytest.mark.parametrize(("raised", "seen"), [(KeyError, KeyError), (SystemExit, ScorerError)])
def test_a_text_that_breaks_the_scorer_fails_alone(scorer, raised, seen):
    def fragile(texts):
        scores = scorer(texts)
        if "Break it." in texts:
            raise raised
        return scores

    scorer.hold()
    with Scheduler(ToxicityDetector(fragile, method="base", explain=False)) as scheduler:
        scheduler.submit(["The first."])
        wait_until(lambda: scorer.batches)
        broken, sound = (scheduler.submit([text]) for text in ("Break it.", "You moron."))
        scorer.release()
        assert isinstance(broken.exception(10), seen) and sound.result(10)[0]["label"] == "toxic"
        with pytest.raises(ValueError, match="method"):
            scheduler(["Thanks."], method="nonsense")
        assert scheduler(["Thanks."])[0]["label"] == "non-toxic"


def test_a_closed_scheduler_leaves_nobody_waiting():
    with Scheduler(ToxicityDetector(by_keywords, method="base")) as scheduler:
        job = scheduler.submit([long_comment("garden")] * 500)
    assert job.cancelled()
    with pytest.raises(RuntimeError, match="closed"):
        scheduler(["Thanks."])
