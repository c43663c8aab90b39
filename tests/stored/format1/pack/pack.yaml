# yaml-language-server: $schema=pack.schema.json
format: 1
licence: CC0-1.0
credit: The signstage authors
defaults:
  sheeting: [RA1, RA2]
  lower_edge_m: [2.0, 2.6]
  mounts: {pole: 8.0, arm: 1.0, gantry: 1.0}
  widths_m: {disc: [0.42, 0.6, 0.75], triangle: [0.63, 0.9, 1.26], octagon: [0.9, 1.05], diamond: [0.58, 0.83, 1.16], square: [0.42, 0.6, 0.84], rectangle: [0.42, 0.6, 0.75]}
classes:
  "267": {aliases: [no entry, 3.10], widths_m: [0.6], mirror: 267}
