# A dozen frames over the built-in plates: `make demo`.
frames: 12
out: ../out/demo
signs: {per_frame: [2, 5], width_px: [22, 100]}
