"""`pclda init` writes a config to start from, and `pclda schema` describes configs for an editor."""

import json
from pathlib import Path

from pclda.config.bundle import ROOT
from pclda.config.schema import Config
from pclda.errors import InputError
from pclda.files import refuse_to_replace, write_text


def schema() -> str:
    """Return the JSON Schema of config files."""
    return json.dumps(Config.model_json_schema(), indent=2, ensure_ascii=False) + "\n"


def init(config: Path) -> None:
    """Write the starter config, and the schema beside it."""
    if config.suffix not in (".yaml", ".yml"):
        raise InputError(f"{config}: a config's name ends in .yaml")
    if config.exists():
        raise InputError(f"{config} exists already, and was left as it is; give another name")
    schema_file = config.with_name("pclda.schema.json")
    refuse_to_replace(schema_file, [], _is_our_schema, "a schema")
    write_text(schema_file, schema())
    write_text(config, (ROOT / "config" / "starter.yaml").read_text(encoding="utf-8"))
    print(f"Wrote {config}, and pclda.schema.json for your editor. Next: pclda run {config}")


def _is_our_schema(path: Path) -> bool:
    return b'"description": "A pclda study."' in path.read_bytes()
