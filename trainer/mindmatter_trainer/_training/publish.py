"""The last steps of any export: the manifest, the scores on report files, and the model card."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mindmatter._bundle.assets import MANIFEST, hash_files, roles_of
from mindmatter._bundle.bundle import CARD, FORMAT_VERSION, Manifest, model_id
from mindmatter._bundle.labels import Labelled, read_labels
from mindmatter._bundle.tasks import Task
from mindmatter._classifier import Classifier
from mindmatter._io.formats import Data, source_name

from .._metrics.evaluation import summary
from .._metrics.predictions import bundle_predictions
from .card import model_card

Reports = Mapping[str, Sequence[Labelled]]


def read_reports(sources: Sequence[Data], task: Task) -> Reports:
    return {Path(source_name(source)).name: read_labels([source], [task]) for source in sources}


def listing_files(manifest: Manifest, folder: Path) -> Manifest:
    """The manifest for the files that the folder holds now."""
    files = hash_files(folder)
    listed = manifest.model_copy(update={"format_version": FORMAT_VERSION, "files": files, "roles": roles_of(files)})
    return listed.model_copy(update={"id": model_id(listed)})


def publish(manifest: Manifest, folder: Path, reports: Reports) -> Manifest:
    manifest = listing_files(manifest, folder)
    (folder / MANIFEST).write_text(manifest.model_dump_json(), "utf-8")
    classifier, task = Classifier(folder), manifest.tasks[0].name
    scores = {name: summary(bundle_predictions(classifier, task, some)).as_json() for name, some in reports.items()}
    manifest.metrics["reports"] = manifest.metrics.get("reports", {}) | scores
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
    (folder / CARD).write_text(model_card(manifest, classifier), "utf-8")
    return manifest
