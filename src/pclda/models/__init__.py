"""Models that draw data, their Bayes rules and exact risks, and the replicates that a study draws from them."""
