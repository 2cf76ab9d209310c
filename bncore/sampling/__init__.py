"""Approximate inference: samplers, and the estimates made from their draws."""
