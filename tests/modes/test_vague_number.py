"""A loose number fits the sentence that it stands in."""

import asyncio
from random import Random

import pytest

from agentsynth.modes import Draft, Outline, Wish
from agentsynth.modes.vague_number import VagueNumber
from agentsynth.text.slots import Locale, Slot, language_of
from agentsynth.text.templates import render_prose
from agentsynth.text.values import states


def said(sentence, value, seeds=60):
    """Each request, and whether the agent must ask. `$` marks money, and `_` another number."""
    kind = "number" if "_" in sentence else "money"
    phrasing = sentence.replace("_" if kind == "number" else "$", "{{ n }}")
    locale = Locale(language_of(sentence))
    outline = Outline("t", {"n": Slot("n", kind, known="said")}, {}, {}, frozenset(), False, False)

    async def one(seed):
        draft = Draft(outline, locale, [wish := Wish({"n": value, "total": 50}, phrasing)])
        await VagueNumber(of="total" if kind == "money" else None).rewrite(
            draft, None, Random(seed)
        )
        return render_prose(wish.phrasing, wish.slots, {}, wish.shown, locale), bool(draft.withheld)

    async def every():
        return dict([await one(seed) for seed in range(seeds)])

    return asyncio.run(every())


@pytest.mark.parametrize("sentence", ["Pay $.", "Add _ days.", "Make it _.", "退$。", "改成_。"])
def test_loose_numbers_have_one_meaning_or_none(sentence):
    for value in {*range(130), 250, 1000, 1500, 3500, 3050, 20_000, 35_000} - {5, 25}:
        for text, must_ask in said(sentence, value, 12).items():
            assert states(text, value) != must_ask or "half a dozen" in text, text


@pytest.mark.parametrize(
    ("sentence", "value", "expected"),
    [
        ("a $ refund", 7, "a seven-dollar refund|a $5-10 refund"),
        ("a $ refund", 83, "an eighty-three-dollar refund|an $80-90 refund"),
        ("a $ refund", 25, "a twenty-five-dollar refund|a $20-30 refund"),
        ("the $ I paid", 7, "the seven bucks I paid|the seven dollars I paid|the $5-10 I paid"),
        ("a _-day loan", 12, "a twelve-day loan|a 10-20-day loan"),
        ("the _ best", 6, "the six best|the 4-9 best"),
        ("first shared _ hours", 20, "first shared twenty hours|first shared 10-30 hours"),
        ("over _ days", 35, "over thirty-five days|over 30-40 days"),
        ("take _% off", 15, "take 10-20% off"),
        ("to _.", 6, "to six.|to somewhere between 4 and 9.|to something like 4 to 9."),
        ("_ days, please.", 2, "Two days, please.|A few days, please."),
        ("$", 6, "Six bucks|Six dollars|A few bucks|A few dollars|Several dollars"),
        ("改成_。", 2, "改成二。|改成大概1到5。"),
        ("留_个。", 2, "留两个。|留几个。"),
        ("第_页", 2, "第二页|第1到5页"),
        ("能延_天？", 3, "能延三天？|能延大概1到6天？"),
        ("前_名", 20, "前二十名|前10到30名|前十到三十名"),
    ],
)
def test_it_is_said_as_a_person_would(sentence, value, expected):
    assert said(sentence, value).keys() == set(expected.split("|"))


def test_no_dozen_and_a_half_which_could_be_twelve_and_a_half():
    assert not any("dozen" in text for text in said("Log _ hours.", 18))
    assert "Log a dozen hours." in said("Log _ hours.", 12)


def test_a_seed_gives_the_words_that_baselines_have_stored():
    assert list(said("Add _ days.", 24, 12)) == [
        "Add two dozen days.",
        "Add twenty-four days.",
        "Add something over twenty days.",
        "Add twenty-odd days.",
    ]
