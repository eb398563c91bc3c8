import pytest
from loguru import logger
from s2clientprotocol import sc2api_pb2 as api

from famml_tools.arenas.sc2 import MAPS
from famml_tools.arenas.sc2.maps.terrain import draw_map
from famml_tools.arenas.sc2.protocol.actions import act, answer
from famml_tools.arenas.sc2.protocol.observation import observe
from famml_tools.arenas.sc2.protocol.session import Session
from famml_tools.arenas.sc2.simulation.match import Match
from famml_tools.arenas.sc2.simulation.rules import Rules


class Sandbox:
    """A match with no opponent's script. Scenes are staged directly, then played by protocol.

    Player 1 starts at (18.5, 18.5), on a plateau that is free from (24, 8) to (40, 28). The lowland
    is free from (46, 36) to (66, 54).
    """

    def __init__(self, rules, race):
        self.match = Match(rules, draw_map(MAPS[0]), [(race, None), ("Terran", None)], seed=1)
        self.world, self.rules = self.match.world, rules
        assert self.world.players[1].start == (18.5, 18.5)

    def put(self, name, x, y, owner=1, **state):
        slot = self.world.spawn(self.rules.named[name], owner, (x, y))
        for column, value in state.items():
            self.world.units[slot][column] = value
        self.world.spread_creep(0)
        self.world.look()
        return int(self.world.units[slot]["tag"])

    def learn(self, *upgrades, player=1):
        for name in upgrades:
            self.world.research(self.world.players[player], self.rules.upgrades[name])

    def life(self, tag, player=2):
        """Health and shields together, as the owner sees them; 0 if it is gone."""
        unit = self.find(tag, player)
        return round(unit.health + unit.shield) if unit else 0

    def place(self, tag, player=1):
        unit = self.find(tag, player)
        return unit.pos.x, unit.pos.y

    def abilities(self, tag):
        [card] = self.query(abilities=[{"unit_tag": tag}]).abilities
        return {ability.ability_id for ability in card.abilities}

    def grant(self, minerals, vespene=0):
        """Stop the workers and set the bank, so that only orders change it."""
        self.order(3665, [u.tag for u in self.units() if u.owner == 1 and u.radius == 0.375])
        bank = self.bank()
        self.world.collected[1] += (minerals - bank[0], vespene - bank[1])

    def order(self, ability, tags, target=None, queue=False, player=1):
        action = api.Action()
        command = action.action_raw.unit_command
        command.ability_id, command.queue_command = getattr(ability, "value", ability), queue
        command.unit_tags.extend([tags] if isinstance(tags, int) else tags)
        if isinstance(target, int):
            command.target_unit_tag = target
        elif target:
            command.target_world_space_pos.x, command.target_world_space_pos.y = target
        return act(self.world, self.world.players[player], action)

    def query(self, **questions):
        request, response = api.Request(query=questions), api.Response()
        answer(self.world, self.world.players[1], request.query, response.query)
        return response.query

    def run(self, loops):
        self.match.run(loops)

    def see(self, player=1):
        out, options = (
            api.ResponseObservation(),
            api.InterfaceOptions(score=True, show_placeholders=True, show_cloaked=True),
        )
        observe(self.match, self.world.players[player], options, out)
        return out

    def units(self, player=1):
        return self.see(player).observation.raw_data.units

    def all(self, name, owners=(1, 16)):
        kind = self.rules.named[name].id
        return [u for u in self.units() if u.unit_type == kind and u.owner in owners and u.tag]

    def one(self, name):
        return self.all(name)[0]

    def find(self, tag, player=1):
        return next((unit for unit in self.units(player) if unit.tag == tag), None)

    def bank(self):
        common = self.see().observation.player_common
        return common.minerals, common.vespene

    def supply(self):
        common = self.see().observation.player_common
        return common.food_used, common.food_cap


@pytest.fixture(autouse=True)
def quiet_client():
    logger.disable("sc2")


@pytest.fixture(scope="session")
def sc2_rules():
    return Rules()


@pytest.fixture(scope="session")
def new_sandbox(sc2_rules):
    return lambda rules=sc2_rules, race="Terran": Sandbox(rules, race)


@pytest.fixture
def box(new_sandbox):
    return new_sandbox()


@pytest.fixture(scope="session")
def new_game(sc2_rules):
    """Makes a `Session` that has been created and joined."""

    def start(
        seed=1, difficulty=api.VeryEasy, realtime=False, race="Terran", build=None, **options
    ):
        game = Session(sc2_rules, **options)
        setup = {
            "local_map": {"map_path": f"{MAPS[seed % len(MAPS)]}.SC2Map"},
            "player_setup": [
                {"type": api.Participant},
                {"type": api.Computer, "race": race, "difficulty": difficulty, "ai_build": build},
            ],
            "random_seed": seed,
            "realtime": realtime,
        }
        entry = {
            "race": "Terran",
            "options": {"raw": True, "score": True, "show_placeholders": True},
        }
        assert not game.respond(api.Request(create_game=setup)).error
        assert not game.respond(api.Request(join_game=entry)).error
        return game

    return start
