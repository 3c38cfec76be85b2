"""One operator's work a file. Each computes all that can fail before it changes the scene."""
