from hypothesis import given
from hypothesis import strategies as st

from sibyl_hf.models.inference import sorted_batches


@given(st.lists(st.integers(1, 200), max_size=60), st.integers(0, 600), st.integers(0, 100))
def test_batches_hold_each_row_once_within_both_limits(lengths, budget, most_padding):
    batches = list(sorted_batches(lengths, budget, most_padding))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        own = [lengths[index] for index in batch]
        assert len(own) == 1 or len(own) * max(own) <= budget
        assert len(own) * max(own) - sum(own) <= most_padding


def test_short_rows_share_a_batch_but_are_not_padded_to_a_long_one():
    assert list(sorted_batches([10, 150, 12, 11], budget=1024, most_padding=48)) == [[0, 3, 2], [1]]
