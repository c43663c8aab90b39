# From a wet road after rain to a downpour.
# plates: [../footage]
out: ../out/rain
conditions:
  rain: {rain_mm_h: [0, 30]}
