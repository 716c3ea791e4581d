"""Writes distilgpt2_tokens.json: the ids that Transformers gives for texts that are easy to get
wrong. Needs `pip install transformers`."""

import importlib
import json
import random
from pathlib import Path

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


def main() -> None:
    transformers = importlib.import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    draw = random.Random(0)
    texts = TEXTS + ["".join(draw.choices(ALPHABET, k=24)) for _ in range(20)]
    lines = [
        json.dumps({"text": text, "ids": tokenizer.encode(text, split_special_tokens=True)})
        for text in texts
    ]
    Path(__file__).with_name("distilgpt2_tokens.json").write_text(
        "[\n" + ",\n".join(lines) + "\n]\n"
    )


if __name__ == "__main__":
    main()
