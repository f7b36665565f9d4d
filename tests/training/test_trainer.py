import json
from unittest.mock import patch

import pytest
import torch
from datasets import Dataset
from helpers import ROOT, labelled, make_trainer, python, same_weights, seen_batches, tiny_model, tiny_tokenizer, topics
from huggingface_hub import ModelCard
from transformers import EarlyStoppingCallback, TrainerCallback

import sibyl_hf as sibyl
from sibyl_hf.data.label_column import LabelColumn
from sibyl_hf.training.paper import paper_preset

WORKERS = [{}, {"dataloader_num_workers": 2, "dataloader_persistent_workers": True}]


class Marker(sibyl.SpanTransform, register=False):
    def edits(self, text, draws, task):
        return [(len(text), len(text), f" marker {draws.choice('abcdefghijklmnopqrstuvwxyz')}")]


@pytest.mark.parametrize("loading", WORKERS)
def test_each_epoch_transforms_the_raw_rows_afresh(tmp_path, loading):
    args = {"per_device_train_batch_size": 32, "max_steps": 2, "train_sampling_strategy": "sequential"}
    trainer = make_trainer(tmp_path, topics(), args=args | loading, transform=Marker())
    seen = seen_batches(trainer)
    trainer.train()
    assert all(text.count("marker") == 1 for texts, _ in seen for text in texts)
    assert sum(a != b for a, b in zip(seen[0][0], seen[1][0], strict=True)) > 24


def test_evaluation_and_prediction_are_never_transformed(tmp_path):
    trainer, plain = (make_trainer(tmp_path, topics(), transform=t) for t in (sibyl.WordMix(), False))
    assert (trainer.predict(topics()).predictions == plain.predict(topics()).predictions).all()
    assert trainer.predict(Dataset.from_dict({"text": ["oak", None]})).predictions.shape == (2, 4)
    scores = trainer.evaluate(topics())
    assert scores["eval_accuracy"] == scores["eval_weighted_top_k_accuracy"]


def test_one_seed_gives_one_run_and_another_seed_another(tmp_path):
    runs = []
    for seed in (1, 1, 2):
        trainer = make_trainer(tmp_path, topics(), args={"max_steps": 10, "seed": seed}, transform=sibyl.SentMix())
        runs.append((seen_batches(trainer), trainer.train().training_loss, trainer.model))
    assert runs[0][:2] == runs[1][:2] and same_weights(runs[0][2], runs[1][2])
    assert runs[0][0] != runs[2][0]


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize("rows", [8, 7])
def test_accumulation_gives_the_gradient_of_one_large_batch(tmp_path, smoothing, rows):
    mixed = topics(2).map(sibyl.TextMix()).select(range(rows))
    reference = tiny_model(4, dropout=0)
    logits = reference(**tiny_tokenizer()(list(mixed["text"]), padding=True, return_tensors="pt")).logits
    torch.nn.functional.cross_entropy(logits, torch.tensor(list(mixed["label"])), label_smoothing=smoothing).backward()
    torch.optim.SGD(reference.parameters(), lr=1.0).step()
    for size, accumulation in ((8, 1), (4, 2)):
        args = {"per_device_train_batch_size": size, "gradient_accumulation_steps": accumulation, "max_steps": 1}
        args |= {"optim": "sgd", "learning_rate": 1.0, "max_grad_norm": 0, "label_smoothing_factor": smoothing}
        trainer = make_trainer(tmp_path, mixed, tiny_model(4, dropout=0), args, transform=False)
        trainer.train()
        assert same_weights(trainer.model, reference, 1e-5)


def test_a_mixed_label_counts_only_what_fits_the_window(tmp_path):
    rows = labelled(["apple " * 200, "oak " * 5, "zzzz " * 40], [0, 1, 2], ["a", "b", "c"])
    trainer = make_trainer(tmp_path, rows, transform=sibyl.TextMix(), max_length=32)
    seen = seen_batches(trainer)
    trainer.train()
    for text, label in (pair for batch in seen for pair in zip(*batch, strict=True)):
        counts = [text.split().count(word) for word in ("apple", "oak", "zzzz")]
        assert label == pytest.approx([count / len(text.split()) for count in counts])


