"""These modules import a user's code, keep it apart from other code, and record which files it reads."""
