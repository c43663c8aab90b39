# The default mixture, written out so that you can change it. Keep clear days in the lead.
# plates: [../footage]
out: ../out/mixture
conditions:
  clear: {share: 6}
  low-sun: {share: 0.5, light: low_sun}
  dusk: {share: 0.7, light: dusk}
  fog: {share: 0.4, visibility_m: [60, 400], patchiness: [0, 0.4]}
  rain: {share: 0.8, rain_mm_h: [1, 25]}
  night: {share: 1.2, light: night}
  wet-night: {share: 0.4, light: night, rain_mm_h: [0, 10]}
