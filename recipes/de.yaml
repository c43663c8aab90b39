# German signs in the default mixture of conditions. docs/recipes.md lists every key.
frames: 2000
out: ../out/de
pack: de
# The built-in plates only show that things work. Real footage is what trains a good detector:
# plates: [../footage]
