"""The `pclda` command."""

import argparse
import json
import os
import sys
from itertools import takewhile
from pathlib import Path

from pclda.errors import InputError, suggest, without_traceback
from pclda.startup import import_quickly

_PACKAGE = Path(__file__).resolve().parent
#: The Snakefile and its folders: inside the package in a wheel, and above it in a checkout.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SLIDES_CONFIG = ROOT / "config" / "config.yaml"

_RUN_HELP = """usage: pclda run [CONFIG] [SCENARIO ...] [--cores N] [--slurm] [Snakemake's options]

Run a study; without CONFIG, the slides' study in the working folder.

  SCENARIO   run only these scenarios
  --cores N  how many jobs run at once (default: all cores)
  --slurm    submit the jobs to Slurm

Other options go on to Snakemake: -n for a dry run, --config seed=2, and so on."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pclda", description="Simulation studies of discriminant analysis.")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a starter config")
    init.add_argument("config", nargs="?", type=Path, default=Path("study.yaml"))
    check = commands.add_parser("check", help="validate a study, read its tables, and print its size")
    check.add_argument("config", nargs="?", type=Path, default=SLIDES_CONFIG)
    commands.add_parser("run", help="run a study")
    replay = commands.add_parser("replay", help="redo one replicate, and show any traceback")
    replay.add_argument("config", type=Path)
    replay.add_argument("scenario")
    replay.add_argument("--replicate", type=int, default=1, help="its number, from 1")
    replay.add_argument(
        "--cell", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="such as p=300 or dataset=colon"
    )
    replay.add_argument("--method", action="append", help="only this method (default: all)")
    replay.add_argument("--seed", type=int, help="if the run overrode the config's")
    replay.add_argument("--save", type=Path, metavar="FILE.npz", help="store the replicate's data")
    commands.add_parser("schema", help="print the JSON Schema of config files")
    return parser


def main() -> None:
    # As in a job, and before NumPy loads: the number of threads can change the last digit.
    os.environ.update(dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    with without_traceback():
        if sys.argv[1:2] == ["run"]:
            return _run(sys.argv[2:])
        args = _parser().parse_args()
        if args.command == "init":
            _init(args.config)
        elif args.command == "schema":
            print(_schema(), end="")
        elif args.command == "check":
            from pclda.study.size import check_and_size

            check_and_size(args.config)
        else:
            from pclda.study.replay import replay

            sys.exit(replay(args))


def _schema() -> str:
    from pclda.study.schema import Config

    return json.dumps(Config.model_json_schema(), indent=2, ensure_ascii=False) + "\n"


def _init(config: Path) -> None:
    from pclda.files import write_text

    if config.suffix not in (".yaml", ".yml"):
        raise InputError(f"{config}: a config's name ends in .yaml")
    if config.exists():
        raise InputError(f"{config} exists already, and was left as it is; give another name")
    write_text(config.with_name("pclda.schema.json"), _schema())
    write_text(config, (ROOT / "config" / "starter.yaml").read_text(encoding="utf-8"))
    print(f"Wrote {config}, and pclda.schema.json for your editor. Next: pclda run {config}")


def _check_words(words: list[str], config: Path) -> None:
    """Snakemake would see these mistakes first, and say less about them."""
    from pclda.study.document import Document, check_overrides

    scenarios = Document(config).data.get("scenarios")
    for target in takewhile(lambda word: not word.startswith("-"), words):
        if isinstance(scenarios, dict) and "/" not in target and target not in [*scenarios, "all"]:
            raise InputError(f"{config} has no scenario {target!r}; {suggest(target, scenarios)}")
    for at, word in enumerate(words):
        if word in ("--config", "-C"):
            pairs = takewhile(lambda word: not word.startswith("-"), words[at + 1 :])
            check_overrides([pair.partition("=")[0] for pair in pairs], config)
        elif (option := word.partition("=")[0]) in ("--seed", "--replicates", "--output"):
            raise InputError(f"{option}: write --config {option[2:]}=VALUE")


def _run(words: list[str]) -> None:
    if {"-h", "--help"} & set(words):
        return print(_RUN_HELP)
    # The config may stand anywhere, unless it is the value of one of Snakemake's options for files.
    configs = [
        at
        for at, word in enumerate(words)
        if word.lower().endswith((".yaml", ".yml", ".json"))
        and not word.startswith("-")
        and not (at and words[at - 1].endswith(("profile", "configfile", "configfiles")))
    ]
    options = ["--snakefile", str(ROOT / "Snakefile"), "--workflow-profile", str(ROOT / "profiles" / "default")]
    if configs:
        config = Path(words.pop(configs[0]))
        _check_words(words, config)
        options += ["--configfile", str(config.absolute())]
    elif not any(word.startswith("--configfile") for word in words):
        _check_words(words, SLIDES_CONFIG)
        print("Running the slides' study in this folder. For your own: pclda run CONFIG", file=sys.stderr, flush=True)
    if "--slurm" in words:
        words.remove("--slurm")
        options += ["--profile", str(ROOT / "profiles" / "slurm")]
    elif not any(word.startswith(("-c", "-j", "--cores", "--jobs")) for word in words):
        options += ["--cores", "all"]
    sys.argv = ["snakemake", *words, *options]  # its log quotes them from here
    import_quickly("snakemake.cli").main()
