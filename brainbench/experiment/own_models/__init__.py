"""Users' own models: any scikit-learn classifier, by import path or from a file."""
