"""Estimators that follow the scikit-learn API, built on the engine."""
