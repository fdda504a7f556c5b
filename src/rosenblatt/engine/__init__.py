"""The mathematics, on arrays. It knows nothing of scikit-learn, files or pictures."""
