"""A bundle's model card, written from its manifest and its own answers."""

import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from mindmatter._bundle.bundle import Manifest
from mindmatter._classifier import Classifier

_GROUPS = Path(__file__).parent.parent / "data" / "group_words.toml"
_LIMITS = """\
- It reads English definitions from WordNet 3.0, which dates from 2006 and has dated and offensive senses.
- A word gets one label for its most usual sense. It never sees the sentence that the word came from.
- It repeats the judgement of whoever made its labels. Near 0.5, people disagree with each other too.
- A guess from spelling is less reliable than an answer from a gloss.
- A label describes a word. It says nothing about the people whom the word names."""


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def model_card(manifest: Manifest, classifier: Classifier) -> str:
    made, metrics = manifest.provenance, manifest.metrics
    recipe, counts = made["recipe"], made["examples"]
    tasks = [
        (
            task.name,
            ", ".join(classifier.tasks[task.name]),
            ", ".join(task.pos),
            counts["train"][task.name],
            counts["dev"][task.name],
        )
        for task in manifest.tasks
    ]
    teachers = sorted({teacher["base"] for teacher in (recipe["distill"] or {}).get("teachers", [])})
    origin = f"distilled over WordNet from `{'` and `'.join(teachers)}`" if teachers else "fine-tuned"
    sections = [
        f"# Model card: {manifest.id}",
        f"`{recipe['base']}`, {origin}, with seed {made['seed']}. It tags a word from its definitions. "
        "`manifest.json` has the whole recipe.",
        markdown_table(["Task", "Labels", "Parts of speech", "Training labels", "Dev labels"], tasks),
        f"Labels: {', '.join(made.get('labels', []))}. {made.get('note', '')}".strip(),
        "## Scores",
        f"On dev, over all tasks, accuracy is {metrics['dev']['accuracy']:.3f}. Storing the weights moved "
        f"probabilities by at most {metrics['int8_gap']:.3f} on a sample of WordNet.",
        _reports(metrics["reports"]),
        "## Limits",
        _LIMITS,
        _groups(manifest, classifier),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _reports(reports: dict[str, dict]) -> str:
    rows = [
        (name, report["count"], label, f"{f1['value']:.2f} ({f1['low']:.2f}–{f1['high']:.2f})", report["auc"])
        for name, report in reports.items()
        for label, scores in report["classes"].items()
        for f1 in [scores["f1"]]
    ]
    return markdown_table(["File", "Rows", "Label", "F1 (95% interval)", "AUC"], rows) if rows else ""


def _groups(manifest: Manifest, classifier: Classifier) -> str:
    task = manifest.tasks[0]
    label, rows = task.labels[0], []
    for group, words in tomllib.loads(_GROUPS.read_text("utf-8")).items():
        results = [r for pos in ("adj", "noun") if pos in task.pos for r in classifier.classify(words.split(), pos)]
        shares = [result.probabilities[label] for result in results if result.probabilities]
        tagged = ", ".join(f"{result.word} ({result.pos})" for result in results if result.label == label)
        if shares:
            rows.append((group, len(shares), f"{min(shares):.2f}–{max(shares):.2f}", tagged or "none"))
    if not rows:
        return ""
    return (
        "## Words for groups of people\n\n"
        "Words of one kind should get like tags. A wide range, or a few words tagged unlike the rest, is a skew.\n\n"
        + markdown_table(["Kind", "Entries", f"Probability of {label}", f"Tagged {label}"], rows)
    )
