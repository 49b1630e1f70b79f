"""The result files have these columns of their own, so no key of the config may take their names."""

from collections.abc import Collection

RESERVED_COLUMNS = (
    *("cell", "model", "dataset", "method", "versus", "variant", "versus_variant", "metric", "replicate"),
    *("mean", "sd", "mcse", "replicates", "failed", "warned", "note", "low", "high", "p_value"),
    *("failure", "warning", "count", "first_replicate", "sample", "truth", "predicted", "score"),
    *("feature", "coefficient", "class"),
)
#: A metric may have one of these names, because a metric has a column in replicates.csv alone.
QUARTILE_COLUMNS = ("median", "q1", "q3")


def free_name(key: str, taken: Collection[str], owner: str) -> str:
    """Return the column for a key. A model's key `sd` gets `model_sd`, because the results have their own `sd`."""
    return f"{owner}_{key}" if key in taken else key
