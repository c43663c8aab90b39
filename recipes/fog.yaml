# Fog by day.
# plates: [../footage]
out: ../out/fog
conditions:
  fog: {visibility_m: [40, 400], patchiness: [0, 0.5]}
