"""The home on the ladder, where no fault of memory may cost a match."""

from pathlib import Path
from tempfile import mkdtemp

from loguru import logger

from famml_bots.sc2.ladder.upload import take_in
from famml_bots.sc2.memory import Sc2Memory
from replay_store import Store, prune, update

MATCHES_KEPT = 200


def open_home(home: Path) -> Store:
    """A store to play from. A home that cannot be used today stays as it is, and a spare serves.

    This is the time to prune: once a match has ended, the ladder may stop the process.
    """
    spare = home.with_name(f"{home.name}.spare")
    for place in home, spare:
        with logger.catch(message=f"{place} cannot be used in this match, and is left as it is"):
            return _opened(place, spare)
    return Store(mkdtemp(prefix="famml-"), warn=logger.warning)


def _opened(home: Path, spare: Path) -> Store:
    """Raises only what would keep a bot from reading the home's memory."""
    store = Store(home, warn=logger.warning)
    with store.risking("Playing on with the home as it was"):
        store.prepare()
        with logger.catch(message="Playing on without the uploaded memory"):
            take_in(store)
        learned = update(store, Sc2Memory).episodes
        if home != spare and spare.exists():
            with logger.catch(message=f"Playing on without the matches in {spare}"):
                _take_over(store, Store(spare, warn=logger.warning), set(learned))
        with logger.catch(message="Playing on without pruning"):
            prune(store, Sc2Memory, MATCHES_KEPT)
    return store


def _take_over(store: Store, spare: Store, learned: set[str]) -> None:
    """Add the matches that were played while the home could not be used."""
    archived = (each for _, pack in spare.archived(Sc2Memory.game) for each in pack)
    paths = (path for id, path in spare.paths(Sc2Memory.game).items() if id not in learned)
    for header, events in (*archived, *spare.tables(paths)):
        if header.id not in learned:
            store.add(header, events)
