"""The benchmark's command line."""

import argparse
import csv
import textwrap
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

BUILD = Path(__file__).parent.parent / "build"
DESCRIPTION = """\
Runs tabgen and its peers in turn, and prints time, peak memory, quality and ratios as Markdown.

tabgen is driven through tabgen-client and a fresh server on loopback, and its memory is the
server's peak resident set plus the worker's. Each peer has a process of its own. No time includes
starting a server or importing a library. A speedup above 1 means that tabgen is faster."""
FD_COLUMNS = ("file", "separator", "header", "minimal_fds")


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def new_parser(comparisons: Mapping[str, ModuleType]) -> argparse.ArgumentParser:
    methods = (
        f"{name}\n{textwrap.indent(module.__doc__ or '', '  ')}"
        for name, module in comparisons.items()
    )
    parser = argparse.ArgumentParser(
        prog="bench/run.sh",
        description=DESCRIPTION,
        epilog="comparisons:\n\n" + "\n".join(methods),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="TABLES", help="a folder with a NAME/train.csv for each table")
    add("--tables", nargs="+", metavar="NAME", help="the tables to use (default: all)")
    add(
        "--compare", nargs="+", metavar="NAME", choices=comparisons, help="see below (default: all)"
    )
    add("--recipes", nargs="+", metavar="NAME", help="those for papers, which runs only with some")
    add(
        "--fd-list",
        type=Path,
        metavar="CSV",
        help="lists the files beside it for fd, in the columns file, separator, header (yes or no)"
        " and minimal_fds (default: TABLES/fd/expected.csv)",
    )
    add("--fd-files", nargs="+", metavar="NAME", help="those to use, without .csv (default: all)")
    add(
        "--score",
        metavar="COMMAND",
        help="run as COMMAND TABLE_DIR SYNTHETIC.csv to print a JSON object of quality figures"
        " (default: SDMetrics' shape and trend over all pairs)",
    )
    for flag, default, meaning in (
        ("--rows", 1_000_000, "rows in the largest samples"),
        ("--train-seconds", 20, "--max-time of tabgen's lora training"),
        ("--seconds", 15, "length of the other lora timings"),
        ("--requests", 200, "requests in each latency figure"),
    ):
        add(flag, type=positive, default=default, metavar="N", help=f"{meaning} ({default})")
    add("--build", type=Path, default=BUILD, metavar="DIR", help="the build folder (build)")
    add("--programs", type=Path, metavar="DIR", help="tabgen's programs (BUILD/bin)")
    add("--peers", type=Path, metavar="DIR", help="the peers' environment (BUILD/peers)")
    add("--json", type=Path, metavar="FILE", help="the results as JSON (BUILD/bench.json)")
    return parser


def pick[T](found: dict[str, T], names: list[str] | None, source: Path) -> dict[str, T]:
    if not found:
        raise ValueError(f"{source} has no tables; see --help")
    if unknown := [name for name in names or [] if name not in found]:
        raise ValueError(f"{source} has no {', '.join(unknown)}; it has {', '.join(found)}")
    return {name: found[name] for name in names or found}


def read_fd_list(path: Path) -> dict[str, dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        entries = list(csv.DictReader(file))
    if not all(entry.get(column) for entry in entries for column in FD_COLUMNS):
        raise ValueError(f"each line of {path} needs {', '.join(FD_COLUMNS)}")
    return {Path(entry["file"]).stem: entry for entry in entries}


def parse_options(comparisons: Mapping[str, ModuleType]) -> argparse.Namespace:
    """Fills in every default. `tables` maps names to files, and `fd_files` to their entries."""
    parser = new_parser(comparisons)
    options = parser.parse_args()
    wants_fd = options.fd_list or options.fd_files
    options.fd_list = options.fd_list or options.folder / "fd/expected.csv"
    if not options.compare:
        has_fd = wants_fd or options.fd_list.exists()
        options.compare = [name for name in comparisons if name != "fd" or has_fd]
        if not options.recipes:
            options.compare.remove("papers")
    elif "papers" in options.compare and not options.recipes:
        parser.error("papers needs --recipes")
    options.programs = (options.programs or options.build / "bin").absolute()
    options.peers = options.peers or options.build / "peers"
    options.json = options.json or options.build / "bench.json"
    if not (options.programs / "tabgen-server").is_file():
        parser.error(f"{options.programs} has no tabgen-server; run make, or give --programs")
    try:
        found = {path.parent.name: path for path in sorted(options.folder.glob("*/train.csv"))}
        needs_none = set(options.compare) <= {"fd", "types", "shapes"}
        options.tables = {} if needs_none else pick(found, options.tables, options.folder)
        if "fd" in options.compare:
            listed = read_fd_list(options.fd_list)
            options.fd_files = pick(listed, options.fd_files, options.fd_list)
        else:
            options.fd_files = {}
        options.json.parent.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return options
