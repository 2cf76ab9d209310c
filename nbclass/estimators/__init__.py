"""Fronts for scikit-learn and nltk."""
