"""Made-up cells of each column type."""

import random
import string
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import accumulate

LOTS = random.Random(0)
WORDS = ["".join(LOTS.choices(string.ascii_lowercase, k=LOTS.randint(2, 9))) for _ in range(3000)]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
START = datetime(2024, 1, 1, tzinfo=UTC)


def words(most: int) -> list[str]:
    return LOTS.choices(WORDS, cum_weights=WEIGHTS, k=LOTS.randint(most // 3, most))


CELLS: dict[str, Callable[[], object]] = {
    "decimal": lambda: round(LOTS.lognormvariate(3, 1), 2),
    "money": lambda: f"${LOTS.lognormvariate(6, 1):,.2f}",
    "datetime": lambda: f"{START + timedelta(seconds=LOTS.randrange(10**8)):%FT%TZ}",
    "identifier": lambda: str(uuid.UUID(int=LOTS.getrandbits(128), version=4)),
    "email": lambda: f"{'.'.join(LOTS.sample(WORDS, 2))}@example.org",
    "tags": lambda: "; ".join(LOTS.sample(WORDS[:40], LOTS.randint(1, 5))),
    "text": lambda: " ".join(words(18)).capitalize() + ".",
    "array": lambda: [
        {"item": LOTS.choice(WORDS[:40]), "units": LOTS.randint(1, 9)}
        for _ in range(LOTS.randint(0, 5))
    ],
}
