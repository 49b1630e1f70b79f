"""From a YAML file to the outline of each scenario, with every mistake reported by file, line and cause."""
