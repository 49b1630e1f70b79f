"""From a config file to the jobs of a study: read it, check it, and name every output by what it depends on."""
