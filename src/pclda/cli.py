"""The `pclda` command. Each subcommand is imported only when it is used."""

import argparse
import os
import sys
from pathlib import Path

from pclda.commands.bundle import SLIDES_CONFIG
from pclda.errors import without_traceback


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
        if sys.argv[1:2] == ["run"]:  # its options are Snakemake's
            from pclda.commands.run import run

            return run(sys.argv[2:])
        args = _parser().parse_args()
        if args.command == "init":
            from pclda.commands.init import init

            init(args.config)
        elif args.command == "schema":
            from pclda.commands.init import schema

            print(schema(), end="")
        elif args.command == "check":
            from pclda.commands.check import check

            check(args.config)
        else:
            from pclda.commands.replay import replay

            sys.exit(replay(args))
