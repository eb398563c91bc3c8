"""`famml doctor`."""

from typing import Annotated

from typer import Exit, Option

from famml_tools.cli.options import Home, Json
from famml_tools.cli.output import dump, say, tell
from famml_tools.errors import Usage, host_and_port


def doctor(
    map: Annotated[str | None, Option(help="The map to load. [default: the first found]")] = None,
    server: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="Check this GameBots2004 server, not StarCraft II."),
    ] = None,
    password: Annotated[str | None, Option(help="The server's password.")] = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Check that StarCraft II or a UT2004 server works.

    It checks the versions in use and the home. For StarCraft II it then finds the game and its
    maps, starts the game and joins a match. With --server it checks that a bot is let in, gets the
    level and spawns. It exits with 1 if a check fails.

    \b
    With --json, one object:
    - ok: true unless a check failed.
    - checks: `[{name, status, text}]`. A status is `ok`, `failed`, or `absent`
      for a game that is not installed while SC2PATH is unset.
    """
    if (map and server) or (password and not server):
        raise Usage("--map is for StarCraft II, and --password for a --server")
    address = None if server is None else host_and_port("--server", server)

    import asyncio
    import platform
    from importlib.metadata import version

    from famml_tools.doctor import Check, check_home, check_sc2, check_ut

    checks: list[Check] = []

    def show(check: Check) -> None:
        checks.append(check)
        (tell if json else say)(f"{check.status:6}  {check.name:9}  {check.text}")

    async def check_all() -> None:
        game = check_ut(*address, password) if address else check_sc2(map)
        for part in (check_home(home, tell), game):
            async for check in part:
                show(check)

    releases = ", ".join(f"{name} {version(name)}" for name in ("famml", "burnysc2"))
    system = f"Python {platform.python_version()} on {platform.system()}"
    show(Check("versions", "ok", f"{releases}, {system}"))
    asyncio.run(check_all())
    sound = all(check.status != "failed" for check in checks)
    if json:
        dump({"ok": sound, "checks": [check._asdict() for check in checks]})
    raise Exit(0 if sound else 1)
