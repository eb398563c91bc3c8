"""The plain code of `FammlBot`: it counts, places buildings and moves units."""
