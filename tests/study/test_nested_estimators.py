"""The estimators inside a user's estimator get seeds of their own, and the groups."""

import numpy as np
import pytest
import sklearn
from adapted import noise, originals, run, simulated, succeed, variant
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegressionCV, Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier

from pclda.cohort.splits.random_split import RandomSplit
from pclda.errors import InputError
from pclda.study.adapters.nesting import give_seeds

CODE = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegressionCV, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneGroupOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeClassifier

class Wary(RidgeClassifier):
    "It refuses to be scored on a group that it was fitted to, which column 1 tells."
    def fit(self, X, y):
        self.seen_ = set(X[:, 1])
        return super().fit(X, y)
    def score(self, X, y):
        assert not self.seen_ & set(X[:, 1]), "a leak"
        return super().score(X, y)

class Needy(ClassifierMixin, BaseEstimator):
    def __init__(self, a=0):
        self.a = a
    def fit(self, X, y, groups=None):
        assert np.allclose(groups, 1000 * X[:, 1])
        self.classes_ = np.unique(y)
        return self
    def predict(self, X):
        return (X[:, 2] > 0).astype(int)

def tuned(cv=3):
    return GridSearchCV(Wary(), {"alpha": [1, 2]}, cv=cv, error_score="raise")
def search(inner, **grid):
    return GridSearchCV(inner, grid, cv=2, error_score="raise")
def piped(last):
    return make_pipeline(FunctionTransformer(), last)

DESIGNS = {
    "search": tuned,
    "search in a pipeline": lambda: piped(tuned()),
    "fit in a pipeline": lambda: piped(piped(Needy())),
    "fit in a search": lambda: search(Needy(), a=[0, 1]),
    "fit in a pipeline in a search": lambda: search(piped(Needy()), needy__a=[0, 1]),
    "search in a search": lambda: search(piped(tuned())),
    "own splitter in a search": lambda: search(tuned(LeaveOneGroupOut())),
    "committee": lambda: VotingClassifier([("a", tuned()), ("b", Needy())]),
    "stack": lambda: StackingClassifier([("a", GridSearchCV(RidgeClassifier(), {}, cv=2))], cv=2),
    "calibrated": lambda: CalibratedClassifierCV(tuned(), cv=2),
    "own splitter": lambda: tuned(LeaveOneGroupOut()),
    "blind splitter": lambda: GridSearchCV(RidgeClassifier(), {}, cv=KFold(7, shuffle=True)),
    "blind splitter inside": lambda: search(DESIGNS["blind splitter"]()),
    "no routing": lambda: AdaBoostClassifier(LogisticRegressionCV(cv=2, max_iter=999), n_estimators=1),
    "trees": lambda: VotingClassifier([(f"t{i}", ExtraTreeClassifier()) for i in range(15)], voting="soft"),
    "bad inside": lambda: search(piped(RidgeClassifier(alpha=-1))),
}
def make(design):
    return DESIGNS[design]()
