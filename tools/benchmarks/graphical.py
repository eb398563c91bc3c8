"""Times repeated queries on the graphical memory beside pyAgrum and pgmpy, and compares answers.

    uv run --group bench python tools/benchmarks/graphical.py [--queries N]

Each library builds its model once. Every query then brings new evidence and reads the marginals as
arrays. pyAgrum is timed with three exact engines and two ways of changing evidence, and its best
counts; pgmpy with variable elimination. Times are CPU times.
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import process_time

import numpy as np
import pyagrum
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from famml_core.graphical import Conditional, GraphicalMemory, Predicate, variables

VALUES = 4
SECONDS_AN_ENGINE = 3

Query = Callable[[dict[str, int]], list[np.ndarray]]


@dataclass
class Task:
    name: str
    parents: dict[str, str | None]
    asked: list[str]
    observable: list[str]
    observed: int


def tasks() -> Iterator[Task]:
    attributes = [f"a{i}" for i in range(50)]
    star = {"concept": None} | dict.fromkeys(attributes, "concept")
    yield Task("naive Bayes: the concept", star, ["concept"], attributes, 25)
    yield Task("naive Bayes: 25 attributes", star, attributes[25:], attributes[:25], 20)
    links = [f"x{i}" for i in range(200)]
    chain = dict(zip(links, [None, *links[:-1]], strict=True))
    yield Task("chain: the middle", chain, ["x100"], links[1::2], 10)
    yield Task("chain: 100 variables", chain, links[::2], links[1::2], 10)


def ours(task: Task, tables: dict[str, np.ndarray]) -> Query:
    nodes = {name: Predicate(name, range(VALUES)) for name in tables}
    a, b = variables("a b")
    memory = GraphicalMemory(
        Conditional(name, [*([nodes[parent](a)] if parent else []), nodes[name](b)], tables[name])
        for name, parent in task.parents.items()
    )
    before: set[str] = set()

    def query(evidence: dict[str, int]) -> list[np.ndarray]:
        for name, value in (dict.fromkeys(before) | evidence).items():
            memory[name] = value
        before.clear()
        before.update(evidence)
        return [memory[name].table for name in task.asked]

    return query


def agrum(task: Task, tables: dict[str, np.ndarray], engine: type, replace: bool) -> Query:
    network = pyagrum.BayesNet()
    for name, parent in task.parents.items():
        network.add(name, VALUES)
        if parent:
            network.addArc(parent, name)
        network.cpt(name)[:] = tables[name]
    inference = engine(network)
    inference.setNumberOfThreads(1)
    inference.setTargets(set(task.asked))
    before: set[str] = set()

    def query(evidence: dict[str, int]) -> list[np.ndarray]:
        if replace:
            inference.setEvidence(evidence)
        else:
            for name in before - evidence.keys():
                inference.eraseEvidence(name)
            inference.updateEvidence(evidence)
            before.clear()
            before.update(evidence)
        inference.makeInference()
        return [inference.posterior(name).toarray() for name in task.asked]

    return query


def pgm(task: Task, tables: dict[str, np.ndarray]) -> Query:
    network = DiscreteBayesianNetwork([(p, name) for name, p in task.parents.items() if p])
    for name, parent in task.parents.items():
        given = ([parent], [VALUES]) if parent else ()
        network.add_cpds(TabularCPD(name, VALUES, tables[name].reshape(-1, VALUES).T, *given))
    inference = VariableElimination(network)
    return lambda evidence: [
        inference.query([name], evidence, show_progress=False).values for name in task.asked
    ]


def measure(query: Query, evidence: list[dict[str, int]]) -> tuple[float, np.ndarray]:
    """Milliseconds a query, and the answers. A slow engine gets fewer queries."""
    query(evidence[-1])
    answers, start = [], process_time()
    for each in evidence:
        answers.append(query(each))
        if process_time() - start > SECONDS_AN_ENGINE:
            break
    return (process_time() - start) * 1000 / len(answers), np.array(answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=300)
    count = parser.parse_args().queries
    logging.disable(logging.WARNING)
    random = np.random.default_rng(0)
    print(f"{'ms a query':28}{'famml':>8}{'pyAgrum':>9}{'pgmpy':>9}{'lead':>7}  largest difference")
    for task in tasks():
        tables = {
            name: random.dirichlet(np.ones(VALUES), VALUES if parent else None)
            for name, parent in task.parents.items()
        }
        evidence = [
            {
                name: int(random.integers(VALUES))
                for name in random.choice(task.observable, task.observed, replace=False).tolist()
            }
            for _ in range(count)
        ]
        time, answers = measure(ours(task, tables), evidence)
        engines = (
            pyagrum.LazyPropagation,
            pyagrum.ShaferShenoyInference,
            pyagrum.VariableElimination,
        )
        peers = [
            agrum(task, tables, each, replace) for each in engines for replace in (True, False)
        ]
        runs = [measure(query, evidence) for query in [*peers, pgm(task, tables)]]
        best, other = min(taken for taken, _ in runs[:-1]), runs[-1][0]
        worst = max(np.abs(theirs - answers[: len(theirs)]).max() for _, theirs in runs)
        lead = min(best, other) / time
        print(f"{task.name:28}{time:8.3f}{best:9.3f}{other:9.2f}{lead:6.1f}x  {worst:.0e}")


if __name__ == "__main__":
    main()
