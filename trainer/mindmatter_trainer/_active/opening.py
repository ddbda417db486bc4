"""A project's settings from what the user gave: all of them for a new project, and changes for an old one."""

from collections.abc import Mapping
from typing import Any

from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError

from .._data.definitions import Definition, load_recipe, load_task, validated
from .._progress import say
from .learners import LEARNERS
from .project import Project
from .settings import Settings

_ADJUSTABLE = ("strategy", "iterations", "quota", "max_asks")


def labelling_task(given: Definition | None) -> Task:
    return load_task(given or "mental").model_copy(update={"refines": None})


def new_settings(given: Mapping[str, Any], recipe: Definition | None, base: str | None) -> Settings:
    name = given.get("learner", "fast")
    if name not in LEARNERS:
        raise InputError(f"Unknown learner {name!r}. Use {' or '.join(LEARNERS)}.")
    learner = LEARNERS[name]
    defaults = {
        "recipe": load_recipe(recipe or learner.recipe_name).on_base(base),
        "strategy": learner.strategy_name,
        "warm_start": learner.starts_warm,
    }
    return validated(Settings, {**defaults, **given}, "Settings")


def adjust(
    project: Project, given: Mapping[str, Any], task: Definition | None, recipe: Definition | None, base: str | None
) -> None:
    """Take up what may change, and refuse what may not."""
    stored = project.settings
    settings = validated(Settings, {**stored.model_dump(), **given}, "Settings")
    edited = labelling_task(task) if task else project.task
    differs = {name: getattr(settings, name) != getattr(stored, name) for name in given if name not in _ADJUSTABLE}
    differs["task"] = any(getattr(edited, name) != getattr(project.task, name) for name in ("name", "labels", "pos"))
    differs["base"] = base not in (None, stored.recipe.base)
    if recipe:
        own = load_recipe(recipe)
        is_default_base = own.base == load_recipe("default").base  # then --base may have set the stored one
        differs["recipe"] = own.on_base(base or (stored.recipe.base if is_default_base else None)) != stored.recipe
    if fixed := next((name for name in differs if differs[name]), None):
        raise InputError(f"This project was made with another --{fixed.replace('_', '-')}. Start a new one for that.")
    if edited != project.task:
        say("The project now has the task's edited guideline and seeds.")
    if (edited, settings) != (project.task, stored):
        project.change(edited, settings)
