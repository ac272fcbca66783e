"""Guided lessons: their files, the numbers that they may quote, and each learner's progress."""
