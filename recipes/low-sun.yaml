# The ends of the day.
# plates: [../footage]
out: ../out/low-sun
conditions:
  low-sun: {share: 2, light: low_sun}
  dusk: {share: 2, light: dusk}
  foggy-dusk: {share: 1, light: dusk, visibility_m: [80, 400]}
