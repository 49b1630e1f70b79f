"""The cells of a simulated scenario."""

import math
from itertools import product
from typing import Any

from pclda.study.schema import Model

CELL_COLUMNS = ("n", "p", "K", "eta", "sigma_A", "pi1", "covariance", "noise", "noise_df")


def axes(model: Model) -> dict[str, list[Any]]:
    """The values of each key. `noise` and `noise_df` make one axis of pairs, since only Student's t has a df."""
    values = model.model_dump(exclude={"sigma_A" if model.loading_norm else "loading_norm", "noise_df"})
    values["noise"] = [
        (noise, df) for noise in model.noise for df in (model.noise_df if noise == "student_t" else [None])
    ]
    return values


def count_cells(model: Model) -> int:
    return math.prod(map(len, axes(model).values()))


def swept_keys(model: Model) -> list[str]:
    keys = [key for key, values in axes(model).items() if len(values) > 1]
    return ["noise_df" if key == "noise" and len(model.noise) == 1 else key for key in keys]


def fixed_values(model: Model) -> dict[str, Any]:
    """What all the cells share, as a caption would give it: Gaussian noise goes without saying."""
    fixed = {key: values[0] for key, values in axes(model).items() if len(values) == 1}
    noise, df = fixed.pop("noise", ("student_t" if model.noise == ["student_t"] else "gaussian", None))
    return fixed | ({"noise": noise} if noise != "gaussian" else {}) | ({"noise_df": df} if df else {})


def expand(model: Model) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """For each cell, its values by CELL_COLUMNS, and the swept values that tell it from the others."""
    cells, lists, swept = [], axes(model), swept_keys(model)
    for combination in product(*lists.values()):
        values = dict(zip(lists, combination, strict=True))
        values["noise"], values["noise_df"] = values["noise"]
        if "loading_norm" in values:
            # Rounded, so that 3/√100 is the same cell as sigma_A: 0.3 whatever the last bit.
            values["sigma_A"] = float(f"{values['loading_norm'] / math.sqrt(values['p']):.15g}")
        position = {key: values[key] for key in swept}
        if "noise" in position and values["noise_df"]:
            position["noise"] = f"student_t({values['noise_df']:g})"
        cells.append(({key: values[key] for key in CELL_COLUMNS}, position))
    return cells
