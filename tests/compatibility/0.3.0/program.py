"""A program that uses what release 0.3.0 added to the library. It prints everything that it computes, as JSON."""

import json

from pclda import PCLDA, FactorModel, PenalizedLDA, RidgeLDA

model = FactorModel(p=40, K=3, eta=8, classes=3, loading_share=0.5, label_noise=0.1, random_state=0)
X, y = model.sample(60)[:2]
fits = {
    "PCLDA, priors": PCLDA(3, priors=[0.2, 0.3, 0.5]).fit(X, y),
    "RidgeLDA, priors": RidgeLDA(priors="equal").fit(X, y),
    "PenalizedLDA, R": PenalizedLDA(alphas="R").fit(X, y),
}
out = {"sample": [X[:2], y]}
for name, fit in fits.items():
    out[name] = {"coef": fit.coef_, "intercept": fit.intercept_, "risk": model.risk(fit.coef_, fit.intercept_)}
print(json.dumps(out, default=lambda value: value.tolist()))
