"""Loading a model into this process. Other modules take torch from here, for its error."""

from pathlib import Path
from typing import Any

from agentsynth.errors import BadInput, InfrastructureError

try:
    import torch
    import transformers
except ImportError as error:
    raise BadInput(
        f"hf: models need torch and transformers ({error}). In agentsynth's folder, run:"
        " pip install '.[hf]'"
    ) from error

__all__ = ["context_length", "load_model", "load_tokenizer", "torch", "transformers"]


def load_tokenizer(source: str) -> Any:
    tokenizer = _load(transformers.AutoTokenizer, source)
    # Without its files, transformers makes up an empty one.
    if "a b" not in tokenizer.decode(tokenizer.encode("a b")):
        raise BadInput(f"hf:{source} has no tokenizer. Save it beside the model.")
    return tokenizer


def load_model(source: str) -> Any:
    """On a GPU if there is one, in its saved type. CPUs are far faster in float32."""
    device = torch.accelerator.current_accelerator(check_available=True)
    options = {"dtype": "auto" if device else "float32", "output_loading_info": True}
    model, report = _load(transformers.AutoModelForCausalLM, source, **options)
    if missing := report["missing_keys"]:  # transformers would fill them with random numbers
        raise BadInput(f"hf:{source} is not a whole language model: it lacks {min(missing)}.")
    try:
        return model.to(device or "cpu").eval()
    except torch.OutOfMemoryError as error:
        raise InfrastructureError(f"{source} does not fit the GPU. Try a smaller one.") from error


def context_length(model: Any) -> int:
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or 2048


def _load(kind: Any, source: str, **options: Any) -> Any:
    transformers.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(source, trust_remote_code=False, **options)
    except Exception as error:  # each file format has its own
        advice = (
            "The folder should hold a model and its tokenizer, as save_pretrained writes them."
            if Path(source).is_dir()
            else "Name a folder or a model on Hugging Face; a gated one needs HF_TOKEN."
        )
        cause = str(error).strip().partition("\n")[0].rstrip(". ")
        raise BadInput(f"Cannot load hf:{source} ({cause}). {advice}") from error
