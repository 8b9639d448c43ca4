"""The app: what its pages share, and one package for each feature."""
