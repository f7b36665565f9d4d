"""The trainer on numbered classes, multi-label rows and pairs of texts, and beside other libraries."""

import math

import numpy as np
import pytest
import torch
import transformers
from datasets import Dataset
from helpers import labelled, make_trainer, same_weights, seen_batches, tiny_model, tiny_tokenizer, topics

import sibyl_hf as sibyl
from sibyl_hf.models.inputs import token_limit, tokenise, trained_text_columns
from sibyl_hf.training.losses import summed_sigmoid_loss


def saved_pipeline(trainer):
    trainer.train()
    trainer.save_model()
    return transformers.pipeline("text-classification", trainer.args.output_dir)


@pytest.mark.parametrize("labels", [[-1, 1], [1, 5], [10001, 50001]])
def test_numbered_classes_are_saved_under_their_numbers(tmp_path, labels):
    rows = Dataset.from_dict({"text": ["oak", "cod"] * 4, "label": labels * 4})
    classify = saved_pipeline(make_trainer(tmp_path, rows, tiny_model(2), {"max_steps": 40}, transform=False))
    assert [result["label"] for result in classify(["oak", "cod"])] == list(map(str, labels))


def test_one_class_alone_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Only one class"):
        make_trainer(tmp_path, labelled(["oak", "elm"], [1, 1], ["a", "b"]))


def test_multi_label_rows_train_an_ordinary_multi_label_classifier(tmp_path):
    rows = Dataset.from_dict({"text": ["oak", "cod", "oak cod", "tin"] * 2, "label": ["a", "b", "a; b", "[]"] * 2})
    options = {"multi_label": True, "transform": sibyl.TextMix(p=0.5), "task": "other"}
    trainer = make_trainer(tmp_path, rows, tiny_model(2), {"max_steps": 120, "learning_rate": 1e-2}, **options)
    classify = saved_pipeline(trainer)
    assert all(result["score"] > 0.5 for result in classify("oak cod", top_k=None))
    scores = trainer.evaluate(rows)
    assert min(scores["eval_micro_f1"], scores["eval_macro_f1"]) > 0.85
    assert "top_k=None" in (tmp_path / "README.md").read_text()
    with pytest.raises(ValueError, match="multi-label"):
        make_trainer(tmp_path, rows, tiny_model(2), multi_label=True, adaptive=True, eval_dataset=rows)


def test_an_unknown_value_is_left_out_of_the_sigmoid_loss():
    logits = torch.zeros(1, 2, requires_grad=True)
    loss = summed_sigmoid_loss(logits, torch.tensor([[1.0, -1.0]]))
    loss.backward()
    assert loss.item() == pytest.approx(math.log(2) / 2) and logits.grad.tolist() == [[-0.25, 0]]


def test_two_text_columns_are_read_as_a_pair(tmp_path):
    rows = Dataset.from_dict({"text": ["tin"] * 8, "text_pair": ["oak", "cod"] * 4, "label": ["a", "b"] * 4})
    trainer = make_trainer(tmp_path, rows, tiny_model(2), {"max_steps": 40})
    classify = saved_pipeline(trainer)
    assert [classify({"text": "tin", "text_pair": text})["label"] for text in ("oak", "cod")] == ["a", "b"]
    assert trained_text_columns(classify.model.config) == ("text", "text_pair")
    assert '"text_pair"' in (tmp_path / "README.md").read_text()
    assert tokenise(tiny_tokenizer(), [("tin", "oak", "cod")], 16)[0]["token_type_ids"] == [0, 0, 0, 1, 1, 1]


def test_the_stock_trainer_learns_from_mixed_rows_with_the_soft_label_loss(tmp_path):
    def tokenised(rows):
        return rows.map(lambda batch: tiny_tokenizer()(batch["text"]), batched=True)

    models = []
    for size, accumulation in ((8, 1), (4, 2)):
        settings = {"per_device_train_batch_size": size, "gradient_accumulation_steps": accumulation, "max_steps": 1}
        settings |= {"optim": "sgd", "learning_rate": 1.0, "max_grad_norm": 0, "use_cpu": True, "report_to": []}
        trainer = transformers.Trainer(
            tiny_model(4, dropout=0),
            transformers.TrainingArguments(str(tmp_path), **settings),
            train_dataset=tokenised(topics(2).map(sibyl.SentMix())),
            processing_class=tiny_tokenizer(),
            compute_loss_func=sibyl.soft_label_loss,
        )
        classify = saved_pipeline(trainer)
        models.append(trainer.model)
    assert same_weights(*models, 1e-5)
    assert sum(result["score"] for result in classify("oak", top_k=None)) == pytest.approx(1)
    assert trainer.evaluate(tokenised(topics(2)))["eval_loss"] == pytest.approx(math.log(4), abs=0.2)


