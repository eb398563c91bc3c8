import pytest

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.orders import OrderRules
from famml_bots.sc2.knowledge.prices import Prices
from famml_bots.sc2.knowledge.tech import Tech
from famml_core import Episode


def home(*matches, engine="sc2", known=None):
    known, about = known or Sc2Memory(), {"players": [{"race": "Terran"}]}
    for number, events in enumerate(matches):
        known.absorb(Episode.of(f"match-{number}", events, engine=engine, version="1", about=about))
    restored = Sc2Memory()
    restored.restore(known.snapshot())
    return restored


def rules(known):
    return known.rules(kinds=["resource"])


def next_match(known):
    evidence = (known.of("sc2", kind).versions["1"] for kind in (Prices, Tech))
    return OrderRules(known.for_match("sc2", "1"), *evidence)


@pytest.fixture(params=["in the match", "from the home"])
def memory(request):
    def learned(events=()):
        if request.param == "from the home":
            return next_match(home(events))
        orders = OrderRules()
        for event in events:
            orders.learn(event)
        return orders

    return learned


def cue(minerals, gas, *has):
    return {"action": "Starport", "minerals": minerals, "gas": gas, "supply": 9, "has": set(has)}


def paid(minerals, gas, *has):
    took = {"took_minerals": minerals, "took_gas": gas}
    return cue(900, 900, *has) | took | {"outcome": "paid"}


def refused(minerals, gas, *has, short=None):
    return cue(minerals, gas, *has) | {"outcome": "refused", "short": short}


def test_a_price_is_what_the_order_took_and_its_upper_end_is_open(memory):
    learned = memory([paid(150, 100)])
    assert learned.rule("Starport").text == "IF minerals >= 150 AND gas >= 100 THEN Starport"
    allowed = [learned.allows(cue(*bank)) for bank in [(150, 100), (9000, 9000), (149, 9000)]]
    assert allowed == [True, True, False]


def test_an_unknown_order_is_tried_and_after_a_refusal_only_with_more_money(memory):
    assert memory().allows(cue(0, 0))
    learned = memory([refused(60, 0, short="minerals")])
    assert not learned.allows(cue(100, 5000, "Factory"))
    assert learned.allows(cue(110, 0))
    assert learned.rule("Starport") is None


def test_the_one_thing_lacking_at_a_refusal_is_a_prerequisite(memory):
    learned = memory([refused(500, 500, "Barracks"), paid(150, 100, "Barracks", "Factory")])
    assert learned.rule("Starport").given["has"] == {"Factory": True}
    assert learned.allows(cue(150, 100, "Factory"))
    assert not learned.allows(cue(9000, 9000, "Barracks"))


def test_of_two_things_lacking_neither_is_claimed_but_the_refusal_is_not_repeated(memory):
    learned = memory([refused(500, 500), paid(150, 100, "Refinery", "Factory")])
    assert not learned.rule("Starport").given["has"]
    assert not learned.allows(cue(9000, 9000))
    assert learned.allows(cue(150, 100, "Factory"))


def test_a_refusal_that_the_price_explains_blames_no_building(memory):
    learned = memory([refused(100, 500), paid(150, 100, "Factory")])
    assert learned.allows(cue(150, 100))


def test_a_passing_mishap_does_not_erase_a_prerequisite(memory):
    learned = memory([refused(500, 500), paid(150, 100, "Factory"), refused(900, 900, "Factory")])
    assert learned.allows(cue(150, 100, "Factory"))
    assert not learned.allows(cue(150, 100))


def test_a_new_price_replaces_the_old_after_one_match():
    known = home(*[[paid(150, 100)] * 5] * 9, [paid(200, 100)])
    (rule,) = rules(known)
    assert next_match(known).price("Starport") == {"minerals": 200, "gas": 100}
    assert (rule.support, rule.episodes) == (1, ("match-9",))


def test_a_shortage_at_the_believed_price_withdraws_the_rule():
    known = home([paid(150, 100)], [refused(160, 500, short="minerals")])
    assert rules(known) == []
    assert not next_match(known).allows(cue(170, 500))
    assert next_match(known).allows(cue(210, 500))


def test_one_payment_outweighs_any_prior_and_leaves_the_prior_as_it_was():
    prior = home([refused(500, 500)] + [paid(150, 100, "Factory")] * 99, engine="practice")
    orders = next_match(prior)
    assert not orders.allows(cue(150, 100))
    orders.learn(paid(100, 50))
    assert orders.allows(cue(100, 50))
    assert [(rule.support, rule.text) for rule in rules(prior)] == [
        (99, "IF minerals >= 150 AND gas >= 100 AND Factory THEN Starport")
    ]


def test_a_shortage_disproves_a_prior_price_only_if_that_price_was_in_the_bank():
    def after(bank):
        prior = home([paid(150, 100)], engine="practice")
        return next_match(home([refused(bank, 500, short="minerals")], known=prior))

    assert after(140).allows(cue(150, 100))
    assert not after(150).allows(cue(150, 100))
