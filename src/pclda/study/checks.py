"""What a scenario's keys must satisfy together. All of it is checked before any job starts."""

from pclda.claims.evidence import SCENARIO_CLAIMS
from pclda.engine.plugins import build
from pclda.errors import suggest
from pclda.report.metrics import REAL_DATA_METRICS
from pclda.study.config import Settings, is_spectral, needs_model
from pclda.study.document import Place
from pclda.study.grid import count_cells, swept_keys
from pclda.study.schema import Model, Scenario

MAX_CELLS = 10_000
#: The workflow's own rules, which a scenario's target may not shadow.
RULE_NAMES = ("all", "read_dataset", "run_block", "summarize", "present", "check_theory", "write_report")

_SIMULATED_ONLY = ("sampler", "n_test", "n_holdout", "n_auxiliary", "claims")
_REAL_ONLY = ("train_share", "standardize")


def check_scenarios(settings: Settings) -> None:
    scenarios = settings.config.scenarios
    sizes = {name: count_cells(s.model) if s.model else len(s.datasets or []) for name, s in scenarios.items()}
    if sum(sizes.values()) > MAX_CELLS:
        largest = max(sizes, key=sizes.__getitem__)
        cause = f"the study has {sum(sizes.values()):,} cells, {sizes[largest]:,} of them here"
        raise settings.error(("scenarios", largest), f"{cause}; the limit is {MAX_CELLS:,}")
    taken = set(RULE_NAMES)
    for name, scenario in scenarios.items():
        place = ("scenarios", name)
        if name.lower() in taken:
            raise settings.error(place, "a rule has this name, or a scenario that differs only in letter case")
        taken.add(name.lower())
        if (scenario.model is None) == (scenario.datasets is None):
            raise settings.error(place, "give either `model` or `datasets`")
        for key in _REAL_ONLY if scenario.model else _SIMULATED_ONLY:
            if getattr(scenario, key) != Scenario.model_fields[key].default:
                raise settings.error((*place, key), f"this key needs `{'datasets' if scenario.model else 'model'}`")
        for position, method in enumerate(scenario.methods):
            if method not in settings.methods:
                cause = f"unknown method {method!r}; {suggest(method, settings.methods)}"
                raise settings.error((*place, "methods", position), cause)
        if scenario.model:
            _check_model(settings, place, scenario, scenario.model)
            _check_axis(settings, (*place, "plot"), scenario, scenario.model)
            _check_claims(settings, (*place, "claims"), scenario, scenario.model)
        else:
            _check_real(settings, place, scenario)


def check_estimator(settings: Settings, name: str) -> None:
    """Import a user's classifier and give it its parameters. This is slow, so it is done only where needed."""
    method, place = settings.methods[name], ("methods", name, "estimator")
    try:
        classifier = build(method["estimator"], method["params"])
        if hasattr(classifier, "_parameter_constraints"):  # scikit-learn's own, which wait until `fit`
            classifier._validate_params()
    except (Exception, SystemExit) as error:
        hint = " (a class in your own file is written file.py:Class)" if isinstance(error, ImportError) else ""
        raise settings.error(place, f"it cannot be built: {type(error).__name__}: {error}{hint}") from None
    if not (hasattr(classifier, "fit") and hasattr(classifier, "predict")):
        raise settings.error(place, "a classifier needs the methods fit(X, y) and predict(X)")


def _check_model(settings: Settings, place: Place, scenario: Scenario, model: Model) -> None:
    if max(model.K) > min(model.p):
        raise settings.error((*place, "model", "K"), f"K = {max(model.K)} exceeds p = {min(model.p)}")
    if model.loading_norm and "sigma_A" in model.model_fields_set:
        raise settings.error((*place, "model", "loading_norm"), "give sigma_A or loading_norm, not both")
    if "student_t" not in model.noise and model.noise_df != Model.model_fields["noise_df"].default:
        raise settings.error((*place, "model", "noise_df"), "this key needs `noise: student_t`")
    for name in scenario.methods:
        own = settings.config.methods.get(name)
        if own and own.base and "holdout_size" in own.params:
            cause = f"{name} sets holdout_size, which splits real data; here set the scenario's n_holdout"
            raise settings.error((*place, "methods"), cause)
    if scenario.sampler == "reduced" and (obstacle := why_not_reduced(settings, scenario, model)):
        raise settings.error((*place, "sampler"), f"`reduced` is not exact here: {obstacle}")


def why_not_reduced(settings: Settings, scenario: Scenario, model: Model) -> str | None:
    if model.covariance != ["identity"]:
        return "it needs `covariance: identity`, because correlated noise changes under rotation"
    if model.noise != ["gaussian"]:
        return "it needs `noise: gaussian`, because other noises change under rotation"
    for name in scenario.methods:
        if not is_spectral(settings.methods[name]):
            return f"{name} is not known to commute with rotations of the features"
    return None


def _check_axis(settings: Settings, place: Place, scenario: Scenario, model: Model) -> None:
    plot, swept = scenario.plot, swept_keys(model)
    choices = swept + (["xi"] if {"sigma_A", "loading_norm"} & set(swept) else [])
    if plot.x is not None and plot.x not in choices:
        hint = suggest(plot.x, choices) if choices else "give a list for some value of the model"
        raise settings.error((*place, "x"), f"{plot.x!r} is not swept; {hint}")
    if plot.rates:
        if plot.x not in ("n", "p", "K", "xi") or len(swept) != 1 or model.noise != ["gaussian"]:
            cause = "this needs Gaussian noise, one swept value, and `x` set to n, p, K or xi"
            raise settings.error((*place, "rates"), cause)
        if 0 in (model.loading_norm or model.sigma_A):
            raise settings.error((*place, "rates"), "the rates are infinite where the loadings are zero")


def _check_claims(settings: Settings, place: Place, scenario: Scenario, model: Model) -> None:
    for name in scenario.claims:
        if name not in SCENARIO_CLAIMS:
            raise settings.error(place, f"unknown claim {name!r}; {suggest(name, SCENARIO_CLAIMS)}")
        if model.noise != ["gaussian"]:
            raise settings.error(place, f"{name} needs the exact risk, and so `noise: gaussian`")
        claim, swept = SCENARIO_CLAIMS[name], swept_keys(model)
        if not set(claim.methods) <= set(scenario.methods) or claim.sweep not in swept:
            cause = f"{name} needs the methods {', '.join(claim.methods)} and a sweep over {claim.sweep}"
            raise settings.error(place, cause)


def _check_real(settings: Settings, place: Place, scenario: Scenario) -> None:
    for position, name in enumerate(scenario.datasets):
        if name not in settings.datasets:
            cause = f"unknown data set {name!r}; {suggest(name, settings.datasets)}"
            raise settings.error((*place, "datasets", position), cause)
    for position, name in enumerate(scenario.methods):
        method = settings.methods[name]
        if needs_model(method):
            cause = f"{name} is an oracle method: it needs the true model, which real data do not have"
            if "n_components" in method["params"]:
                cause = (
                    f"{name} uses the true K, which real data do not have; use PCLDA-Khat, or define a method "
                    f"{{base: {method['base']}, params: {{n_components: 5}}}}"
                )
            raise settings.error((*place, "methods", position), cause)
    if scenario.plot.x not in (None, "dataset") or scenario.plot.rates:
        raise settings.error((*place, "plot"), "`x` and `rates` need `model`")
    for metric in set(scenario.plot.metrics or []) - set(REAL_DATA_METRICS):
        cause = f"{metric} needs the true model; real data have {', '.join(REAL_DATA_METRICS)}"
        raise settings.error((*place, "plot", "metrics"), cause)