def test_a_long_soft_labelled_row_loses_only_whole_sentences_or_its_tail(tmp_path):
    texts = ["The staff were not friendly. " * 30, "the staff were not friendly " * 30]
    rows = Dataset.from_dict({"text": texts, "label": [[0.8, 0.2]] * 2})
    trainer = make_trainer(tmp_path, rows, tiny_model(2), {"max_steps": 1}, transform=False, max_length=32)
    seen = seen_batches(trainer)
    trainer.train()
    assert all(text.count("were not friendly") == text.count("friendly") > 3 for text in seen[0][0])


def test_a_new_head_is_drawn_from_the_seed_and_a_loaded_one_is_kept(tmp_path, tiny_folder):
    def loaded(**options):
        return transformers.AutoModelForSequenceClassification.from_pretrained(tiny_folder, **options)

    new = [loaded(num_labels=4, ignore_mismatched_sizes=True) for _ in range(2)]
    assert not same_weights(*new)
    assert same_weights(*(make_trainer(tmp_path, topics(), model, transform=False).model for model in new))
    kept = make_trainer(tmp_path, labelled(["a", "b"], [0, 1], ["neg", "pos"]), loaded(), transform=False)
    assert same_weights(kept.model, loaded())


def test_a_transform_function_may_return_numpy_labels(tmp_path):
    trainer = make_trainer(tmp_path, topics(), transform=lambda batch: {"label": np.array(batch["label"]) * 0 + 0.25})
    seen = seen_batches(trainer)
    trainer.train()
    assert seen[0][1][0] == [0.25] * 4


def test_the_seed_is_read_when_training_starts(tmp_path):
    runs = []
    for first_seed in (1, 2):
        trainer = make_trainer(tmp_path, topics(), args={"seed": first_seed}, transform=sibyl.WordMix())
        trainer.args.seed = 2
        runs.append(seen_batches(trainer))
        trainer.train()
    assert runs[0] == runs[1]


def test_batches_can_be_grouped_by_length(tmp_path):
    rows = labelled(["oak " * (1 + index % 4) for index in range(32)], [0, 1] * 16, ["a", "b"])
    trainer = make_trainer(tmp_path, rows, args={"train_sampling_strategy": "group_by_length"}, transform=False)
    seen = seen_batches(trainer)
    trainer.train()
    assert sorted(len(text.split()) for texts, _ in seen for text in set(texts)) == [1, 2, 3, 4]


def test_a_lora_run_loads_in_the_pipeline_under_its_class_names(tmp_path):
    import peft

    model = peft.get_peft_model(tiny_model(4), peft.LoraConfig(task_type="SEQ_CLS"))
    trainer = make_trainer(tmp_path, topics(), model)
    classify = saved_pipeline(trainer)
    expected = torch.tensor(trainer.predict([{"text": "oak"}]).predictions[0]).softmax(0)
    scores = {result["label"]: result["score"] for result in classify("oak", top_k=None)}
    assert [scores[name] for name in trainer.classes.names] == pytest.approx(expected.tolist(), abs=1e-4)
    assert not (tmp_path / "MODEL_CARD.md").exists()


def test_a_prompt_tuned_run_loads_as_its_card_says(tmp_path, tiny_folder):
    import peft

    base = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_folder)
    model = peft.get_peft_model(base, peft.PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=3))
    rows = labelled(["oak", "cod"], [0, 1], ["tree", "fish"])
    trainer = make_trainer(tmp_path, rows, model, transform=sibyl.Recipe(contrastive=1.0), max_length=32)
    trainer.train()
    trainer.save_model()
    code = (tmp_path / "README.md").read_text().split("```python")[1].split("```")[0]
    names = {}
    exec(code.replace("path/to/this/folder", str(tmp_path)), names)
    assert names["classify"]("oak")[0]["label"] in ("tree", "fish")


def test_several_gpus_in_one_process_are_pointed_to_accelerate(tmp_path, monkeypatch):
    monkeypatch.setattr(transformers.TrainingArguments, "n_gpu", 2)
    with pytest.raises(ValueError, match="accelerate launch"):
        make_trainer(tmp_path, topics(), transform=sibyl.Recipe(tmix=True))


def test_the_token_limit_allows_for_offset_and_unlimited_positions():
    size = {"vocab_size": 9, "hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    roberta = transformers.RobertaModel(transformers.RobertaConfig(max_position_embeddings=66, **size))
    xlnet = transformers.XLNetModel(transformers.XLNetConfig(vocab_size=9, d_model=4, n_layer=1, n_head=1))
    assert [token_limit(model, tiny_tokenizer()) for model in (roberta, xlnet)] == [64, 128]
