"""`signstage next`: the next recipe, weighted toward what is scarce or failing on real frames."""
