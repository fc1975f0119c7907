"""From a config to stored results: folds, the plan, tasks and workers."""
