import asyncio
import json

import numpy as np
import pytest
from s2clientprotocol import sc2api_pb2 as api
from sc2.client import Client
from sc2.data import Race
from sc2.main import _play_game_ai
from scipy import ndimage

from famml_bots.sc2 import FammlBot
from famml_bots.sc2.bot.body.sites import Sites

CAPTURES = [
    *("AcropolisLE", "BerlingradAIE", "CactusValleyLE", "Equilibrium513AIE", "HardwireAIE"),
    *("InsideAndOutAIE", "MoondanceAIE", "Oceanborn513AIE", "PylonAIE_v4", "StargazersAIE"),
    *("TorchesAIE_v4", "WaterfallAIE"),
]
SIDES = {"depot": 2, "pylon": 2, "plain": 3, "barracks": 3, "factory": 3, "base": 5}


class Recording:
    """A socket that gives the real game's recorded answers for some steps, then ends the match."""

    def __init__(self, folder, steps):
        self.data = api.ResponseData.FromString((folder / "data.pb").read_bytes())
        self.game_info = api.ResponseGameInfo.FromString((folder / "game_info.pb").read_bytes())
        self.observation = api.ResponseObservation.FromString(
            (folder / "observation.pb").read_bytes()
        )
        self.steps, self.commands = steps, []
        self.player = self.observation.observation.player_common.player_id

    async def send_bytes(self, data):
        request = api.Request.FromString(data)
        kind = request.WhichOneof("request")
        self.response = api.Response(status=api.in_game)
        answer = getattr(self.response, kind)
        answer.SetInParent()
        if kind == "ping":
            answer.game_version, answer.base_build = "4.10.0.75689", 75689
        elif kind == "action":
            self.commands += [each.action_raw.unit_command for each in request.action.actions]
            answer.result.extend([1] * len(request.action.actions))
        elif kind == "step":
            self.steps -= 1
            self.observation.observation.game_loop += request.step.count
            if not self.steps:
                self.observation.player_result.add(player_id=self.player, result=api.Victory)
        elif kind != "query":  # ares-sc2's fork of burnysc2 makes one in every step.
            answer.CopyFrom(getattr(self, kind))

    async def receive_bytes(self):
        return self.response.SerializeToString()

    def grid(self, name):
        image = getattr(self.game_info.start_raw, name)
        bits = np.unpackbits(np.frombuffer(image.data, np.uint8))
        return bits.reshape(image.size.y, image.size.x).astype(bool)


@pytest.fixture(scope="module", params=CAPTURES)
def played(request, shared, tmp_path_factory):
    game = Recording(shared / "sc2" / "captures" / request.param, steps=40)
    bot = FammlBot(tmp_path_factory.mktemp("home"), blank=True, seed=0)
    asyncio.run(_play_game_ai(Client(game), game.player, bot, False, None))
    return game, bot


def footprint(x, y, side):
    assert (x - side / 2).is_integer()
    assert (y - side / 2).is_integer()
    return np.s_[int(y - side / 2) : int(y + side / 2), int(x - side / 2) : int(x + side / 2)]


def test_every_order_is_one_that_the_unit_has_and_fits_its_kind_of_target(played, abilities):
    game, bot = played
    assert bot.recorder.error is None
    assert game.commands
    units = {unit.tag: unit for unit in game.observation.observation.raw_data.units}
    known = {each.ability_id: each for each in game.data.abilities if each.available}
    for command in game.commands:
        ability = known[command.ability_id]
        general = {
            each.ability_id
            for each in known.values()
            if each.remaps_to_ability_id == ability.ability_id
        }
        for tag in command.unit_tags:
            assert units[tag].owner == game.player
            assert abilities[units[tag].unit_type] & {ability.ability_id, *general}
        target = command.WhichOneof("target")
        assert ability.target in {None: (1, 5), "target_world_space_pos": (2, 4, 5)}.get(
            target, (3, 4)
        )
        assert target != "target_unit_tag" or command.target_unit_tag in units


def test_orders_that_take_nothing_teach_no_price_and_the_match_counts_as_real(played):
    _, bot = played
    (episode,) = bot.recorder.store.playback()
    assert (episode.engine, episode.version) == ("sc2", "4.10.0.75689")
    assert set(episode.events["outcome"]) == {None, "refused"}
    assert bot.memory.price("SCV") is None


@pytest.mark.parametrize("race", [Race.Terran, Race.Protoss])
def test_the_wall_stands_on_legal_ground_and_only_its_gate_leads_out(played, race, monkeypatch):
    game, bot = played
    monkeypatch.setattr(bot, "race", race)
    monkeypatch.setattr(bot, "enemy_race", Race.Zerg)
    wall = Sites(bot, bot.census, walls=True).wall
    assert wall.middle == bot.main_base_ramp.top_center
    shut = game.grid("pathing_grid")
    opened, buildable = shut.copy(), game.grid("placement_grid")
    for site, kind in wall.pieces.items():
        cells = footprint(*site, SIDES[kind])
        assert (shut & buildable)[cells].all()
        shut[cells], opened[cells] = False, kind == "depot"
    if wall.gap:
        shut[footprint(*wall.gap, 1)] = False
    ends = bot.start_location.towards(wall.middle, 5), bot.main_base_ramp.bottom_center
    for grid, is_joined in ((shut, False), (opened, True)):
        labels = ndimage.label(grid)[0]
        inside, outside = (labels[int(y), int(x)] for x, y in ends)
        assert inside
        assert (inside == outside) == is_joined


def test_a_whole_base_of_sites_is_legal_on_the_real_grids(played):
    game, bot = played
    free = game.grid("placement_grid") & game.grid("pathing_grid")
    resources = [each.position for each in bot.resources]
    for x, y in resources:  # At loop 0, the real grids leave them out.
        free[int(y), int(x) - 1 : int(x) + 1] = False
    planned = {}
    for name in ["Factory"] + ["SupplyDepot", "Barracks"] * 6 + ["CommandCenter"] * 3:
        kind = bot.census.recipes[name].site
        site = bot.sites.find(kind, planned)
        planned[site] = name
        parts = [footprint(*site, SIDES[kind])]
        if kind in ("barracks", "factory"):
            parts.append(footprint(site.x + 2.5, site.y - 0.5, 2))
        if kind == "base":
            assert min(site.distance_to(each) for each in resources) >= 6
        for cells in parts:
            assert free[cells].all()
            free[cells] = False
    assert bot.sites.find("geyser", {}).distance_to(bot.start_location) < 10


@pytest.fixture(scope="module")
def abilities(shared):
    units = json.loads((shared / "sc2" / "techtree.json").read_bytes())["Unit"]
    return {unit["id"]: {each["ability"] for each in unit["abilities"]} for unit in units}


def test_an_ability_from_a_newer_patch_does_not_end_the_match(shared, tmp_path):
    game = Recording(shared / "sc2" / "captures" / "PylonAIE_v4", steps=10)
    for unit in game.observation.observation.raw_data.units:
        if unit.owner == game.player:
            unit.orders.add(ability_id=60_000)
    bot = FammlBot(tmp_path, blank=True, seed=0)
    result = asyncio.run(_play_game_ai(Client(game), game.player, bot, False, None))
    assert (result.name, bot.recorder.error) == ("Victory", None)
    assert all(worker.orders for worker in bot.workers)
