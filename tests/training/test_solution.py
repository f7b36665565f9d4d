"""The default recipe, on real models."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from datasets import Dataset
from helpers import TOPICS, labelled, make_trainer, same_weights, seen_batches, tiny_model, tiny_tokenizer, topics
from transformers import AutoConfig, AutoModelForSequenceClassification, TrainerCallback

import sibyl_hf as sibyl
from sibyl_hf.data.labels import Classes
from sibyl_hf.defaults import DEEPER_ENCODER, SMALL_ENCODER
from sibyl_hf.models.heads import head_layers, is_untrained
from sibyl_hf.models.inference import embeddings, probabilities, unit_rows
from sibyl_hf.models.inputs import tokenise
from sibyl_hf.training import sources
from sibyl_hf.training.quick import classifier_trainer, train_classifier, usual_encoder
from sibyl_hf.training.readout import MeanReadout
from sibyl_hf.training.solution import Solution
from sibyl_hf.training.solver import Evidence, LinearHead

SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
DEBERTA = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "pooler_hidden_size": 32}


def tiny(kind, **options):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=len(tiny_tokenizer()), num_labels=4, **SIZE | options)
    return AutoModelForSequenceClassification.from_config(config)


def predicted(trainer, texts):
    return probabilities(trainer.model, trainer.processing_class, texts).argmax(axis=1).tolist()


@pytest.mark.parametrize("kind", ["bert", "distilbert", "roberta", "mpnet", "deberta-v2", "electra"])
def test_a_head_on_the_mean_is_written_into_a_stock_model(tmp_path, kind):
    model = tiny(kind, **DEBERTA if kind == "deberta-v2" else {})
    tokenizer = tiny_tokenizer()
    texts = list(topics(3)["text"])
    means = embeddings(model, tokenizer, texts)
    readout = MeanReadout(model, tokenizer)
    vectors = readout.centre_on(tokenise(tokenizer, texts, 32))
    expected = unit_rows(unit_rows(means) - unit_rows(means).mean(axis=0))
    assert (vectors * expected).sum(axis=1).min() > 0.99

    assert (readout.uncentred(vectors) * unit_rows(means)).sum(axis=1).min() > 0.99

    head = LinearHead(vectors[::3].T, np.arange(4.0))
    readout.write(head)
    assert readout.read()(vectors) == pytest.approx(head(vectors), abs=1e-4)
    model.save_pretrained(tmp_path)
    loaded = AutoModelForSequenceClassification.from_pretrained(tmp_path)
    logits = loaded(**tokenizer(texts, padding=True, return_tensors="pt", return_token_type_ids=False)).logits
    assert type(loaded) is type(model) and logits.detach().numpy() == pytest.approx(head(vectors), abs=0.06)


def with_lora():
    peft = pytest.importorskip("peft")
    return peft.get_peft_model(tiny_model(4), peft.LoraConfig(task_type="SEQ_CLS", r=2))


@pytest.mark.parametrize(("build", "layers"), [(lambda: tiny_model(4), 3), (with_lora, 2), (lambda: tiny("albert"), 2)])
def test_the_default_is_right_after_two_steps_and_leaves_the_model_as_trainable_as_it_was(tmp_path, build, layers):
    model = build()
    frozen = [name for name, parameter in model.named_parameters() if not parameter.requires_grad]
    trainer = make_trainer(tmp_path, topics(), model, {"max_steps": 2, "learning_rate": 1e-5})
    assert trainer.train().global_step == 2
    assert trainer.evaluate(topics())["eval_accuracy"] > 0.9 and model.config.num_hidden_layers == layers
    assert frozen == [name for name, parameter in model.named_parameters() if not parameter.requires_grad]
    assert trainer.out_of_fold.probabilities.shape == (32, 4)


def test_a_trained_head_is_never_replaced_and_plain_training_adds_nothing(tmp_path):
    plain = make_trainer(tmp_path, topics(), transform=False)
    plain.train()
    before = plain.model.classifier.weight.clone()
    again = make_trainer(tmp_path, topics(), plain.model, {"learning_rate": 0.0})
    again.train()
    assert torch.equal(before, again.model.classifier.weight) and again.model.config.num_hidden_layers == 2
    assert again.description == "a contrastive loss of weight 4" and again.out_of_fold is None
    with pytest.raises(ValueError, match="new head"):
        again.solve()


@pytest.mark.parametrize("stage", ["solve", "train"])
def test_a_solved_head_counts_as_trained(tmp_path, stage):
    first = make_trainer(tmp_path, topics(), tiny("roberta"))
    getattr(first, stage)()
    assert not any(is_untrained(layer, first.model.config) for layer in head_layers(first.model))
    assert "solved" not in make_trainer(tmp_path, topics(), first.model).description


def test_model_init_and_a_model_loaded_from_its_checkpoint_both_train(tmp_path):
    given = make_trainer(tmp_path, topics(), args={"save_strategy": "steps", "save_steps": 2})
    given.train()
    options = {"args": given.args, "train_dataset": topics(), "processing_class": tiny_tokenizer()}
    made = sibyl.SibylTrainer(model_init=lambda: tiny_model(4), **options)
    made.train()
    assert same_weights(given.model, made.model)
    checkpoint = str(tmp_path / "checkpoint-2")
    resumed = sibyl.SibylTrainer(AutoModelForSequenceClassification.from_pretrained(checkpoint), **options)
    resumed.train(checkpoint)
    assert resumed.model.config.num_hidden_layers == 3 and resumed.evaluate(topics())["eval_accuracy"] > 0.9


@pytest.mark.parametrize("rows", [None, [], labelled(["oak elm"], [-1], list(TOPICS))])
def test_descriptions_alone_train_a_classifier(tmp_path, rows):
    trainer = make_trainer(tmp_path, rows, tiny_model(4), classes=list(TOPICS), descriptions=TOPICS)
    trainer.train()
    trainer.save_model()
    assert predicted(trainer, ["pear plum apple", "elm ash oak", "eel ray cod", "zinc lead tin"]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"descriptions": {"pink": "rose"}}, "describes 'pink'"),
        ({"descriptions": {"red": " "}}, "needs a text"),
        ({"descriptions": TOPICS, "transform": False}, "default recipe"),
    ],
)
def test_descriptions_that_cannot_be_used_are_refused(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        make_trainer(tmp_path, topics(), **options)


def test_unlabelled_rows_are_labelled_once_and_well(tmp_path):
    hidden = [f"{text} marker" for text in topics(30)["text"]]
    trainer = make_trainer(tmp_path, topics(), args={"max_steps": 30, "learning_rate": 1e-3}, unlabeled_dataset=hidden)
    seen = seen_batches(trainer)
    trainer.train()
    taken = [(text, label) for batch in seen for text, label in zip(*batch, strict=True) if "marker" in text]
    right = [label[hidden.index(text.replace(" .", ".")) // 30] for text, label in taken]
    assert sum("self_labelled_rows" in entry for entry in trainer.state.log_history) == 1
    assert len(taken) > 40 and np.mean(right) > 0.95


def test_cross_validation_finds_wrong_self_labels_harmful(tmp_path):
    trainer = make_trainer(tmp_path, topics())
    trainer.solve()
    rows = topics(30)
    vectors = trainer.solution.frozen_vectors(list(rows["text"]))
    right = np.eye(4)[rows["label"]]
    assert not trainer.solution.is_harmed_by(Evidence(vectors, right, np.ones(len(rows))))
    assert trainer.solution.is_harmed_by(Evidence(vectors, right[:, ::-1], np.ones(len(rows))))


@pytest.mark.parametrize("stage", ["solve", "train"])
def test_unlabelled_rows_that_are_turned_down_change_nothing(tmp_path, monkeypatch, stage):
    monkeypatch.setattr(Solution, "is_harmed_by", lambda *_: True)
    trainers = [make_trainer(tmp_path, topics(), unlabeled_dataset=texts) for texts in (None, topics(30))]
    for trainer in trainers:
        getattr(trainer, stage)()
    assert same_weights(trainers[0].model, trainers[1].model)


def test_unlabelled_rows_on_another_subject_do_not_change_the_confidence(tmp_path):
    trainer = make_trainer(tmp_path, topics())
    trainer.train()
    solution = trainer.solution
    own = list(topics(10)["text"])
    others = ["z z z z z z z z z z z z z z z z z z z z"] * 40
    assert not len(solution.on_the_subject(solution.frozen_vectors(others)))
    with_others = solution.finished_head([], own + others)
    assert with_others.weights == pytest.approx(solution.finished_head([], own).weights, abs=1e-3)


def test_a_part_of_fine_tuning_is_undone_at_the_end(tmp_path):
    model = tiny_model(4)
    weight = model.bert.encoder.layer[0].output.dense.weight
    start = weight.detach().clone()
    changes = []

    class Watcher(TrainerCallback):
        def on_step_end(self, *args, **options):
            changes.append(weight.detach() - start)

    make_trainer(tmp_path, topics(), model, {"learning_rate": 1e-3}, callbacks=[Watcher()]).train()
    assert 0.59 < ((weight.detach() - start).norm() / changes[-1].norm()).item() < 0.7


def test_opinions_that_are_turned_down_take_their_steps_with_them(tiny_folder, reviews, monkeypatch):
    monkeypatch.setattr(sources, "opinions_help", lambda *_: False)
    trainer = classifier_trainer(reviews, tiny_folder, max_length=32)
    assert trainer.args.max_steps == 80 and trainer.train().global_step == 40


def test_many_rows_are_calibrated_on_rows_that_training_never_sees(tmp_path):
    generator = np.random.default_rng(0)
    rows = topics(250)
    noisy = [label if generator.random() < 0.6 else int(generator.integers(4)) for label in rows["label"]]
    trainer = make_trainer(tmp_path, labelled(list(rows["text"]), noisy, list(TOPICS)), args={"learning_rate": 1e-4})
    trainer.train()
    assert len(trainer.solution.held_out) == 100 and not {*trainer.solution.held_out} & {*trainer.batches.labelled}
    held_out = trainer.train_dataset.select(trainer.solution.held_out)
    confidence = probabilities(trainer.model, tiny_tokenizer(), list(held_out["text"])).max(axis=1).mean()
    assert confidence == pytest.approx(trainer.evaluate(held_out)["eval_accuracy"], abs=0.07)


def test_multi_label_rows_with_unknown_values_are_solved(tmp_path):
    texts = ["apple pear", "oak elm", "apple oak pear elm", "cod eel"] * 5
    labels = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0]] * 5
    rows = Dataset.from_dict({"text": texts, "label": [[1.0, -1.0], *labels[1:]]})
    trainer = make_trainer(tmp_path, rows, tiny_model(2), {"learning_rate": 1e-4}, multi_label=True)
    trainer.train()
    assert (trainer.predict(rows).predictions > 0).tolist() == labels


def test_the_settings_follow_the_data_unless_they_are_given(tiny_folder):
    few, unsolved, given = (
        classifier_trainer(topics(5), tiny_folder, **options).args
        for options in ({}, {"transform": False}, {"steps": 7, "batch_size": 3, "learning_rate": 0.5})
    )
    assert (few.max_steps, few.train_batch_size) == (40, 10) and unsolved.max_steps == 150
    assert (given.max_steps, given.train_batch_size, given.learning_rate) == (7, 3, 0.5)


@pytest.mark.parametrize(
    ("counts", "multi_label", "encoder"),
    [
        ([5, 90], False, DEEPER_ENCODER),
        ([0, 90], False, SMALL_ENCODER),
        ([10] * 77, False, SMALL_ENCODER),
        ([10] * 28, True, DEEPER_ENCODER),
    ],
)
def test_the_deeper_encoder_is_for_broad_classes_that_have_rows(counts, multi_label, encoder):
    assert usual_encoder(replace(Classes.given(len(counts)), multi_label=multi_label), counts) == encoder


@pytest.mark.downloads
def test_class_names_alone_route_texts_and_an_off_topic_one_is_unsure():
    trainer = train_classifier(None, classes=["lost_card", "ExchangeRate", "change PIN"])
    texts = [
        "I can't find my card.",
        "How many euros do I get for a pound?",
        "I want a new PIN.",
        "Owls hunt by night.",
    ]
    found = probabilities(trainer.model, trainer.processing_class, texts)
    assert found.argmax(axis=1)[:3].tolist() == [0, 1, 2] and found[3].max() < 0.8


@pytest.mark.downloads
def test_opinions_are_used_for_reviews_but_not_for_test_results(reviews):
    assert train_classifier(reviews, steps=0).solution.uses_opinions
    well = [f"The {part} is clear, and the patient feels well." for part in ("scan", "swab", "X-ray", "sample")]
    ill = [f"The {part} shows an infection, with fever and pain." for part in ("scan", "swab", "X-ray", "sample")]
    results = labelled(well + ill, [0] * 4 + [1] * 4, ["negative", "positive"])
    trainer = train_classifier(results, steps=2)
    assert "opinions" not in trainer.description


def test_multi_label_descriptions_alone_train_a_classifier(tiny_folder):
    trainer = train_classifier(None, tiny_folder, classes=list(TOPICS), descriptions=TOPICS, multi_label=True)
    assert (probabilities(trainer.model, tiny_tokenizer(), list(TOPICS.values())) > 0.5).diagonal().all()


def test_tokenised_rows_are_solved_as_raw_ones_are(tmp_path):
    tokenised = topics().map(lambda batch: tiny_tokenizer()(batch["text"]), batched=True, remove_columns="text")
    trainers = [make_trainer(tmp_path, rows) for rows in (topics(), tokenised)]
    for trainer in trainers:
        trainer.solve()
    assert same_weights(trainers[0].model, trainers[1].model)
