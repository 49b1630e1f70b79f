"""A key with one formula, as in `p: =2 * n`, is tied to other keys. It varies with them, and is not swept itself."""

from dataclasses import replace

from pclda.config.formula import names_in, without_sign
from pclda.simulation.cells import SimulatedCell, cells_of
from pclda.study.scenario import Scenario
from pclda.study.seeds import seed_text
from pclda.wording import number


def find_tied_keys(cells: list[SimulatedCell]) -> list[str]:
    """Return the keys that have a formula in some grid, and a list in none.

    Where the grids of a union differ in nothing but such keys, those keys count as swept, so that each cell has a
    position of its own in figures and tables.
    """
    with_list = {key for cell in cells for key in cell.grid.with_list}
    tied = [key for key in dict.fromkeys(key for cell in cells for key in cell.grid.formulas) if key not in with_list]
    if not tied:
        return []
    positions = {seed_text(cell.position) for cell in without_keys(cells, tied)}
    if len(positions) < len({seed_text(cell.position) for cell in cells}):
        return [key for key in tied if len(_right_sides(key, cells)) == 1]
    return tied


def without_keys(cells: list[SimulatedCell], keys: list[str]) -> list[SimulatedCell]:
    """Return the cells without these keys in their positions."""
    return [replace(cell, position={k: v for k, v in cell.position.items() if k not in keys}) for cell in cells]


def with_tied_keys(scenario: Scenario, tied: list[str]) -> Scenario:
    """Record the value of each tied key that is constant, and the formula of each one that varies."""
    cells, fixed, formulas, quantities = cells_of(scenario), dict(scenario.fixed), {}, dict(scenario.quantities)
    for key in tied:
        if len({seed_text({key: cell.values.get(key)}) for cell in cells}) == 1:
            fixed[key] = cells[0].values[key]
            continue
        formulas[key] = " or ".join(_right_sides(key, cells))
        # It may then stand on the x axis in place of a swept key that it follows from.
        sources = {source for cell in cells for source in _sources(key, cell)}
        quantities[key] = replace(scenario.quantity(key), follows=tuple(k for k in scenario.swept if k in sources))
    for key, quantity in scenario.quantities.items():
        through_formulas = [k for other in quantity.follows if other in formulas for k in quantities[other].follows]
        if through_formulas:  # as ξ follows from sigma_A, which may follow from p
            quantities[key] = replace(quantity, follows=tuple(dict.fromkeys([*quantity.follows, *through_formulas])))
    return replace(scenario, fixed=fixed, formulas=formulas, quantities=quantities)


def _right_sides(key: str, cells: list[SimulatedCell]) -> list[str]:
    """Return the different ways in which the cells give a key: by a formula, or by a value."""
    texts = (
        without_sign(str(cell.grid.formulas[key])) if key in cell.grid.formulas else number(cell.values[key])
        for cell in cells
        if key in cell.values
    )
    return list(dict.fromkeys(texts))


def _sources(key: str, cell: SimulatedCell) -> set[str]:
    """Return the keys that a key's formula uses, directly or through other formulas."""
    found, waiting = set[str](), [key]
    while waiting:
        new = set(names_in(cell.grid.formulas.get(waiting.pop()))) - found
        found |= new
        waiting += new
    return found
