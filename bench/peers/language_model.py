"""Transformers with PEFT: distilgpt2 on rows written as "column is value, ...", as in PAFT."""

import csv
import random
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer

from bench.measure import peak_mib

BASE_MODEL = "distilbert/distilgpt2"
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TRAINING_BATCH = 32
SAMPLING_BATCH = 100


def read_sentences(table: str) -> list[str]:
    with open(table, newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return [", ".join(f"{name} is {cell}" for name, cell in row.items()) for row in rows]


def rows_per_second(step: Callable[[], int], seconds: float) -> float:
    """Repeats `step`, which returns its number of rows, until `seconds` have passed."""
    rows, start = 0, time.perf_counter()
    while True:
        rows += step()
        if (elapsed := time.perf_counter() - start) >= seconds:
            return rows / elapsed


def train_lora(base: Any, tokenizer: Any, sentences: list[str], seconds: float) -> float:
    adapter = LoraConfig(
        r=16, lora_alpha=32, target_modules=["c_attn"], fan_in_fan_out=True, task_type="CAUSAL_LM"
    )
    return train(get_peft_model(base, adapter), tokenizer, sentences, seconds)


def train(model: Any, tokenizer: Any, sentences: list[str], seconds: float) -> float:
    model.train()
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)

    def step() -> int:
        texts = random.choices(sentences, k=TRAINING_BATCH)
        batch = tokenizer(texts, padding=True, return_tensors="pt").to(DEVICE)
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        loss = model(**batch, labels=labels, use_cache=False).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()  # Waits for a GPU to finish.
        return TRAINING_BATCH

    step()
    return rows_per_second(step, seconds)


def sample(model: Any, tokenizer: Any, sentences: list[str], seconds: float) -> float:
    """The base model stands for a tuned one with its adapter merged, which costs the same."""
    examples = tokenizer(random.choices(sentences, k=1000)).input_ids
    row_tokens = round(statistics.mean(map(len, examples)))
    prompts = tokenizer([tokenizer.eos_token] * SAMPLING_BATCH, return_tensors="pt").to(DEVICE)

    def generate(tokens: int) -> int:
        rows = model.generate(
            **prompts,
            do_sample=True,
            use_cache=True,
            min_new_tokens=tokens,
            max_new_tokens=tokens,
            pad_token_id=tokenizer.eos_token_id,
        )
        return len(rows.cpu())

    generate(2)
    return rows_per_second(lambda: generate(row_tokens), seconds)


def run(task: str, table: str, precision: str, seconds: float) -> dict[str, object]:
    """Times `task`, "train", "train-all" or "sample", in whole batches for `seconds` or more."""
    random.seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE_MODEL)
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(BASE_MODEL, dtype=DTYPES[precision]).to(DEVICE)
    work = {"train": train_lora, "train-all": train, "sample": sample}[task]
    speed = work(model, tokenizer, read_sentences(table), seconds)
    return {"compute": f"{DEVICE}/{precision}", "rows_per_second": speed, "peak_mib": peak_mib()}
