"""Benchmarks beside the peers. Each section is a module whose `run` yields `Table`s."""
