"""Writes distilgpt2_logits.json: some of the logits that Transformers gives at each position of a
text. Needs `pip install torch transformers`."""

import importlib
import json
from pathlib import Path

TEXT = "education is Bachelors, age is 49, native-country is Scotland, income is >50K"
EVERY_NTH_TOKEN = 5000


def main() -> None:
    transformers = importlib.import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").eval()
    ids = tokenizer(TEXT, return_tensors="pt").input_ids
    logits = model(ids).logits[0]
    positions = []
    for token, row in zip(ids[0].tolist(), logits, strict=True):
        shown = [int(row.argmax()), *range(0, len(row), EVERY_NTH_TOKEN)]
        position = {"token": token, "logits": [[i, round(row[i].item(), 4)] for i in shown]}
        positions.append(json.dumps(position))
    text = "[\n" + ",\n".join(positions) + "\n]\n"
    Path(__file__).with_name("distilgpt2_logits.json").write_text(text)


if __name__ == "__main__":
    main()
