"""Each file format, small and large: `sample` of a hundredth of --rows and of all of them into it,
from the `fast` model, and `profile` of the file that this wrote.
"""

from collections.abc import Iterator

from bench.report import Row
from bench.trial import Trial

EXTENSIONS = ("csv", "csv.gz", "jsonl", "json", "parquet", "arrow")


def run(trial: Trial) -> Iterator[Row]:
    for rows in (max(1, trial.options.rows // 100), trial.options.rows):
        for extension in EXTENSIONS:
            file = trial.scratch / f"rows.{extension}"
            written = trial.sample_fast(rows, file)
            with trial.serve() as server:
                read = server.cost("profile", file)
            yield {
                "format": extension,
                "rows": rows,
                "sample_seconds": written["seconds"],
                "profile_seconds": read["seconds"],
                "profile_peak_mib": read["peak_mib"],
            }
            file.unlink()