"""


@pytest.fixture(autouse=True)
def _code(work):
    work.write("m.py", CODE)


def on_patients(work, design):
    cohort = noise(n=48, p=4, each=3)
    return succeed(work, variant(work, "m.py:make", design=design), cohort, RandomSplit())


def seeds_given(*members, **params):
    committee = VotingClassifier([(f"m{at}", member) for at, member in enumerate(members)])
    give_seeds(committee, 77, params)
    return [member.random_state for member in members]


def test_a_committee_is_no_copies_of_one_tree(work):
    source = simulated(work, use="gaussian", n=60, p=10, nonzero=5)
    outcome = succeed(work, variant(work, "m.py:make", design="trees"), source)
    X = outcome.evaluations[0].rows.X
    assert len({tree.predict(X).tobytes() for tree in originals(outcome)[0].estimators_}) == 15


@pytest.mark.parametrize("member", [ExtraTreeClassifier, Perceptron], ids=["default None", "default 0"])
def test_each_unset_seed_gets_its_own_and_a_chosen_one_is_kept(member):
    assert len(set(seeds_given(*(member() for _ in range(15))))) == 15
    assert seeds_given(*(member(random_state=i) for i in range(15))) == list(range(15))
    assert seeds_given(member(random_state=5), member(random_state=None)) == [5, 77]


def test_the_methods_own_seed_goes_to_the_outermost_or_the_last():
    bagging = BaggingClassifier(ExtraTreeClassifier())
    pipeline = make_pipeline(StandardScaler(), ExtraTreeClassifier(), Perceptron())
    for estimator in (bagging, pipeline):
        give_seeds(estimator, 77, {})
    assert bagging.random_state == pipeline[-1].random_state == 77 != pipeline[1].random_state
    give_seeds(fixed := Perceptron(random_state=0), 77, {"random_state": 0})
    assert fixed.random_state == 0


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "design",
    [
        *("search", "search in a pipeline", "fit in a pipeline", "fit in a search", "fit in a pipeline in a search"),
        *("search in a search", "own splitter in a search", "committee", "calibrated"),
    ],
)
def test_groups_reach_an_inner_estimator(work, design, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        assert on_patients(work, design).warnings == []
        assert sklearn.get_config()["enable_metadata_routing"] == routing


def test_without_groups_those_designs_do_leak(work):
    cohort = noise(n=48, p=4, each=3)
    cohort.rows.groups = None
    (outcome,) = run(work, [variant(work, "m.py:make", design="search in a search")], cohort, RandomSplit())
    assert outcome.failure == "AssertionError: a leak"


def test_a_users_splitter_is_used_whether_or_not_it_keeps_groups_together(work):
    own, blind, inside = (
        on_patients(work, name) for name in ("own splitter", "blind splitter", "blind splitter inside")
    )
    assert originals(own)[0].n_splits_ == own.values["labelled_rows"] / 3
    assert not own.warnings
    assert originals(blind)[0].n_splits_ == originals(inside)[0].best_estimator_.n_splits_ == 7
    assert "the folds of `GridSearchCV` do not keep groups together" in blind.warnings[0]
    assert "the folds of `estimator` do not keep groups together" in inside.warnings[0]


@pytest.mark.parametrize(("design", "path"), [("no routing", "estimator"), ("stack", "a")])
def test_folds_out_of_reach_are_named(work, design, path):
    (warning,) = on_patients(work, design).warnings
    assert f"the folds of `{path}` do not keep groups together" in warning


def test_a_wrong_parameter_is_refused_before_any_fit(work):
    with pytest.raises(ValueError, match="'C' parameter of LinearSVC must be"):
        variant(work, "sklearn.svm.LinearSVC", C=-1)
    with pytest.raises(ValueError, match="'alpha' parameter of RidgeClassifier must be"):
        variant(work, "m.py:make", design="bad inside")
    with pytest.raises(InputError, match="`C` is the text '1/2'"):
        variant(work, "sklearn.svm.LinearSVC", C="1/2")


def test_a_librarys_count_may_be_written_as_a_float_also_for_a_subclass(work):
    work.write("sub.py", "from sklearn.tree import DecisionTreeClassifier\nclass Tree(DecisionTreeClassifier): ...")
    outcome = succeed(work, variant(work, "sub.py:Tree", max_depth=2.0), noise(), RandomSplit())
    assert repr(originals(outcome)[0].max_depth) == "2"


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("params", [{}, {"use_legacy_attributes": False}, {"Cs": [0.3, 0.4]}])
def test_tuning_is_the_c_that_a_logistic_regression_chose(work, params, classes):
    method = variant(work, "sklearn.linear_model.LogisticRegressionCV", cv=2, **params)
    outcome = succeed(work, method, noise(p=6, classes=classes, signal=1), RandomSplit(), ["tuning"])
    assert outcome.values["tuning"] == np.ravel(originals(outcome)[0].C_)[0]


@pytest.mark.skipif("alphas" not in LogisticRegressionCV().get_params(), reason="needs scikit-learn 1.10")
def test_tuning_is_alpha_where_the_candidates_are(work):
    method = variant(work, "sklearn.linear_model.LogisticRegressionCV", cv=2, alphas=[0.3, 0.4])
    assert succeed(work, method, noise(p=6, signal=1), RandomSplit(), ["tuning"]).values["tuning"] in (0.3, 0.4)


def test_a_search_that_hides_a_lack_of_memory_gives_no_result(work):
    greedy = """
        import numpy as np
        from sklearn.linear_model import RidgeClassifier
        from sklearn.model_selection import GridSearchCV
        class Greedy(RidgeClassifier):
            def fit(self, X, y):
                np.empty(int(self.alpha), dtype=np.int8)
                return super().fit(X, y)
        def search(sizes):
            return GridSearchCV(Greedy(), {"alpha": sizes}, cv=2)
        """
    work.write("greedy.py", greedy)
    for sizes in ([1, 2**60], [2**60]):
        with pytest.raises(MemoryError, match="Unable to allocate"):
            run(work, [variant(work, "greedy.py:search", sizes=sizes)], noise(), RandomSplit())
