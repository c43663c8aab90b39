# Night, dry and wet. Plates filmed at night are used if there are any.
# plates: [../footage]
out: ../out/night
conditions:
  night: {share: 3, light: night}
  wet-night: {share: 1, light: night, rain_mm_h: [0, 10]}
