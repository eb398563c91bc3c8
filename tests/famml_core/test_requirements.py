from hypothesis import given
from hypothesis import strategies as st

from famml_core import Episode, Flags, Number, Requirements, Schema

SCHEMA = Schema(
    Number("minerals", 0, 10_000),
    Number("gas", 0, 10_000),
    Flags("has", ["Barracks", "Factory", "Refinery"]),
)


def memory(*episodes, direct=True):
    learned = Requirements(SCHEMA, {"minerals": 50, "gas": 25}, direct=direct)
    for number, events in enumerate(episodes):
        learned.absorb(Episode.of(f"match-{number}", events))
    return learned


def cue(minerals, gas, *has):
    return {"action": "Starport", "minerals": minerals, "gas": gas, "has": set(has)}


def paid(minerals, gas, *has):
    took = {"took_minerals": minerals, "took_gas": gas}
    return cue(900, 900, *has) | took | {"outcome": "paid"}


def refused(minerals, gas, *has, short=None):
    return cue(minerals, gas, *has) | {"outcome": "refused", "short": short}


def test_a_price_is_what_the_order_took_and_its_upper_end_is_open():
    learned = memory([paid(150, 100)])
    assert learned.rules()[0].text == "IF minerals >= 150 AND gas >= 100 THEN Starport"
    allowed = [learned.allows(cue(*bank)) for bank in [(150, 100), (9000, 9000), (149, 9000)]]
    assert allowed == [True, True, False]


def test_an_unknown_order_is_tried_and_after_a_refusal_only_with_more_money():
    assert memory().allows(cue(0, 0))
    learned = memory([refused(60, 0, short="minerals")])
    assert not learned.allows(cue(100, 5000, "Factory"))
    assert learned.allows(cue(110, 0))
    assert learned.rules() == []


def test_the_one_thing_lacking_at_a_refusal_is_a_prerequisite():
    learned = memory([refused(500, 500, "Barracks"), paid(150, 100, "Barracks", "Factory")])
    assert learned.rules()[0].given["has"] == {"Factory": True}
    assert learned.allows(cue(150, 100, "Factory"))
    assert not learned.allows(cue(9000, 9000, "Barracks"))


def test_of_two_things_lacking_neither_is_claimed_but_the_refusal_is_not_repeated():
    learned = memory([refused(500, 500), paid(150, 100, "Refinery", "Factory")])
    assert "has" not in learned.rules()[0].given
    assert not learned.allows(cue(9000, 9000))
    assert learned.allows(cue(150, 100, "Factory"))


def test_a_refusal_that_the_price_explains_blames_no_building():
    learned = memory([refused(100, 500), paid(150, 100, "Factory")])
    assert learned.allows(cue(150, 100))


def test_a_passing_mishap_does_not_erase_a_prerequisite():
    learned = memory([refused(500, 500), paid(150, 100, "Factory"), refused(900, 900, "Factory")])
    assert learned.allows(cue(150, 100, "Factory"))
    assert not learned.allows(cue(150, 100))


def test_a_new_price_replaces_the_old_after_one_match():
    learned = memory(*[[paid(150, 100)] * 5] * 9, [paid(200, 100)])
    (rule,) = learned.rules()
    assert learned.price("Starport") == {"minerals": 200, "gas": 100}
    assert (rule.support, rule.episodes) == (1, ("match-9",))


def test_a_shortage_at_the_believed_price_withdraws_the_rule():
    learned = memory([paid(150, 100)], [refused(160, 500, short="minerals")])
    assert learned.rules() == []
    assert not learned.allows(cue(170, 500))
    assert learned.allows(cue(210, 500))


@given(st.permutations([(150, 100)] * 3 + [(175, 100), (150, 0)]))
def test_among_estimates_the_commonest_stands_in_any_order(prices):
    learned = memory(*([paid(*price)] for price in prices), direct=False)
    assert learned.price("Starport") == {"minerals": 150, "gas": 100}
    assert learned.rules()[0].confidence == 0.8


def test_one_payment_outweighs_any_prior_and_leaves_the_prior_as_it_was():
    prior = memory([refused(500, 500)] + [paid(150, 100, "Factory")] * 99)
    assert not memory().over(prior).allows(cue(150, 100))
    merged = memory([paid(100, 50)]).over(prior)
    assert merged.allows(cue(100, 50))
    merged.absorb(Episode.of("more", [paid(150, 100)]))
    assert prior.rules()[0].support == 99


def test_a_snapshot_keeps_prices_prerequisites_and_shortages():
    saved = memory([refused(500, 500), paid(150, 100, "Factory")])
    restored = memory()
    restored.restore(saved.snapshot())
    assert restored.ledgers == saved.ledgers


def test_a_shortage_disproves_a_prior_price_only_if_that_price_was_in_the_bank():
    prior = memory([paid(150, 100)])
    poor = memory([refused(140, 500, short="minerals")]).over(prior)
    assert poor.rule("Starport").text == "IF minerals >= 150 AND gas >= 100 THEN Starport"
    assert poor.allows(cue(150, 100))
    rich = memory([refused(150, 500, short="minerals")]).over(prior)
    assert rich.rule("Starport") is None and not rich.allows(cue(150, 100))
