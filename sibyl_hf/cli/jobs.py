"""Score a whole source for toxicity, in flat memory."""

from __future__ import annotations

from functools import partial

from sibyl_hf.data.files.new_columns import Mapper, add_columns
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import Batch
from sibyl_hf.toxicity.columns import ToxicityColumns


def score_file(source: Source, output: Output, columns: ToxicityColumns, mapper: Mapper = map) -> dict[str, str]:
    """Write the source with its toxicity. Returns the names that the new columns got."""
    types = {name: feature.pa_type for name, feature in columns.features().items()}
    return add_columns(source, output, partial(_score, columns), types, mapper)


def _score(columns: ToxicityColumns, batch: Batch) -> Batch:
    """Several text columns, such as a title and a body, are scored as one text, a line each."""
    texts = ["\n".join(part or "" for part in parts) for parts in zip(*batch.values(), strict=True)]
    return columns({columns.text_column: texts})
