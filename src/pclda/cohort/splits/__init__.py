"""Ways to divide a real data set into training and test rows."""
