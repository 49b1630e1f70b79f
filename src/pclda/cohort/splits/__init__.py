"""These modules split a real data set into training and test rows, and combine the results of the splits."""
