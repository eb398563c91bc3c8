"""The connection to a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from famml_tools.errors import Failure

PATIENCE = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`, which has a worker by then."""
    try:
        from distributed import Client
    except ImportError as error:
        raise Failure("--scheduler needs Dask: install famml with its extra `cluster`") from error
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Failure(f"there is no Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * PATIENCE)
        except TimeoutError as error:
            raise Failure(f"{address} has no workers: start `dask worker {address}`") from error
        try:
            yield client
        except (Exception, CancelledError) as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise Failure(f"lost the scheduler at {address}: run this again to go on") from error
