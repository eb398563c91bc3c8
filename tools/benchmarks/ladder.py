"""Times the ladder zip as the ladder does: from outside, between a response and the next request.

    uv run python tools/benchmarks/ladder.py PYTHON [--race terran] [--matches 2]

PYTHON is the interpreter of an environment with only the ladder's packages, or with Numba too. Each
match is played on the practice server, from a freshly unpacked zip and the `data` of the match
before. The bot holds its attack until its supply is full, which the hardest opponent would punish.
"""

import argparse
import asyncio
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from aiohttp import web
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.simulation.rules import Rules
from famml_tools.ladder.archive import build
from famml_tools.matches.source import find

FULL_SUPPLY = 190
PATIENT_BOT = """
from famml_bots.sc2 import FammlBot

class Patient(FammlBot):
    def __init__(self):
        super().__init__(opening="standard")

    def _should_attack(self):
        return self.supply_used > 195 and super()._should_attack()
"""


def cpu_seconds(pid: int) -> float:
    """Linux counts a thread's time on the processor exactly, whatever else is running."""
    return int(Path(f"/proc/{pid}/schedstat").read_text(encoding="ascii").split()[0]) / 1e9


async def match(python: str, folder: Path, seed: int, difficulty: str) -> None:
    game, marks, steps = Session(Rules()), {}, []
    rival = {"type": api.Computer, "race": "Terran", "difficulty": difficulty}
    setup = {"player_setup": [{"type": api.Participant}, rival], "random_seed": seed}
    game.respond(api.Request(create_game={"local_map": {"map_path": MAPS[0]}, **setup}))

    async def converse(request: web.Request) -> web.WebSocketResponse:
        socket, supply = web.WebSocketResponse(compress=False), 0
        await socket.prepare(request)
        async for message in socket:
            asked, now = api.Request.FromString(message.data), cpu_seconds(bot.pid)
            marks.setdefault("joined", now)
            if asked.HasField("step"):
                marks.setdefault("first step", now)
                steps.append((supply, now - marks.get("last step", now)))
                marks["last step"], marks["memory"] = now, psutil.Process(bot.pid).memory_info().rss
            response = game.respond(asked)
            if response.HasField("observation"):
                supply = response.observation.observation.player_common.food_used
                marks["result"] = time.perf_counter(), now
            await socket.send_bytes(response.SerializeToString())
            if response.observation.player_result:
                await socket.receive()  # The bot says goodbye once it has consolidated.
                marks["saved"] = time.perf_counter(), cpu_seconds(bot.pid)
        return socket

    app = web.Application()
    app.router.add_get("/sc2api", converse)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    flags = ["--GamePort", str(runner.addresses[0][1]), "--OpponentId", "benchmark"]
    bot = await asyncio.create_subprocess_exec(python, "run.py", *flags, cwd=folder)
    await bot.wait()
    await runner.cleanup()
    supply, seconds = np.array(steps[1:]).T
    print(f"  start-up: {marks['joined']:.2f} s to join, {marks['first step']:.2f} s to step")
    for name, some in {"all": seconds, f"{FULL_SUPPLY}+": seconds[supply >= FULL_SUPPLY]}.items():
        if len(some):
            middle, high, most = 1000 * np.percentile(some, [50, 99, 100])
            figures = f"median {middle:.1f}, p99 {high:.1f}, most {most:.1f} ms"
            print(f"  {len(some)} steps at {name} supply: {figures}")
    wall, cpu = np.subtract(marks["saved"], marks["result"])
    kept = sum(path.stat().st_size for path in (folder / "data").rglob("*") if path.is_file())
    print(f"  consolidation: {cpu:.2f} s ({wall:.2f} s by the clock)")
    print(f"  memory {marks['memory'] / 1e6:.0f} MB, data {kept / 1e3:.0f} kB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("--race", default="terran")
    parser.add_argument("--difficulty", default="Hard")
    parser.add_argument("--matches", type=int, default=2)
    options = parser.parse_args()
    print("Processor time of the bot's process, on the practice server")
    with tempfile.TemporaryDirectory() as scratch:
        upload, bot = Path(scratch, "ladder.zip"), Path(scratch, "patient.py")
        bot.write_text(PATIENT_BOT, encoding="utf-8")
        print(f"zip: {build(find(str(bot)), options.race.title(), upload).bytes / 1e6:.1f} MB")
        for number in range(options.matches):
            folder = Path(scratch, str(number))
            shutil.unpack_archive(upload, folder)
            if number:
                shutil.move(Path(scratch, str(number - 1), "data"), folder)
            asyncio.run(match(options.python, folder, number, options.difficulty))


if __name__ == "__main__":
    main()
