"""The latent factor model X = AZ + W: its samplers, its Bayes rules and the exact risk."""