def test_tokenised_and_raw_rows_train_alike_and_unlabelled_rows_are_skipped(tmp_path):
    raw = topics()
    tokenised = raw.map(lambda batch: tiny_tokenizer()(batch["text"]), batched=True, remove_columns="text")
    trainers = [make_trainer(tmp_path, raw, transform=False)]
    trainers[0].train()
    for rows in (tokenised.rename_column("label", "labels"), raw.add_item({"text": "oak", "label": -1})):
        trainers.append(make_trainer(tmp_path, rows, tiny_model(4), transform=False))
        trainers[-1].train()
        assert same_weights(trainers[0].model, trainers[-1].model)


def test_the_saved_model_is_an_ordinary_classifier_with_a_card(tmp_path):
    rows = Dataset.from_dict({"text": ["oak", "cod"], "label": [[0.3, 0.7], [0.6, 0.4]]})
    trainer = make_trainer(tmp_path, rows, tiny_model(2), {"max_steps": 1}, classes=["tree", "<fish>"])
    trainer.train()
    trainer.evaluate(rows)
    trainer.save_model()
    code = (
        f"import json, transformers; classify = transformers.pipeline('text-classification', {str(tmp_path)!r})\n"
        "print(json.dumps(classify('oak', top_k=None)))"
    )
    scores = {entry["label"]: entry["score"] for entry in json.loads(python(code))}
    assert scores.keys() == {"tree", "<fish>"} and sum(scores.values()) == pytest.approx(1)
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.pipeline_tag == "text-classification" and "eval_accuracy" in card.text
    assert "<fish>" not in card.text and str(tmp_path) not in card.content
    (tmp_path / "README.md").write_text("My own notes.")
    trainer.create_model_card()
    assert (tmp_path / "README.md").read_text() == "My own notes." and (tmp_path / "MODEL_CARD.md").exists()


def test_callbacks_and_early_stopping_fire(tmp_path):
    class Counting(TrainerCallback):
        steps = 0

        def on_step_end(self, *args, **options):
            self.steps += 1

    args = {
        "max_steps": 50,
        "learning_rate": 0.0,
        "eval_strategy": "steps",
        "eval_steps": 1,
        "metric_for_best_model": "accuracy",
    }
    counting = Counting()
    callbacks = [counting, EarlyStoppingCallback(2)]
    make_trainer(tmp_path, topics(), args=args, eval_dataset=topics(), callbacks=callbacks).train()
    assert counting.steps == 3


def confusing_validation():
    """Rows of the classes blue and grey with each other's labels, so that learning means confusing them."""
    return topics().map(lambda row: {"label": [0, 1, 3, 2][row["label"]]})


@pytest.mark.parametrize("loading", WORKERS)
def test_the_confused_pair_takes_over_the_batches(tmp_path, loading):
    learner = make_trainer(tmp_path, topics(), args={"max_steps": 200})
    learner.train()
    args = {"max_steps": 30, "learning_rate": 0.0} | loading
    trainer = make_trainer(tmp_path, topics(), learner.model, args, eval_dataset=confusing_validation(), adaptive=True)
    seen = seen_batches(trainer)
    trainer.train()
    shares = [sum(label[2] > 0 and label[3] > 0 for label in labels) / len(labels) for _, labels in seen]
    assert sum(shares[:3]) / 3 < 0.35 < 0.65 < sum(shares[3:]) / 27
    assert any("blue with grey" in entry.get("confused_pairs", "") for entry in trainer.state.log_history)


def test_only_the_validation_split_steers(tmp_path):
    class Peeking(TrainerCallback):
        def on_step_begin(self, *args, **options):
            trainer.evaluate(topics())
            trainer.predict(topics())

    splits = {"test": topics(), "validation": topics()}
    args = {"eval_strategy": "steps", "eval_steps": 2}
    trainer = make_trainer(tmp_path, topics(), args=args, eval_dataset=splits, adaptive=True, callbacks=[Peeking()])
    trainer.train()
    trainer.evaluate()
    assert [entry["step"] for entry in trainer.state.log_history if "confused_pairs" in entry] == [2, 4]


@pytest.mark.parametrize("loading", WORKERS)
@pytest.mark.parametrize("step", [4, 6])
def test_a_resumed_run_matches_an_unbroken_one(tmp_path, loading, step):
    def build():
        args = {"max_steps": 10, "save_strategy": "steps", "save_steps": 2, "eval_strategy": "steps", "eval_steps": 3}
        options = {
            "eval_dataset": confusing_validation(),
            "adaptive": True,
            "unlabeled_dataset": list(topics(20)["text"]),
        }
        return make_trainer(tmp_path, topics(), args=args | loading, **options)

    unbroken = build()
    unbroken.train()
    resumed = build()
    resumed.train(resume_from_checkpoint=str(tmp_path / f"checkpoint-{step}"))
    assert same_weights(unbroken.model, resumed.model)


