PYTHON ?= python3
BIN := .venv/bin

# With ROS sourced, its own rclpy is used and not the wheels'.
ifdef ROS_DISTRO
VENV_OPTIONS := --system-site-packages
EXTRAS := test
else
EXTRAS := ros,test
endif

.PHONY: demo test lint benchmarks speed

demo: .venv/compiled
	$(BIN)/wm demo

# The first line compiles once what every worker would otherwise compile at the same moment.
# Tests of arms that move in real time mostly wait, but must not wait for a core, so they run apart.
test: .venv/compiled
	$(BIN)/python -m pytest -q tests/test_compiled.py
	$(BIN)/python -m pytest -q -n 2 -m "not realtime" --ignore tests/test_compiled.py
	$(BIN)/python -m pytest -q -n 3 -m realtime --dist worksteal

lint: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/compiled
	$(BIN)/pip install -q -c constraints.txt -e ".[bench]"

speed: benchmarks
	$(BIN)/python benchmarks/speed.py

# Numba's cache does not notice a change to a function that is called from another file.
.venv/compiled: .venv/installed $(shell find ros2_ws/src -name '*.py')
	find ros2_ws/src -name '*.nb[ci]' -delete
	touch $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[$(EXTRAS)]"
	touch $@
