"""Switches for streams whose `:domain` has a fact that actions change. Such streams need `REPLACE_STREAM = False`."""

EXOGENOUS_AXIOMS = True
"""A stream's facts hold in just the states in which its domain does. The other way, with a step for each call, is not
supported."""

REPLACE_STREAM = True
"""If false, a stream is called before the changeable part of its domain holds. The other way, with invented outputs,
is not supported."""
