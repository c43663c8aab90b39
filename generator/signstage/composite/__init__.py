"""From a planned frame to pixels: what Cycles is asked for, and how its layers join the plate."""
