"""Small real datasets and models, and ways to run the product as a user does."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from datasets import ClassLabel, Dataset, Features, Value

ROOT = Path(__file__).resolve().parent.parent
SIBYL = [sys.executable, "-m", "sibyl_hf"]
REVIEWS = [
    ("The room was clean and the staff were friendly.", 1),
    ("I love this phone. It's a great little device 😀", 1),
    ("Anna drove 25 miles to Ghent, and the movie was wonderful.", 1),
    ("We had a lovely meal. See https://example.com/hotel-room-photos for more.", 1),
    ("The doctor is not bad, and they are quick 📦", 1),
    ("The coffee was awful. I do not like it.", 0),
    ("This is not a good camera.", 0),
    ("The plot was boring and the dog didn't help.", 0),
    ("I hate the small screen. It is slow.", 0),
    ("Their new car is unreliable 😞", 0),
]
TOPICS = {"red": "apple pear plum", "green": "oak elm ash", "blue": "cod eel ray", "grey": "tin zinc lead"}


def labelled(texts, labels, names):
    return Dataset.from_dict(
        {"text": texts, "label": labels}, Features(text=Value("string"), label=ClassLabel(names=names))
    )


def topics(rows_a_class=8):
    """Four classes with vocabularies of their own, sorted by class."""
    texts = [
        " ".join(words.split()[(row >> shift) % 3] for shift in range(3 + row % 3)) + "."
        for words in TOPICS.values()
        for row in range(rows_a_class)
    ]
    return labelled(texts, [index for index in range(4) for _ in range(rows_a_class)], list(TOPICS))


def tiny_tokenizer():
    from transformers import BertTokenizer

    words = re.findall(r"[a-z]+", " ".join([*TOPICS.values(), *(text.lower() for text, _ in REVIEWS), "marker"]))
    letters = [*"abcdefghijklmnopqrstuvwxyz.,'", *(f"##{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")]
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words])
    return BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}, model_max_length=128)


def tiny_model(classes, dropout=0.1, **options):
    import torch
    from transformers import BertConfig, BertForSequenceClassification

    torch.manual_seed(0)
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    dropouts = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    options = options if "id2label" in options else options | {"num_labels": classes}
    config = BertConfig(vocab_size=len(tiny_tokenizer()), max_position_embeddings=128, **size, **dropouts, **options)
    return BertForSequenceClassification(config)


def make_trainer(folder, rows, model=None, args=None, **options):
    from transformers import TrainingArguments

    from sibyl_hf import SibylTrainer

    settings = {"max_steps": 4, "learning_rate": 3e-3, "save_strategy": "no", "use_cpu": True, "disable_tqdm": True}
    arguments = TrainingArguments(str(folder), report_to=[], **settings | (args or {}))
    model = model or tiny_model(len(rows.features["label"].names))
    return SibylTrainer(model, arguments, train_dataset=rows, processing_class=tiny_tokenizer(), **options)


def seen_batches(trainer):
    """A list that gains the texts and labels of each batch that the trainer trains on."""
    seen, step = [], trainer.training_step

    def recording(model, inputs, *rest):
        texts = trainer.processing_class.batch_decode(inputs["input_ids"], skip_special_tokens=True)
        seen.append((texts, inputs["labels"].tolist()))
        return step(model, inputs, *rest)

    trainer.training_step = recording
    return seen


def same_weights(first, second, tolerance=0.0):
    pairs = zip(first.state_dict().values(), second.state_dict().values(), strict=True)
    return max((a - b).abs().max().item() for a, b in pairs) <= tolerance


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, url, log, cwd=None, **environment):
    """Run a server until the block ends."""
    with open(log, "w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=cwd, env=os.environ | environment)
    try:
        for _ in range(1200):
            assert process.poll() is None, Path(log).read_text()
            try:
                httpx.get(url, trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield process
    finally:
        process.terminate()
        process.wait(30)
