"""Exact inference: prune, order, plan, and run the plan."""
