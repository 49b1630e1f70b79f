"""The metrics, in the order of their columns, and how they and the model's values are called on a page."""

METRICS = {
    "test_error": "Misclassification error",
    "risk": "Exact risk",
    "excess_risk": "Excess risk",
    "balanced_risk": "Balanced risk",
    "beta_error": "Error of estimating β",
    "beta0_error": "Error of estimating β₀",
    "train_error": "Training error",
    "rank": "Components chosen",
    "finds_K": "Share that finds K",
    "labelled_rows": "Labelled rows used",
}
REAL_DATA_METRICS = ("test_error", "train_error", "rank", "labelled_rows")
COUNTS = ("rank", "labelled_rows")
#: The means over a cell's replicates that cells.csv holds.
FACTS = ("delta_squared", "xi", "bayes_risk_z", "bayes_risk_x")

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SYMBOLS = {"eta": "η", "sigma_A": "σ_A", "pi1": "π₁", "loading_norm": "σ_A√p", "noise_df": "df", "xi": "ξ"}
AXIS_LABELS = {
    "n": "Sample size n",
    "p": "Dimension p",
    "K": "Number of factors K",
    "eta": "Signal strength η",
    "sigma_A": "Loading scale σ_A",
    "loading_norm": "Loading norm σ_A√p",
    "pi1": "Share of class 1, π₁",
    "covariance": "Covariance design",
    "noise": "Noise",
    "noise_df": "Degrees of freedom of the noise",
    "xi": "Mean signal-to-noise ratio ξ",
}


def number(value: object) -> str:
    """A value of the model, written briefly: 0.3, 4000, 5×10⁷, 10⁹."""
    if not isinstance(value, int | float):
        return str(value)
    digits = str(int(value))
    if value >= 1e5 and value == int(value) and len(digits.rstrip("0")) <= 2:
        power = "10" + str(len(digits) - 1).translate(str.maketrans("0123456789", SUPERSCRIPTS))
        return f"{int(digits[:2]) / 10:g}×{power}".removeprefix("1×")
    return digits if value == int(value) else f"{value:.6g}"


def setting(values: dict[str, object]) -> str:
    """Such as "n = 100, η = 8, identity covariance"."""
    words = {"covariance": "{} covariance", "noise": "{} noise", "dataset": "{}"}
    return ", ".join(words.get(key, f"{SYMBOLS.get(key, key)} = {{}}").format(number(v)) for key, v in values.items())
