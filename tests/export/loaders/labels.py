"""Reading tokenized rows back as the text with and without loss."""

IGNORED = -100


def describe(tokenizer, row, prefix="", *, desirable=True):
    def text(side, *, trained):
        pairs = zip(row[f"{side}input_ids"], row[f"{side}labels"], strict=True)
        return tokenizer.decode([token for token, label in pairs if (label != IGNORED) == trained])

    described = {"prompt": text(prefix, trained=False)}
    described["trained" if desirable else "rejected"] = text(prefix, trained=True)
    if row.get("rejected_labels"):
        described["rejected"] = text("rejected_", trained=True)
    return described
