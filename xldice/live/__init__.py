"""The live window of `xldice carlo`. Only `window` imports Qt, and it draws what the other modules decide.

Start at `session`, which turns clicks into a `run` of bets. `plot` and `readouts` turn its state into lines and words.
"""
