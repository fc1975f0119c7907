"""Running a study, for the command line and for notebooks."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from brainbench.data.sources import load_all
from brainbench.errors import suggest
from brainbench.experiment.config import Config, load_config, make_config
from brainbench.experiment.metrics import resolve_metrics
from brainbench.experiment.models import resolve_models
from brainbench.experiment.observer import Observer
from brainbench.experiment.outstanding import Work, outstanding, score_stored
from brainbench.experiment.plan import Plan, make_plan
from brainbench.experiment.runner import Runner, Workers
from brainbench.experiment.schedule import Schedule
from brainbench.experiment.workers import workers_on_demand
from brainbench.store import connection, csv_files
from brainbench.store.assembly import assemble_study
from brainbench.store.folder import STORE_NAME, holding, is_result_folder
from brainbench.store.study import Study


def run(
    config: str | Path | Mapping[str, Any] | Config,
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    data_dir: str | Path | None = None,
    source: str | None = None,
    scheduler: str | None = None,
    save_predictions: bool = False,
    observer: Observer | None = None,
    **settings: Any,
) -> Study:
    """Compute what the folder `out` lacks of a study, and return the whole study.

    `config` is a file, the name of a shipped config, or a config's content. `settings`, such as
    `repeats=1`, replace its keys. A cell that fails raises nothing: it is listed in the study's
    `gaps`.
    """
    if not isinstance(config, Config):
        config = make_config(dict(config)) if isinstance(config, Mapping) else load_config(config)
    config, observer = config.with_settings(settings), observer or Observer()
    folder = result_folder(config, out)
    with workers_on_demand(jobs, scheduler, observer.note) as workers:
        if scheduler or not folder.exists():
            workers()
        plan = prepare(config, data_dir, source, save_predictions, observer)
        return carry_out(plan, folder, workers, observer)


def result_folder(config: Config, out: str | Path | None) -> Path:
    return Path(out) if out else Path("results") / config.name


def prepare(
    config: Config,
    data_dir: str | Path | None,
    source: str | None,
    save_predictions: bool,
    observer: Observer,
    fetch: bool = True,
) -> Plan:
    """Read and check all that the study needs. Without `fetch`, nothing is downloaded."""
    metrics = resolve_metrics(config)
    models = resolve_models(config, metrics)
    names = [model.record.name for model in models]
    if (control := config.stats.control) and control not in names:
        problem = f"no model is {control!r}. {suggest(control, names)}"
        raise config.error(("stats", "control"), problem)
    options = config.source_options(Path(data_dir) if data_dir else None, source)
    found = load_all(config.datasets, options, fetch=fetch, progress=observer.loading)
    return make_plan(config, models, metrics, found, save_predictions)


def dry_run(plan: Plan, folder: Path) -> list[Work]:
    """What `carry_out` would compute. Nothing is written."""
    with connection.reading(folder / STORE_NAME) as store:
        return outstanding(plan.for_store(store), store)[0]


def carry_out(
    plan: Plan, folder: Path, workers: Callable[[], Workers], observer: Observer
) -> Study:
    csv_files.refuse_to_replace_others(folder, has_results=is_result_folder(folder))
    with holding(folder, observer.note) as store:
        plan = plan.for_store(store)
        work, timed_out = outstanding(plan, store)
        observer.planned(plan, work)
        manifest = plan.manifest.to_json()
        exported = store.is_exported(manifest) and (folder / csv_files.FOLDS_NAME).exists()
        if exported and not work and not plan.save_predictions:
            return assemble_study(store, plan.manifest)
        keys = (key for cell in plan.cells for key in cell.keys)
        store.begin_run(manifest, [key for key in keys if key not in timed_out])
        # Until it is written again it would pass for this config's.
        (folder / csv_files.FOLDS_NAME).unlink(missing_ok=True)
        try:
            if work:
                with closing(workers()) as started:
                    Runner(plan, Schedule(plan, work), store, folder, observer).run(started)
        except (KeyboardInterrupt, ConnectionError):  # the latter if a cluster is lost
            _export(plan, store, folder)
            raise
        return _export(plan, store, folder)


def _export(plan: Plan, store: connection.WritableStore, folder: Path) -> Study:
    with store.transaction():
        score_stored(plan, store)
    study = assemble_study(store, plan.manifest)
    csv_files.write_scores(folder, study)
    datasets = {problem.dataset.name: problem.dataset for problem in plan.problems}
    csv_files.write_predictions(folder, store, plan.manifest, datasets)
    store.mark_exported()
    return study
