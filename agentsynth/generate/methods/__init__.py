"""The ways to propose a task, a file each."""

from agentsynth.generate.methods.backtranslate import Backtranslate
from agentsynth.generate.methods.base import Material, Method
from agentsynth.generate.methods.evol import Evol
from agentsynth.generate.methods.paraphrase import Paraphrase
from agentsynth.generate.methods.scenario import FirstDraft
from agentsynth.generate.methods.self_instruct import SelfInstruct

METHODS: dict[str, type[Method]] = {
    "self-instruct": SelfInstruct,
    "evol": Evol,
    "backtranslate": Backtranslate,
    "paraphrase": Paraphrase,
    "scenario": FirstDraft,
}

__all__ = ["METHODS", "Material", "Method"]
