"""Child processes for conversions, so that one can be stopped, or crash, without harm to other calls."""
