# Logistic regression with an elastic-net penalty, cross-validated in five folds.
suppressMessages(library(glmnet))

fit <- function(X, y, alpha = 1) cv.glmnet(X, y, family = "binomial", alpha = alpha, nfolds = 5)

predict_scores <- function(model, X) predict(model, X, s = "lambda.min")

predict_labels <- function(model, X) predict_scores(model, X) > 0

linear_rule <- function(model) coef(model, s = "lambda.min")
