"""From inputs to a Shot. All randomness is spent here."""
