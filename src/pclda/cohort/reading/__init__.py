"""This package reads a user's file into a data set. Start at `read.py`, which calls the steps in order.

A step that cannot interpret the file records a question and goes on, so that one refusal lists all the questions.
"""
