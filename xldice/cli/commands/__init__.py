"""One module a command. Each defines `command`, and imports heavy libraries inside it to keep start-up quick.

A module sets `TAKES_A_ROLL` if an argument may start with a minus sign.
"""
