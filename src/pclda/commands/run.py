"""`pclda run` starts Snakemake in any folder, with the workflow that comes with the package."""

import argparse
import sys
from pathlib import Path

from pclda.config.bundle import ROOT, SLIDES_CONFIG
from pclda.errors import InputError
from pclda.pipeline.startup import CONFIG_KEY, quick_imports


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pclda run",
        usage="pclda run [CONFIG] [SCENARIO ...] [--cores N] [--slurm] [Snakemake's options]",
        description="Run a study, or only the scenarios that are named. Without CONFIG, the slides' study runs in the "
        "working folder. Other options go on to Snakemake, such as -n for a dry run.",
        allow_abbrev=False,
    )
    parser.add_argument("--cores", "-c", nargs="?", const="all", metavar="N", help="jobs at once (default: all cores)")
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to Slurm")
    parser.add_argument(
        "--config", "-C", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="seed, replicates or output"
    )
    for passed_on in (["--configfile", "--configfiles"], ["--profile"], ["--seed", "--replicates", "--output"]):
        parser.add_argument(*passed_on, action="append", default=[], help=argparse.SUPPRESS)
    return parser


def run(words: list[str]) -> None:
    """Run Snakemake with the words that follow `pclda run`."""
    args, others = _parser().parse_known_args(words)
    if args.seed:
        raise InputError("write --config seed=VALUE, --config replicates=VALUE or --config output=FOLDER")
    overrides = [word for word in args.config if "=" in word]
    others = [word for word in args.config if "=" not in word] + others
    configs = args.configfile + [word for word in others if word.lower().endswith((".yaml", ".yml", ".json"))]
    if len(configs) > 1:
        raise InputError(f"give one config, and not both {configs[0]} and {configs[1]}: they are not merged")
    if not configs:
        print("Running the slides' study in this folder. For your own: pclda run CONFIG", file=sys.stderr, flush=True)
    others = [word for word in others if word not in configs]
    config = Path(configs[0]) if configs else SLIDES_CONFIG
    with quick_imports():
        from snakemake.cli import main

        from pclda.config.file import check_overrides
    check_overrides([word.partition("=")[0] for word in overrides], config)  # Snakemake would show a traceback.

    options = ["--snakefile", str(ROOT / "Snakefile"), "--workflow-profile", str(ROOT / "profiles" / "default")]
    for profile in [*args.profile, *[str(ROOT / "profiles" / "slurm")] * args.slurm]:
        options += ["--profile", profile]
    if args.cores or not (args.slurm or any(word.startswith(("-j", "--jobs")) for word in others)):
        options += ["--cores", args.cores or "all"]
    # We avoid --configfile. Snakemake would read that file itself, and fail at text such as 2026-02-30.
    sys.argv = ["snakemake", *others, *options, "--config", *overrides, f"{CONFIG_KEY}={config.absolute()}"]
    main()
