"""Sum the lines, and compare the result with the stated total."""