def test_checkpoint_state_of_format_1_is_restored(tmp_path):
    args = {"max_steps": 2, "save_strategy": "steps", "save_steps": 1, "eval_steps": 50}
    make_trainer(tmp_path, topics(), args=args).train()
    path = tmp_path / "checkpoint-1" / "trainer_state.json"
    state = json.loads(path.read_text())
    state["stateful_callbacks"] |= json.loads((ROOT / "tests" / "stored" / "steering-1.json").read_text())
    path.write_text(json.dumps(state))
    trainer = make_trainer(tmp_path, topics(), args=args, eval_dataset=topics(), adaptive=True)
    seen = seen_batches(trainer)
    trainer.train(resume_from_checkpoint=str(path.parent))
    mixed = [label for label in seen[0][1] if max(label) < 1]
    assert mixed and all(label[2] and label[3] for label in mixed)


def test_checkpoint_state_of_format_2_is_restored(tmp_path):
    hidden = [f"{text} marker" for text in topics(8)["text"]]
    options = {"args": {"max_steps": 10, "save_strategy": "steps", "save_steps": 6}, "unlabeled_dataset": hidden}
    make_trainer(tmp_path, topics(), **options).train()
    stored = json.loads((ROOT / "tests" / "stored" / "steering-2.json").read_text())
    path = tmp_path / "checkpoint-6" / "trainer_state.json"
    state = json.loads(path.read_text())
    state["stateful_callbacks"] |= stored
    path.write_text(json.dumps(state))
    trainer = make_trainer(tmp_path, topics(), **options)
    trainer.train(resume_from_checkpoint=str(path.parent))
    assert trainer.solution is not None
    assert trainer.batches.steering.self_labelled == stored["sibyl_hf"]["self_labelled"]


def test_the_training_labels_are_read_once(tmp_path):
    with patch.object(LabelColumn, "read", wraps=LabelColumn.read) as read:
        make_trainer(tmp_path, topics()).train()
    assert read.call_count == 1


def test_self_training_takes_more_rows_as_it_goes_and_labels_them_well(tmp_path):
    hidden = [f"{text} marker" for text in topics(30)["text"]]
    rows = labelled(
        [*topics()["text"], *hidden], [*topics()["label"], *[-1] * len(hidden)], topics().features["label"].names
    )
    trainer = make_trainer(tmp_path, rows, args={"max_steps": 200}, transform=sibyl.Recipe(contrastive=4.0))
    seen = seen_batches(trainer)
    trainer.train()
    first, second = (
        entry["self_labelled_rows"] for entry in trainer.state.log_history if "self_labelled_rows" in entry
    )
    taken = [(text, label) for batch in seen for text, label in zip(*batch, strict=True) if "marker" in text]
    right = [label[hidden.index(text.replace(" .", ".")) // 30] for text, label in taken]
    assert 0 < first < second and len(taken) > 300 and sum(right) / len(right) > 0.95


def test_opinions_are_written_for_the_right_class(tmp_path, reviews):
    flipped = labelled(list(reviews["text"]), list(reviews["label"]), ["positive", "negative"])
    batch = make_trainer(tmp_path, flipped, transform=sibyl.Recipe(opinions=1.0)).batches(list(range(4)))
    assert batch["labels"].tolist() == [[1, 0], [0, 1], [1, 0], [0, 1]]


def test_tmix_and_the_papers_preset_train_and_reload(tmp_path, tiny_folder):
    from transformers import AutoModelForSequenceClassification

    preset = paper_preset(str(tmp_path), 4, tiny_folder, max_steps=2, eval_steps=2, save_steps=2, use_cpu=True)
    options = {"train_dataset": topics(), "eval_dataset": topics(), "transform": sibyl.Recipe(tmix=True)}
    trainer = sibyl.SibylTrainer(**preset | options | {"max_length": 64})
    trainer.train()
    trainer.save_model()
    assert same_weights(trainer.model, AutoModelForSequenceClassification.from_pretrained(tmp_path))
    losses = [
        make_trainer(tmp_path, topics(), tiny_model(4, dropout=0), transform=sibyl.Recipe(tmix=mixes))
        .train()
        .training_loss
        for mixes in (True, False)
    ]
    assert losses[0] != losses[1]


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"body": ["a", "b"], "label": [0, 1]}, {}, "no column 'text'"),
        ({"text": ["a", "b"]}, {}, "no column 'label'"),
        ({"text": ["a", "b"], "label": [0, 2]}, {"classes": 2}, "Row 1.*out of range"),
        ({"text": ["a", "b", "c"], "label": [0, 1, 2]}, {}, "model has 2 classes, but the labels have 3"),
        ({"text": ["a", "b"], "label": [[1.0, 0.0], [0.2, 0.2, 0.6]]}, {}, "Row 1.*length"),
        ({"text": ["a", "b"], "label": [[1.0, 0.0], [0.2, 0.2]]}, {}, "Row 1.*sum"),
        ({"text": ["a", "b"], "label": [0, 1]}, {"adaptive": True}, "eval_dataset"),
        ({"text": ["a", "b"], "label": [0, 1]}, {"transform": sibyl.ChangeAntonym()}, "task="),
        ({"text": ["a", "b"], "label": [0, 1]}, {"transform": sibyl.TextMix(classes=3)}, "classes"),
        ({"input_ids": [[1], [2]], "label": [0, 1]}, {"transform": sibyl.TextMix()}, "input_ids"),
    ],
)
def test_bad_input_is_refused_before_training(tmp_path, columns, options, message):
    with pytest.raises(ValueError, match=message):
        make_trainer(tmp_path, Dataset.from_dict(columns), tiny_model(2), **options)


