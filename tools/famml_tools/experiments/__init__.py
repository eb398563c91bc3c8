"""The paper's experiments. Each is a module whose `run` gives a `Result`."""
