import re

import pytest

from agentsynth.edit.protection import Protection, Values

OPENING = "Look at the thing.\n"


def is_fixed(marked, values=()):
    """Is the token in [[brackets]] protected?"""
    before, token, after = re.split(r"\[\[|\]\]", OPENING + marked)
    protection = Protection(before + token + after, Values(values))
    return protection.covers(len(before), len(before + token))


@pytest.mark.parametrize(
    "marked",
    [
        "it costs twenty[[ five]]",
        "a[[ dozen]] eggs",
        "it weighs 5[[ kilos]]",
        "pay 1[[,]]000",
        "the[[ third]] row",
        "at[[ least]] some",
        "on[[ Monday]]",
        "in the[[ morning]]",
        "a couple of[[ hours]]",
        "some more of the[[ kilogr]]ams",
        "晚[[上]]见",
        "多少[[分钟]]",
        "退[[三千五]]",
        "退3[[元]]",
        "叁[[佰]]",
        "order AB-[[CD]]",
        "user mia_[[li]]",
        "to ann@[[example]].com",
        "fly to J[[FK]]",
        "ask Natal[[ia]]",
        "do[[ not]] go",
        "I[[ don]]’t know",
        "I[[ dont]] know",
        "I couldn’[[t]] go",
        "请[[not]]这样",
        "4- Borde[[aux]]",
        "it is un[[available]]",
        "it is[[ impossible]]",
        "我[[不]]要",
        "我没[[有]]",
        "run `make[[ clean]]` now",
        "```\nplain[[ words]]\n```",
        "```\nnever closed[[ words]]",
        "<tool_response>\nplain[[ words]]\n</tool_response>",
        "    return[[ value]]",
        "x = the[[ value]]",
        "git commit[[ now]]",
        '"status": "in[[ transit]]",',
        "line[[\n]]break",
        "will you[[?]]",
    ],
)
def test_protected(marked):
    assert is_fixed(marked)


@pytest.mark.parametrize(
    "marked", ["let me[[ know]]", "well[[,]] then", "请告诉[[我们]]", "`x` is a good[[ name]]"]
)
def test_prose_is_not(marked):
    assert not is_fixed(marked)


@pytest.mark.parametrize(
    ("marked", "value"),
    [
        ("my electric[[ kettle]]", "Kettle"),
        ("both[[ kettles]]", "kettle"),
        ("fly[[ business]] class", "business_class"),
        ("note: leave it at[[ the]] door", "Leave it at the door"),
        ("寄到[[上海]]", "上海市"),
    ],
)
def test_the_values_of_calls_are_protected(marked, value):
    assert is_fixed(marked, [value])
    assert not is_fixed(marked, ["teapot"])


def test_other_languages_are_left_alone():
    assert Protection("Das ist nicht gut", Values()).covers(7, 13)
    assert Protection("これは本ではありません", Values()).covers(3, 4)


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("it is", " now", " not", " ready"),
        ("it is no", "w", "t", " ready"),
        ("it is", " able", " unable", " to"),
        ("we", " will", " won", "'t"),
        ("buy", " the", " ten", " eggs"),
        ("wait a", " while", " minute", ""),
        ("buy", " the", " 7", " eggs"),
        ("buy some", " thing", " ID", ""),
        ("我", "很", "不", "喜欢"),
        ("买", "这", "两", "个"),
        ("send the", " parcel", " kettle", ""),
        ("let me", " know", "\n", ""),
        ("let me", " know", " `", ""),
    ],
)
def test_an_edit_introduces_nothing_protected(before, old, new, after):
    protection = Protection(OPENING + before + old + after, Values(["kettle"]))
    assert not protection.permits(before, old, new, after)
    assert protection.permits("let me", " know", " hear", ".")