@pytest.mark.parametrize("recipe", [None, sibyl.Recipe(contrastive=4.0)])
def test_a_recipe_accumulates_to_the_gradient_of_one_batch(tmp_path, recipe):
    models = []
    for size, accumulation in ((8, 1), (4, 2), (1, 8)):
        args = {"per_device_train_batch_size": size, "gradient_accumulation_steps": accumulation, "max_steps": 1}
        args |= {"optim": "sgd", "learning_rate": 1.0, "max_grad_norm": 0}
        models.append(tiny_model(4, dropout=0))
        make_trainer(tmp_path, topics(2), models[-1], args, transform=recipe).train()
    for model in models[1:]:
        assert same_weights(models[0].bert, model.bert, 1e-4)
        # The default solves its head again at the end, and the solver stops a little short of the exact optimum.
        assert same_weights(models[0], model, 1e-2 if recipe is None else 1e-4)


def test_a_row_mixed_beforehand_keeps_its_shares_in_a_short_window(tmp_path):
    mixed = labelled(["Apple apple. " * 25, "Oak oak. " * 75], [0, 1], ["a", "b"]).map(sibyl.TextMix())
    trainer = make_trainer(tmp_path, mixed, tiny_model(2), transform=False, max_length=64)
    seen = seen_batches(trainer)
    trainer.train()
    assert all(text.count("apple") / len(text.split()) == pytest.approx(0.25, abs=0.05) for text in seen[0][0])


def test_classes_in_another_order_are_refused(tmp_path, reviews):
    with pytest.raises(ValueError, match="classes disagree"):
        make_trainer(tmp_path, reviews).evaluate(labelled(["a", "b"], [0, 1], ["pos", "neg"]))
    with pytest.raises(ValueError, match="classes disagree"):
        make_trainer(tmp_path, reviews, tiny_model(2, id2label={0: "POSITIVE", 1: "NEGATIVE"}))


def test_the_usual_hooks_of_a_trainer_work(tmp_path):
    expected = make_trainer(tmp_path, topics()).evaluate(topics())["eval_accuracy"]
    hooks = {
        "preprocess_logits_for_metrics": lambda logits, labels: logits.softmax(-1)[:, 1],
        "compute_metrics": lambda found: {"mean_label": found.label_ids.mean()},
        "compute_loss_func": lambda outputs, labels, **_: torch.nn.functional.nll_loss(outputs.logits, labels),
    }
    trainer = make_trainer(tmp_path, topics(), transform=False, **hooks)
    scores = trainer.evaluate(topics())
    assert (scores["eval_accuracy"], scores["eval_mean_label"]) == (expected, 1.5)
    trainer.train_dataset = topics().select([0])
    seen = seen_batches(trainer)
    trainer.train()
    assert [len(texts) for texts, _ in seen] == [1] * 4
