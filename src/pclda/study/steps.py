"""Summaries, figures and the report have fixed names, so each keeps a receipt to show that it is current.

A receipt holds the digests of the step's plan and of the files it wrote. Modification times would not do: a
checkout, a copy or an edit can put a newer file in place of the right one.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pclda.files import check_unchanged, digest, file_digest, read_json, write_text
from pclda.study.store import Store


def schedule(store: Store, name: str, plan: dict[str, Any]) -> None:
    """Store the step's plan, and withdraw a receipt that does not match it, so that Snakemake runs the step."""
    text, path = json.dumps(plan), store.step(name)
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        write_text(path, text)
    if not is_current(store, name):
        store.receipt(name).unlink(missing_ok=True)


def is_current(store: Store, name: str) -> bool:
    try:
        receipt = read_json(store.receipt(name))
        return bool(receipt == _receipt(store, store.step(name).read_text(encoding="utf-8"), receipt["files"]))
    except (FileNotFoundError, ValueError):
        return False


def run_step(work: Callable[[Store, dict[str, Any]], list[Path]], path: Path) -> None:
    """Carry out the plan at `path`. `work` returns the files that it wrote."""
    store, text = Store(path.parents[3]), path.read_text(encoding="utf-8")
    plan = json.loads(text)
    written = [file.relative_to(store.output).as_posix() for file in work(store, plan)]
    check_unchanged(plan["sources"])
    write_text(store.receipt(path.stem), json.dumps(_receipt(store, text, written)))


def _receipt(store: Store, plan: str, files: list[str]) -> dict[str, Any]:
    return {"plan": digest(plan), "files": {file: file_digest(store.output / file) for file in files}}
