"""The public data sets: their download, from a server on loopback, and the real files if they are here."""

import csv
import hashlib
import os
import threading
from functools import cache, partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from cohorts import read_entries
from workspace import ROOT

from pclda import load_dataset
from pclda.cohort.datasets import public
from pclda.cohort.datasets.catalogue import PUBLIC, PublicFile
from pclda.cohort.datasets.usual_range import UsualRange
from pclda.errors import InputError
from pclda.linear.scaling import means_and_sds

CONTENT = b"expression" * 1000
ENTRY = PublicFile("alon.RData", "", hashlib.sha256(CONTENT).hexdigest())
FOLDER = Path(os.environ.get("PCLDA_DATA_DIR", "nowhere")).resolve()
needs_files = pytest.mark.skipif(
    not all((FOLDER / entry.file).exists() for entry in PUBLIC.values()),
    reason="PCLDA_DATA_DIR does not hold the public data files",
)


read_once = cache(public.read_public)  # parsing an R file takes seconds


@pytest.fixture
def parsed_once(monkeypatch):
    monkeypatch.setattr(public, "read_public", lambda name: read_once(name).with_notes())


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a server of our own offers."""
    (tmp_path / "server").mkdir()
    (tmp_path / "server" / ENTRY.file).write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "server"))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("PCLDA_DATA_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("PCLDA_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(public.pooch, "os_cache", lambda _: tmp_path / "cache")
    yield tmp_path / "server" / ENTRY.file
    server.shutdown()
    server.server_close()


def test_a_download_shows_progress_and_is_kept(served, tmp_path, capsys):
    assert public.fetch(ENTRY) == tmp_path / "data" / ENTRY.file
    assert "100%" in capsys.readouterr().err
    served.unlink()
    assert public.fetch(ENTRY).read_bytes() == CONTENT


@pytest.mark.parametrize("folder", ["unset", "read-only"])
def test_the_cache_is_used_when_there_is_no_folder_to_write_to(served, tmp_path, monkeypatch, folder):
    if folder == "unset":
        monkeypatch.delenv("PCLDA_DATA_DIR")
    else:
        (tmp_path / "data").mkdir()
        monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "data")  # modes do not bind root
    assert public.fetch(ENTRY) == tmp_path / "cache" / ENTRY.file


@pytest.mark.parametrize("fault", ["absent", "corrupt", "corrupt here"])
def test_a_failure_says_what_to_fetch_from_where_and_where_to_put_it(served, tmp_path, fault):
    local = tmp_path / "data" / ENTRY.file
    local.parent.mkdir()
    if fault == "absent":
        served.unlink()
    else:
        (served if fault == "corrupt" else local).write_bytes(b"cut")
    with pytest.raises(
        InputError, match=rf"Fetch alon.RData from http://127.0.0.1:\d+/alon.RData and put it in {local.parent}"
    ):
        public.fetch(ENTRY)
    assert [file.read_bytes() for file in local.parent.iterdir()] == [b"cut"] * (fault == "corrupt here")


@needs_files
@pytest.mark.parametrize(
    ("name", "p", "counts"),
    [
        ("leukemia", 7129, [47, 25]),
        ("colon", 2000, [22, 40]),
        ("lung", 12533, [150, 31]),
        ("prostate", 12600, [50, 52]),
        ("lymphoma", 7129, [58, 19]),
        ("srbct", 2308, [8, 23, 12, 20]),
        ("huntington", 22283, [14, 17]),
        ("christensen", 1413, [85, 113, 19]),
        ("breast", 456, [14, 11, 13, 15, 32]),
        ("su", 5565, [25, 26, 28, 23]),
    ],
)
def test_the_real_files(name, p, counts):
    data = read_once(name)
    assert (data.X.shape, list(map(data.labels.count, data.classes))) == ((sum(counts), p), counts)
    assert (len(set(data.samples)), len(data.genes)) == data.X.shape
    assert np.isfinite(data.X).all()


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


@pytest.mark.slow
@needs_files
@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_sets_as_csv_meet_no_refusal_in_either_orientation(work, parsed_once, name):
    data = load_dataset(name)
    # pandas would take longer to write these tables than pclda takes to read them.
    values = [list(map(repr, row)) for row in data.X.to_numpy().tolist()]
    rows = [["sample", *data.X.columns], *([sample, *row] for sample, row in zip(data.X.index, values, strict=True))]
    write_rows(work.folder / "wide.csv", ([*row, label] for row, label in zip(rows, ["kind", *data.y], strict=True)))
    rows[0][0] = "gene"
    write_rows(work.folder / "tall.csv", zip(*rows, strict=True))
    data.y.rename("kind").to_csv(work.folder / "sheet.csv")
    for keys in ({"table": "wide.csv"}, {"table": "tall.csv", "samples": "sheet.csv"}):
        cohort, description = read_entries(work, {"a": keys | {"label": "kind"}})
        assert (description.genes, description.labels) == (data.X.columns.tolist(), data.y.tolist())
        assert description.warnings == []
        assert np.array_equal(cohort.rows.X, data.X)


@needs_files
def test_load_dataset_has_the_files_names_and_takes_keys(parsed_once):
    assert load_dataset("leukemia").X.columns[0] == "AFFX-BioB-5_at"
    data = load_dataset("srbct", classes=["RMS", "EWS"], transform="normal_scores")
    assert (data.X.shape, data.classes, data.groups) == ((43, 2308), ["RMS", "EWS"], None)


@pytest.mark.slow
@needs_files
def test_colon_and_leukemia_as_normal_scores_agree_with_the_slides(work):
    default = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
    scenario = default["scenarios"]["real_data"] | {"datasets": ["colon", "leukemia_normal_scores"], "replicates": 25}
    work.environment["PCLDA_DATA_DIR"] = str(FOLDER)
    work.run({"datasets": default["datasets"], "scenarios": {"s": scenario}}, "s")
    assert pd.read_csv(work.results / "published.csv")["agrees"].tolist() == [True] * 8
    assert "| colon | 2000 | 62 | 22 (n), 40 (t) |" in (work.results / "s" / "table.md").read_text()


@pytest.mark.slow
@needs_files
def test_the_public_sets_meet_no_refusal_and_their_held_out_samples_are_classified(work, parsed_once):
    flags, with_copies = [], []
    for name in PUBLIC:
        data, description = read_entries(work, {}, name)
        assert description.warnings == []
        with_copies += [name] * bool(description.groups)
        X = data.rows.X
        for fold in range(3):
            train = np.delete(X, np.s_[fold::3], axis=0)
            mean, sd = means_and_sds(train)
            usual = UsualRange.of(train, mean, sd)
            flags += [usual.flag(row, mean, sd) for row in X[fold::3]]
            assert usual.flag(2 ** X[fold] if X.max() < 30 else np.log2(np.maximum(X[fold], 1)), mean, sd)
    assert with_copies == ["su"]
    assert np.mean(np.not_equal(flags, "")) <= 0.01
