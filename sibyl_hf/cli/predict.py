"""`sibyl predict`."""

from __future__ import annotations

from argparse import Namespace

from sibyl_hf.cli.progress import show_progress
from sibyl_hf.cli.sources import mapper_of, output_of, read_options, say
from sibyl_hf.evaluation.prediction import predict_file


def predict(args: Namespace) -> None:
    show_progress()
    output = output_of(args)
    written = predict_file(
        args.model,
        args.input,
        output,
        review=args.review or 0,
        threshold=args.threshold,
        positive=args.positive,
        options=read_options(args),
        split=args.split,
        mapper=mapper_of(args, uses_model=True),
        bf16=False if args.fp32 else None,
    )
    say(f"Wrote {written.rows:,} rows to {output}, with the new columns {', '.join(written.columns.values())}.")
    if args.review:
        say(
            f"{written.to_review:,} rows are marked in {written.columns['review']!r}. "
            f"Write their classes in the column {written.label_column!r}, and give the file to sibyl train."
        )
