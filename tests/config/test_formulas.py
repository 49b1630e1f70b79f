"""A formula computes what Python would, and a cell from formulas is the cell that a user could have typed."""

import math
import random

import pytest
from scipy.special import ndtr
from workspace import study

from pclda.commands.check import check
from pclda.config.formula import parse
from pclda.errors import InputError
from pclda.pipeline.plan import Plan

PYTHON = {name: getattr(math, name) for name in ("sqrt", "log", "exp", "floor", "ceil")}
PYTHON["Phi"] = lambda x: float(ndtr(float(x)))


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["n", "gamma", "η", "2", "7", "0.5", "1e-2", "3."])
    a, b = (random_expression(rng, depth - 1) for _ in range(2))
    operation = rng.choice("+-*/")
    power = rng.choice(["2", "-1", "0.5", "gamma"])
    forms = [f"{a} {operation} {b}", f"({a}){operation}({b})", f"-{a}", f"({a}) ** {power}", f"-n**{power}"]
    return rng.choice([*forms, f"{rng.choice(list(PYTHON))}({a})", f"{rng.choice(['min', 'max'])}({a}, {b})"])


def test_formulas_agree_with_pythons_arithmetic():
    rng, defined = random.Random(1), 0
    for _ in range(2000):
        text, values = random_expression(rng, 4), {"n": rng.randint(1, 9), "gamma": rng.uniform(-2, 2), "η": 8.0}
        try:
            result = parse(f"={text}").value(values)
        except ValueError:
            # Python has no real result either.
            with pytest.raises((ArithmeticError, ValueError, TypeError)):
                float(eval(text, dict(PYTHON), values))
            continue
        assert result == pytest.approx(eval(text, dict(PYTHON), values), rel=1e-9, abs=1e-12), text
        defined += 1
    assert defined > 1500


def test_a_key_may_have_a_name_that_python_reserves():
    assert parse("=lambda * in + True").value({"lambda": 2, "in": 3, "True": 4}) == 10


BY_FORMULAS = {"n": [20, 30], "gamma": [0.5, 1.33], "p": "=gamma * n", "K": "=sqrt(n) / 2", "sigma_A": "=3 / sqrt(p)"}
BY_HAND = [
    {"n": 20, "p": 10, "K": 2, "sigma_A": 0.948683298050514},
    {"n": 20, "p": 27, "K": 2, "sigma_A": 0.577350269189626},
    {"n": 30, "p": 15, "K": 3, "sigma_A": 0.774596669241483},
    {"n": 30, "p": 40, "K": 3, "sigma_A": 0.474341649025257},
]


def test_a_grid_of_formulas_gives_the_bytes_of_its_cells_typed_by_hand(work):
    typed = study(["PCLDA", "GLS-Plugin"])
    typed["scenarios"]["s"]["model"] = [cell | {"eta": 8} for cell in BY_HAND]
    work.compute(typed)
    expected = work.all_csv()
    work.compute(study(["PCLDA", "GLS-Plugin"], BY_FORMULAS))
    assert work.csv("cells")["gamma"].tolist() == [0.5, 1.33, 0.5, 1.33]
    for name, content in work.all_csv().items():
        rows = [line.split(b",") for line in content.splitlines()]
        at = rows[0].index(b"gamma")
        assert b"".join(b",".join(row[:at] + row[at + 1 :]) + b"\n" for row in rows) == expected[name]


def test_formulas_in_parameters_and_sample_sizes_give_the_bytes_of_typed_values(work):
    def files(alpha, rank, **sizes):
        own = {"R": {"base": "Ridge-LOO", "params": {"alpha": alpha}}}
        own["P"] = {"base": "PCLDA-split", "params": {"n_components": rank}}
        own["S"] = {"estimator": "sklearn.linear_model.RidgeClassifier", "params": {"alpha": alpha}}
        work.compute(study(["R", "P", "S", "GLS-Plugin"], own=own, **sizes))
        return work.all_csv()

    computed = files("=0.5 * p * sigma_A", "=K + 0.8", n_test="=n_holdout * 2", n_holdout="=n / 2", n_auxiliary="=p")
    assert computed == files(20.0, 3, n_test=30, n_holdout=15, n_auxiliary=40)
    assert computed != files(21.0, 3, n_test=30, n_holdout=15, n_auxiliary=40)


