import numpy as np


class Told:
    def fit(self, X, y, model):
        self.coef_, self.intercept_ = model.bayes.coef_, model.bayes.intercept_
        return self

    def predict(self, X):
        return (X @ np.ravel(self.coef_) + self.intercept_ > 0).astype(int)


class Recentred(Told):
    def fit(self, X, y, X_holdout, y_holdout):
        self.coef_ = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        self.intercept_ = -X_holdout.mean(axis=0) @ self.coef_
        return self
