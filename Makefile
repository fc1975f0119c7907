PYTHON ?= python3
BIN := .venv/bin
# Models that iterate on vectors of floats differ a little between processors.
TOLERANCES := --tolerance mlp=1.5 --tolerance modular_network=1.5 --tolerance implicit_memory=1.5 \
	--tolerance svm=0.3 --tolerance smo=0.3 --tolerance boosted_recall_network=0.5 \
	--tolerance logistic=0.5

.PHONY: run test bounds lint check baseline bench

run: .venv/ready  ## the quick study, through to its report
	$(BIN)/brainbench run configs/quick.yaml
	$(BIN)/brainbench stats results/quick

test: .venv/ready
	$(BIN)/pytest -q -n 2 --dist worksteal

bounds: .venv/ready  ## the kernels' tests, with every index checked
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n 2 --dist worksteal -k "not scikit_learn_classifier" \
		tests/compiled/test_search.py tests/test_metrics.py tests/resampling/test_cross_validation.py \
		tests/resampling/test_schemes.py::test_a_group_is_never_split tests/models \
		--ignore tests/models/test_versions.py --ignore tests/models/test_warm_up.py

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

GATED := quick extended
check: .venv/ready  ## the gated studies from nothing, against the committed accuracy
	rm -rf results/check
	for study in $(GATED); do $(BIN)/brainbench run configs/$$study.yaml --out results/check/$$study || exit; done
	$(BIN)/brainbench check results/check/quick --baseline results/baselines/quick.csv $(TOLERANCES)
	$(BIN)/brainbench check results/check/extended --baseline results/baselines/extended.csv

baseline: .venv/ready  ## accept the gated studies' accuracy as it is now
	for study in $(GATED); do $(BIN)/brainbench run configs/$$study.yaml && \
		$(BIN)/brainbench check results/$$study --baseline results/baselines/$$study.csv --update || exit; done

# DATA is a folder with the timing suite's ARFF files. See docs/performance.md.
BENCH := $(BIN)/python -m benchmarks
CAP ?= 15
STUDY_REPEATS ?= 10
bench: .venv/ready
	$(if $(DATA),,$(error give the folder of the timing suite: make bench DATA=FOLDER))
	$(BENCH).versus_weka $(DATA) --suite --cap $(CAP) --model one_r naive_bayes knn j48 recall_network
	$(BENCH).versus_weka $(DATA) --suite --cap 2 --model mlp
	$(BENCH).versus_sklearn $(DATA) --suite --cap 0.3 --model j48 knn naive_bayes svm
	$(BENCH).whole_study $(DATA) --repeats $(STUDY_REPEATS)
	$(BENCH).runner workers cheap
	$(BENCH).start_up
	$(BENCH).tuning $(DATA) --suite --model knn j48 svm --cap 22 --own-cap 35

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
