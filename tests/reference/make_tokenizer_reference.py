"""Writes the ids that Transformers gives for texts that are easy to get wrong: each real model's to
MODEL_tokens.json, and to tiny_tokens.json those of small tokenizers with the same steps. Needs
`pip install transformers`."""

import importlib
import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

tokenizers = importlib.import_module("tokenizers")
transformers = importlib.import_module("transformers")

REAL = ["distilbert/distilgpt2", "EleutherAI/pythia-14m", "HuggingFaceTB/SmolLM2-135M-Instruct"]
LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
TEXTS = [
    "",
    " ",
    "Hello world",
    "education-num is 13, native-country is United-States, income is <=50K",
    "I'm sure they'll say we've DON'T 's ''s it’s",
    "  leading, trailing  and   between   ",
    "tabs\tand\nlines\r\n\r\n \n end\n",
    "-1234567.8900e-12 0.5% $1,000 2024-02-29T23:59:59Z",
    "Zürich São Paulo naïve e\u0301 ß İ",
    "東京都 서울 Москва القاهرة हिन्दी ไทย",
    "½ ² Ⅷ ٣٤ x2 2x",
    "👩‍👩‍👧 🇩🇪 ❤️!",
    "a\u00a0b \u2003c\u3000\u3000d\u0085e \u180e f\u200b \u2028g\ufeff",
    "\x00\x01 \x1c\x1f \x0b\x0c \x7f\u00ad",
    "before <|endoftext|> after",
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa =================== 0000000000000000000",
    'snake_case camelCase https://example.org/a?b=c&d "quoted" back\\slash',
]
ALPHABET = "aeinst'A  \t\n019.,-_éß中½😀\u00a0"


def examples(encode: Callable[[str], list[int]]) -> list[dict[str, Any]]:
    draw = random.Random(0)
    texts = TEXTS + ["".join(draw.choices(ALPHABET, k=24)) for _ in range(20)]
    return [{"text": text, "ids": encode(text)} for text in texts]


def write_lines(name: str, entries: list[dict[str, Any]]) -> None:
    Path(__file__).with_name(name).write_text(
        "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n"
    )


def write_real(name: str) -> None:
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(name)
    found = examples(lambda text: tokenizer.encode(text, split_special_tokens=True))
    write_lines(f"{name.partition('/')[2]}_tokens.json", found)


def describe_tiny(name: str) -> dict[str, Any]:
    """Merges are learned across words, so that any step that cuts the text changes the ids."""
    steps = tokenizers.pre_tokenizers
    whole = steps.ByteLevel(add_prefix_space=False, use_regex=False)
    words = steps.ByteLevel(add_prefix_space=False)
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(ignore_merges=name == "llama3"))
    tokenizer.pre_tokenizer = whole
    tokenizer.train_from_iterator(TEXTS, tokenizers.trainers.BpeTrainer(vocab_size=260))
    if name == "pythia":
        tokenizer.normalizer = tokenizers.normalizers.NFC()
        tokenizer.pre_tokenizer = words
        tokenizer.add_tokens(["   ", "  "])
    elif name == "smollm2":
        tokenizer.pre_tokenizer = steps.Sequence([steps.Digits(individual_digits=True), words])
    else:
        split = steps.Split(tokenizers.Regex(LLAMA3_WORDS), "isolated")
        tokenizer.pre_tokenizer = steps.Sequence([split, whole])
    file = json.loads(tokenizer.to_str())
    # No merge makes this word, so only `ignore_merges` finds it.
    if name == "llama3":
        file["model"]["vocab"]["Hello"] = len(file["model"]["vocab"])
    final = tokenizers.Tokenizer.from_str(json.dumps(file))
    return {"name": name, "file": file, "examples": examples(lambda text: final.encode(text).ids)}


if __name__ == "__main__":
    write_lines(
        "tiny_tokens.json", [describe_tiny(name) for name in ("pythia", "smollm2", "llama3")]
    )
    for real in REAL:
        write_real(real)
