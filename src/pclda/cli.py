"""This module reads the command line of `pclda`. It imports each subcommand only when that is used."""

import argparse
import os
import sys
from pathlib import Path

from pclda.config.bundle import SLIDES_CONFIG
from pclda.errors import without_traceback
from pclda.pipeline.startup import ONE_THREAD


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
    replay.add_argument("--seed", type=int, help="the seed of the run, if --config overrode the config's seed")
    replay.add_argument("--save", type=Path, metavar="FILE.npz", help="store the replicate's data")
    fit = commands.add_parser("fit", help="fit a built-in method to a whole data set, and store the classifier")
    fit.add_argument("config", type=Path)
    fit.add_argument("dataset", help="a name under `datasets`, or a public data set")
    fit.add_argument("--method", default="Adaptive-LDA", help="default: %(default)s")
    fit.add_argument("--output", type=Path, default=Path("rule.json"), help="default: %(default)s")
    fit.add_argument("--standardize", choices=["train", "none"], help="default: as in the scenario, else train")
    fit.add_argument("--scenario", help="the scenario to follow, if those on this data set disagree")
    fit.add_argument("--test", metavar="DATASET", help="use only the genes that this data set has too, as `test` does")
    predict = commands.add_parser("predict", help="apply a stored classifier to new samples")
    predict.add_argument("rule", type=Path, metavar="classifier", help="the file that `pclda fit` wrote")
    predict.add_argument("table", type=Path, help="values on the scale of the table that was fitted; no labels needed")
    predict.add_argument("--output", type=Path, default=Path("calls.csv"), help="default: %(default)s")
    predict.add_argument("--orientation", choices=["samples_in_rows", "genes_in_rows"], help="if it is ambiguous")
    predict.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is ambiguous")
    predict.add_argument("--sample-column", help="the column of sample names, if it is ambiguous")
    predict.add_argument("--worksheet", help="in a workbook with several tables")
    predict.add_argument("--ignore", nargs="+", action="extend", metavar="NAME", help="columns or rows to leave out")
    predict.add_argument(
        "--keep", nargs="+", action="extend", metavar="NAME", help="read these, whatever they look like"
    )
    predict.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether the first row names columns")
    predict.add_argument("--call-flagged", action="store_true", help="also classify the samples that get a flag")
    commands.add_parser("schema", help="print the JSON Schema of config files")
    return parser


def main() -> None:
    os.environ.update(ONE_THREAD)
    with without_traceback():
        if sys.argv[1:2] == ["run"]:  # It has a parser of its own, since most of its options are Snakemake's.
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
        elif args.command == "fit":
            from pclda.cohort.classifier.fit import fit

            fit(args)
        elif args.command == "predict":
            from pclda.cohort.classifier.predict import predict

            predict(args)
        else:
            from pclda.commands.replay import replay

            sys.exit(replay(args))
