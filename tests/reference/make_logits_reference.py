"""Writes the logits that Transformers gives: some of each real model's to MODEL_logits.json, and
all of each tiny one's to tiny_logits.json. Needs `pip install torch transformers`."""

import importlib
import json
from pathlib import Path
from typing import Any

torch = importlib.import_module("torch")
transformers = importlib.import_module("transformers")

TEXT = "education is Bachelors, age is 49, native-country is Scotland, income is >50K"
EVERY_NTH_TOKEN = 5000
REAL = ["distilbert/distilgpt2", "EleutherAI/pythia-14m", "HuggingFaceTB/SmolLM2-135M-Instruct"]

TINY_TOKENS = [0, 3, 5, 1, 1, 4, 2, 5, 3, 0, 2, 4]
SIZES = {
    "vocab_size": 6,
    "bos_token_id": 0,
    "eos_token_id": 0,
    "hidden_size": 32,
    "intermediate_size": 40,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 64,
}
NEOX = SIZES | {"model_type": "gpt_neox", "hidden_act": "gelu"}
LLAMA = SIZES | {"model_type": "llama", "hidden_act": "silu"}
LLAMA3_SCALING = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
LINEAR_SCALING = {"rope_type": "linear", "factor": 3.0, "rope_theta": 50.0}
GPT2_SIZES = {"n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 64, "vocab_size": 6}
TINY: dict[str, dict[str, Any]] = {
    "gpt2": GPT2_SIZES | {"model_type": "gpt2", "bos_token_id": 0, "eos_token_id": 0},
    "neox": NEOX | {"rotary_pct": 0.25, "rotary_emb_base": 100},
    "neox_serial": NEOX | {"use_parallel_residual": False, "attention_bias": False},
    "llama3": LLAMA
    | {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 16}
    | {"rope_theta": 500.0, "rope_scaling": LLAMA3_SCALING},
    "llama_tied": LLAMA
    | {"num_attention_heads": 4, "num_key_value_heads": 1, "tie_word_embeddings": True}
    | {"attention_bias": True, "mlp_bias": True, "rope_parameters": LINEAR_SCALING},
}


def write_lines(name: str, entries: list[dict[str, Any]]) -> None:
    Path(__file__).with_name(name).write_text(
        "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n"
    )


def write_real(name: str) -> None:
    ids = transformers.AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    positions = []
    for token, row in zip(ids[0].tolist(), model(ids).logits[0], strict=True):
        shown = [int(row.argmax()), *range(0, len(row), EVERY_NTH_TOKEN)]
        positions.append({"token": token, "logits": [[i, round(row[i].item(), 4)] for i in shown]})
    write_lines(f"{name.partition('/')[2]}_logits.json", positions)


def describe_tiny(name: str, config: dict[str, Any]) -> dict[str, Any]:
    """The weights follow a formula that the test repeats, so only their shapes are stored."""
    settings = transformers.AutoConfig.for_model(**json.loads(json.dumps(config)))
    model = transformers.AutoModelForCausalLM.from_config(settings).eval()
    shapes = []
    for number, (key, tensor) in enumerate(model.named_parameters()):
        index = torch.arange(tensor.numel(), dtype=torch.float64)
        wave = 0.3 * torch.sin(number + 0.37 * index * index)
        tensor.copy_(wave.view(tensor.shape) + (tensor.dim() == 1 and key.endswith("weight")))
        shapes.append([key, list(tensor.shape)])
    logits = model(torch.tensor([TINY_TOKENS])).logits[0].tolist()
    positions = [
        {
            "token": token,
            "logits": sorted(
                ((i, round(x, 4)) for i, x in enumerate(row)), key=lambda pair: -pair[1]
            ),
        }
        for token, row in zip(TINY_TOKENS, logits, strict=True)
    ]
    return {"name": name, "config": config, "tensors": shapes, "positions": positions}


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    write_lines("tiny_logits.json", [describe_tiny(*entry) for entry in TINY.items()])
    for real in REAL:
        write_real(real)
