# Summer haze.
# plates: [../footage]
out: ../out/haze
conditions:
  haze: {air: haze, visibility_m: [500, 3000]}
