"""A bundle's model card, written from its manifest and its own answers."""

import tomllib
from collections import Counter
from pathlib import Path

from mindmatter._bundle.bundle import Manifest
from mindmatter._classifier import Classifier

from .._metrics.markdown import markdown_table

_GROUPS = Path(__file__).parent.parent / "data" / "group_words.toml"
_LIMITS = """\
- It reads English definitions from WordNet 3.0, which dates from 2006 and has dated and offensive senses.
- A word on its own gets one label, for its usual use. In a sentence it gets the tags of its sense there.
- It repeats the judgement of whoever made its labels. Near 0.5, people disagree with each other too.
- A guess from spelling is less reliable than an answer from a gloss.
- A label describes a word. It says nothing about the people whom the word names."""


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
    sources = teachers or [(recipe["distill"] or {}).get("scores")]
    origin = f"distilled over WordNet from `{'` and `'.join(sources)}`" if recipe["distill"] else "fine-tuned"
    added = [f"`{name}` was fitted later, on the frozen encoder." for name in made.get("fitted_later", [])]
    sections = [
        f"# Model card: {manifest.id}",
        f"`{recipe['base']}`, {origin}, with seed {made['seed']}. It tags a word from its definitions. "
        "`manifest.json` has the whole recipe.",
        markdown_table(["Task", "Labels", "Parts of speech", "Training labels", "Dev labels"], tasks),
        f"Labels: {', '.join(made.get('labels', []))}. {made.get('note', '')}".strip(),
        " ".join(added),
        "## Scores",
        f"On dev, over all tasks, accuracy is {metrics['dev']['accuracy']:.3f}. Rounding the weights moved "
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
    rows = []
    for task in (task for task in manifest.tasks if not task.refines and "adj" in task.pos):
        for group, words in tomllib.loads(_GROUPS.read_text("utf-8")).items():
            parts = [pos for pos in ("adj", "noun") if pos in task.pos]
            results = [
                one for pos in parts for one in classifier.classify(words.split(), pos, task=task.name) if one.label
            ]
            [(usual, _)] = Counter(one.label for one in results).most_common(1)
            others = ", ".join(f"{one.word} ({one.pos}): {one.label}" for one in results if one.label != usual)
            rows.append((task.name, group, len(results), usual, others))
    if not rows:
        return ""
    return (
        "## Words for groups of people\n\n"
        "Words of one kind should get like tags. One tagged unlike the rest is a skew, or has another sense.\n\n"
        + markdown_table(["Task", "Kind", "Entries", "Most are", "The others"], rows)
    )
