# Weather on your own labelled frames. Their boxes, and masks if they have them, carry over.
plates: [../real]
out: ../out/weather-on-real
signs: {per_frame: 0}
camera: {preset: as_filmed, gain: [0.3, 2]}
conditions:
  fog: {visibility_m: [60, 400], patchiness: [0, 0.4]}
  rain: {rain_mm_h: [1, 25]}
  night: {light: night}
