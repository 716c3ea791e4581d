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
# The batch sizes to try, of which the fastest counts. Only a GPU gains from large ones.
TRAINING_BATCHES = (32, 128, 512) if DEVICE == "cuda" else (32,)
SAMPLING_BATCHES = (100, 1000, 4000) if DEVICE == "cuda" else (100,)

# Works on a batch of the given number of rows.
type Step = Callable[[int], None]


def read_sentences(table: str) -> list[str]:
    with open(table, newline="", encoding="utf-8") as file:
        rows = csv.DictReader(file)
        return [", ".join(f"{name} is {cell}" for name, cell in row.items()) for row in rows]


def rows_per_second(step: Step, batch: int, seconds: float) -> float:
    """Repeats `step` until `seconds` have passed."""
    if DEVICE == "cuda":
        step(batch)  # A GPU chooses its kernels when it first meets a shape.
    rows, start = 0, time.perf_counter()
    while True:
        step(batch)
        rows += batch
        if (elapsed := time.perf_counter() - start) >= seconds:
            return rows / elapsed


def lora_training(base: Any, tokenizer: Any, sentences: list[str]) -> Step:
    adapter = LoraConfig(
        r=16, lora_alpha=32, target_modules=["c_attn"], fan_in_fan_out=True, task_type="CAUSAL_LM"
    )
    return training(get_peft_model(base, adapter), tokenizer, sentences)


def training(model: Any, tokenizer: Any, sentences: list[str]) -> Step:
    model.train()
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)

    def step(rows: int) -> None:
        texts = random.choices(sentences, k=rows)
        batch = tokenizer(texts, padding=True, return_tensors="pt").to(DEVICE)
        labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
        loss = model(**batch, labels=labels, use_cache=False).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        loss.item()  # Waits for a GPU to finish.

    step(TRAINING_BATCHES[0])
    return step


def sampling(model: Any, tokenizer: Any, sentences: list[str]) -> Step:
    """The base model stands for a tuned one with its adapter merged, which costs the same."""
    examples = tokenizer(random.choices(sentences, k=1000)).input_ids
    row_tokens = round(statistics.mean(map(len, examples)))

    def generate(rows: int, tokens: int = row_tokens) -> None:
        model.generate(
            **tokenizer([tokenizer.eos_token] * rows, return_tensors="pt").to(DEVICE),
            do_sample=True,
            use_cache=True,
            min_new_tokens=tokens,
            max_new_tokens=tokens,
            pad_token_id=tokenizer.eos_token_id,
        ).cpu()

    generate(SAMPLING_BATCHES[0], tokens=2)
    return generate


def run(task: str, table: str, precision: str, seconds: float) -> dict[str, object]:
    """Times `task`, "train", "train-all" or "sample", in whole batches for `seconds` or more."""
    random.seed(0)
    # cuDNN's attention compiles a kernel for each new length, which costs more than it saves.
    torch.backends.cuda.enable_cudnn_sdp(False)
    tokenizer = AutoTokenizer.from_pretrained(BASE_MODEL)
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(BASE_MODEL, dtype=DTYPES[precision]).to(DEVICE)
    prepare = {"train": lora_training, "train-all": training, "sample": sampling}[task]
    step = prepare(model, tokenizer, read_sentences(table))
    batches = SAMPLING_BATCHES if task == "sample" else TRAINING_BATCHES
    speeds = {batch: rows_per_second(step, batch, seconds / len(batches)) for batch in batches}
    best = max(speeds, key=speeds.__getitem__)
    return {
        "compute": f"{DEVICE}/{precision}",
        "rows_per_second": speeds[best],
        "batch": best,
        "peak_mib": peak_mib(),
    }