def test_each_cell_gets_its_own_parameters_and_a_new_value_computes_only_new_cells(work):
    own = {"R": {"base": "Ridge-LOO", "sweep": {"alpha": ["=lambda * p", 5]}}}
    before = Plan(work.settings(study(["R"], {"p": [40, 60], "lambda": [1, 2]}, own)))
    scenario = before.study.scenarios["s"]
    alphas = {(cell.values["p"], cell.values["lambda"]): cell.variants[0].params["alpha"] for cell in scenario.cells}
    assert alphas == {(40, 1): 40, (40, 2): 80, (60, 1): 60, (60, 2): 120}
    assert len({cell.id for cell in scenario.cells}) == 4
    assert [competitor.title for competitor in scenario.competitors] == ["R, alpha = lambda * p", "R, alpha = 5"]
    after = Plan(work.settings(study(["R"], {"p": [40, 60], "lambda": [1, 2, 3]}, own)))
    assert (len(after.resources.keys() - before.resources.keys()), len(after.resources)) == (2, 6)


def test_a_users_model_gets_only_its_own_keys_and_whole_numbers_where_it_says_int(work):
    work.write(
        "own.py",
        """
        class Shifted:
            def __init__(self, p, shifted: int, size, random_state):
                self.p, self.shifted, self.size = p, shifted, size

            def sample(self, n, rng):
                y, X = rng.integers(2, size=n), rng.normal(size=(n, self.p))
                X[:, : self.shifted] += self.size * y[:, None]
                return X, y
        """,
    )

    def cells(**model):
        scenario = {"model": {"use": "M", "n": 30, **model}, "methods": ["Ridge-LOO"]}
        config = {"models": {"M": {"generator": "own.py:Shifted"}}, "scenarios": {"s": scenario}}
        return [cell.source for cell in work.settings(config).scenarios["s"].cells]

    computed = cells(gamma=0.33, p="=gamma * n", shifted="=sqrt(p)", size="=shifted / 2")
    assert computed == cells(p=10, shifted=3, size=1.5)


def union(work, *grids):
    config = study()
    config["scenarios"]["s"]["model"] = [{"n": [30, 60], "K": 2, "eta": 8} | grid for grid in grids]
    return work.settings(config).scenarios["s"]


@pytest.mark.parametrize("second", ["=8 * n", 70, [70, 80]])
def test_a_key_is_swept_if_nothing_else_tells_two_grids_apart(work, second):
    scenario = union(work, {"p": "=2 * n", "sigma_A": "=1 / p"}, {"p": second, "sigma_A": "=1 / p"})
    assert [cell.position for cell in scenario.cells] == [{k: c.values[k] for k in "np"} for c in scenario.cells]
    assert scenario.formulas == {"sigma_A": "1 / p"}


def test_a_key_that_is_tied_in_one_grid_is_described_for_all(work):
    scenario = union(work, {"p": "=2 * n", "eta": 4}, {"p": 70})
    assert (scenario.swept, scenario.formulas) == (["n", "eta"], {"p": "2 * n or 70"})


def test_cells_that_give_the_model_the_same_values_are_not_taken_for_independent(work):
    def share_draws(*gammas):
        return union(work, {"gamma": list(gammas), "p": "=gamma * n"}).has_common_draws

    assert share_draws(1, 1.001)
    assert not share_draws(1, 2)


def test_a_power_of_whole_numbers_is_whole():
    """To scikit-learn, `max_features` of 1.0 means all features."""
    assert [repr(parse("=K ** 2").value({"K": K})) for K in (0, 1, 2)] == ["0", "1", "4"]


def config(model="p: 40", more="", top=""):
    return f"{top}scenarios:\n  s:\n    model: {{n: [30, 50], K: 2, eta: 8, {model}}}\n    methods: [M]\n{more}" + (
        "" if "M:" in top else "methods:\n  M: {base: PCLDA}\n"
    )


def ridge(alpha):
    return config(top=f"methods:\n  M: {{base: Ridge-LOO, params: {{alpha: {alpha}}}}}\n")


