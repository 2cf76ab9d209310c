"""Builders of the data that ships in the package."""
