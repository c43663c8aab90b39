# Blowing dust.
# plates: [../footage]
out: ../out/dust
conditions:
  dust: {air: dust, visibility_m: [60, 500], patchiness: [0.2, 0.8]}
