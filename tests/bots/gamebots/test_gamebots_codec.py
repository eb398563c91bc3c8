import pytest
from hypothesis import given
from hypothesis import strategies as st

from famml_bots.gamebots.codec import LINE_LIMIT, Decoder, Message, ProtocolError, encode

LINES = b"BEG {Time 12.50}\r\nPLR {Name Zo\xc3\xab B} {Firing 0} {Combo }\r\nSPW\r\n"


@given(st.lists(st.integers(0, len(LINES))))
def test_lines_read_the_same_however_the_packets_are_cut(cuts):
    decoder, ends = Decoder(), [0, *sorted(cuts), len(LINES)]
    read = [m for a, b in zip(ends, ends[1:], strict=False) for m in decoder.feed(LINES[a:b])]  # noqa: RUF007
    assert read == [
        Message("BEG", {"Time": "12.50"}),
        Message("PLR", {"Name": "Zoë B", "Firing": "0", "Combo": ""}),
        Message("SPW", {}),
    ]


@given(st.text())
def test_no_name_can_add_a_field_or_a_command(name):
    (message,) = Decoder().feed(encode("INIT", Name=name, Team=1).encode(errors="replace"))
    assert (message.type, list(message.fields), message.text("Team")) == (
        "INIT",
        ["Name", "Team"],
        "1",
    )


def test_braces_in_another_players_name_cannot_move_him():
    line = b"PLR {Id B} {Location 1,2,3} {Name x} {Location 9,9,9} }{} {Team 255}\r\n"
    (player,) = Decoder().feed(line)
    assert (player.vector("Location"), player.number("Team")) == ((1, 2, 3), 255)


@pytest.mark.parametrize("value", ["", "None", "nan", "inf", "1,2", "1,nan,3", "1e999,0,0"])
def test_a_value_that_does_not_parse_gives_the_default(value):
    message = Message("X", {"Key": value})
    assert (message.number("Key", 7), message.vector("Key"), message.flag("Key")) == (
        7,
        None,
        False,
    )


def test_a_server_ignores_letter_case_and_a_line_feed_alone_ends_nothing():
    decoder = Decoder(any_case=True)
    assert decoder.feed(b"init {NAME Bo}\n") == []
    assert decoder.feed(b"\r") == [Message("INIT", {"name": "Bo"})]


def test_a_line_without_end_is_refused_at_the_limit():
    decoder = Decoder()
    decoder.feed(b"x" * (LINE_LIMIT + 1))
    with pytest.raises(ProtocolError, match="65,536 bytes"):
        decoder.feed(b"x")
