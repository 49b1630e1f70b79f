"""The lines that a refusal offers, taken as a user would take them."""

import re

from pclda.config.file import ConfigFile


def offered(message, answer=0):
    """Return the lines of this answer to each question, or of its last one, and then the lines that are required."""
    lines = []
    for block in re.findall(r"(?:^  \S.*\n)+", f"{message}\n", re.MULTILINE):
        answers = [line for line in block.splitlines() if line.endswith("`")]
        lines += re.findall("`([^`]*)`", answers[min(answer, len(answers) - 1)])
    return lines + [line.strip() for line in str(message).splitlines() if line.startswith("    ")]


def pasted(folder, message, answer=0):
    """Return the keys that a config has once these lines are pasted, and the lists of a repeated key are joined."""
    keys = {}
    for line in offered(message, answer):
        (folder / "pasted.yaml").write_text(f"datasets:\n  d:\n    {line}\n")
        [(key, value)] = ConfigFile(folder / "pasted.yaml").data["datasets"]["d"].items()
        keys[key] = list(dict.fromkeys(keys.get(key, []) + value)) if isinstance(value, list) else value
    return keys