WRONG = {
    "no sign": (config("p: 2*n"), r"line 3: scenarios.s.model.p: .*write `p: =2\*n`"),
    "no sign, own key": (config("gamma: 2, p: gamma*n"), r"write `p: =gamma\*n`"),
    "no sign, size": (config(more="    n_test: 2*n\n"), r"line 5: .*write `n_test: =2\*n`"),
    "no sign, method": (ridge("0.5*p"), r"line 2: .*write `alpha: =0.5\*p`"),
    "no sign, gaussian": (config("use: gaussian, p: 2*n").replace("K: 2, eta: 8, ", "").replace("PCLDA", "DSDA"), "=2"),
    "attribute": (config("p: =n.real"), r"line 3: scenarios.s.model.p: this is not arithmetic"),
    "call": (config("p: '=__import__(\"os\")'"), r"line 3: .*no function '__import__'"),
    "text": (config("p: '=\"a\" * n'"), "not arithmetic"),
    "middle dot": (config("p: =K·n"), "not arithmetic"),
    "index": (config("p: '=n[0]'"), "not arithmetic"),
    "comment": (config("p: '=n # 2'"), "cannot be read"),
    "caret": (config("p: =n^2"), r"written with \*\*"),
    "comma": (config("p: =max(n, 40)"), r"line 3: .*put it in quotes"),
    "arguments": (config("p: '=log(n, 2)'"), "log takes one argument"),
    "circle": (config("p: =a, a: =2 * p"), r"line 3: .*circle: (p uses a uses p|a uses p uses a)"),
    "itself": (config("p: =p"), "circle: p uses p"),
    "huge": (config("p: =9 ** 9 ** 9"), r"line 3: .*too large"),
    "huge in a cell": (config("p: =n ** n ** n"), r"line 3: .*too large \(in the cell n = 30\)"),
    "deep": (config("p: =" + "-" * 300 + "n"), "nested more deeply"),
    "brackets": (config("p: =" + "(" * 400 + "n" + ")" * 400), "cannot be read"),
    "long": (config("p: =" + "(" * 40_000 + "n" + ")" * 40_000), "longer than the limit"),
    "unknown name": (config("gamma: 2, p: =gama * n"), r"line 3: .*unknown name 'gama'; did you mean 'gamma'"),
    "no number": (config("covariance: identity, p: =covariance"), "'identity' and not a number"),
    "zero": (config("p: =100 / (50 - n)"), r"divides by zero \(in the cell n = 50\)"),
    "root": (config("p: =sqrt(40 - n) + 9"), r"not defined \(in the cell n = 50\)"),
    "range": (config("p: =40 - n"), r"line 3: scenarios.s.model.p: .*greater.*\(in the cell n = 50, p = -10\)"),
    "K above p": (config("p: =n / 25"), r"K = 2 exceeds p = 1 \(in the cell n = 30, p = 1\)"),
    "size's range": (config(more="    n_test: =40 - n\n"), r"line 5: scenarios.s.n_test: .*in the cell n = 50"),
    "parameter's range": (ridge("=40 - n"), r"line 2: methods.M.params: alpha must be .*in the cell n = 50"),
    "parameter's name": (ridge("=q"), r"line 2: methods.M.params.alpha: .*unknown name 'q'"),
    "unused key": (config("gamma: 2, p: =2 * n"), r"line 3: scenarios.s.model.gamma: unknown key"),
    "mistyped key on the axis": (config("p: 40, sigma_a: [1, 2]", "    plot: {x: sigma_a}\n"), "mean 'sigma_A'"),
    "mistyped key in a formula": (config("sigma_a: 2, p: =sigma_a * n"), "mean 'sigma_A'"),
    "a size in the grid": (config("n_test: 50, p: =n_test"), r"line 3: .*key of the scenario"),
    "a column's name": (config("p: 40, xi: 4, loading_norm: =sqrt(xi)"), "column of this name"),
    "unknown curve": (config(more="    plot: {curves: [predictd]}\n"), r"line 5: .*did you mean 'predicted'"),
    "curve's name": (
        config(more="    plot: {curves: [C]}\n", top="curves:\n  C: {formula: =etta}\n"),
        r"line 2: curves.C.formula: .*'etta'.*did you mean 'eta'",
    ),
    "curve's function": (
        config(more="    plot: {curves: [C]}\n", top="curves:\n  C: {function: math.nothing}\n"),
        r"line 2: curves.C.function: ",
    ),
    "curve's argument": (
        config(more="    plot: {curves: [C]}\n", top="curves:\n  C: {function: statistics.mean}\n"),
        r"line 2: curves.C.function: .*'data'",
    ),
    "label's key": (config(top="labels: {etta: x}\n"), r"line 1: labels.etta: .*did you mean 'eta'"),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_formula_is_refused_with_its_line_and_its_cell(work, case):
    text, message = WRONG[case]
    with pytest.raises(InputError, match=message):
        check(work.write("bad.yaml", text))
