format: 1
name: ru
licence: CC0-1.0
credit: The signstage authors
defaults:
  sheeting: [RA1, RA2]
  lower_edge_m: [1.5, 4.0]  # GOST R 52289: 1.5-3 m in the country, 2-4 m in town
  mounts: {pole: 8, arm: 1, gantry: 1}
  widths_m:  # of the picture, by the shape found in it
    disc: [0.6, 0.7, 0.9]
    triangle: [0.7, 0.9, 1.2]
    octagon: [0.7, 0.9]
    diamond: [0.8, 0.94, 1.2]
    square: [0.6, 0.7, 0.9]
    rectangle: [0.6, 0.7, 0.9]
classes:  # The 50 commonest classes of RTSD, by its names.
  "1_11": {mirror: "1_11_1"}
  "1_11_1": {mirror: "1_11"}
  "1_25": {lower_edge_m: [0.6, 2.5], mounts: {pole: 1}}
  "2_3": {aliases: ["2.3.1"]}
  "2_3_2": {mirror: "2_3_3"}
  "2_3_3": {mirror: "2_3_2"}
  "3_4_1": {aliases: ["3.4"]}
  "4_2_1": {mirror: "4_2_2", lower_edge_m: [0.6, 2.0], mounts: {pole: 1}}
  "4_2_2": {mirror: "4_2_1", lower_edge_m: [0.6, 2.0], mounts: {pole: 1}}
  "4_2_3": {lower_edge_m: [0.6, 2.0], mounts: {pole: 1}}
  "5_14": {mounts: {pole: 1, arm: 2, gantry: 2}}
  "5_15_1": {widths_m: [1.4, 1.8], mounts: {pole: 2, arm: 1, gantry: 1}}
  "5_15_2": {widths_m: [0.7, 0.9], mounts: {arm: 1, gantry: 3}}
  "5_15_2_2": {widths_m: [0.93, 1.2], mounts: {pole: 4, arm: 1}}
  "5_15_7": {widths_m: [1.2, 1.4, 1.8], mounts: {pole: 4, arm: 1}}
  "5_16": {widths_m: [0.6, 0.7], mounts: {pole: 1}}
  "5_19_1": {mounts: {pole: 8, arm: 1}, aliases: ["5.19.1", "5.19.2"]}
  "6_16": {widths_m: [1.05, 1.35], mounts: {pole: 4, arm: 1}}
  "7_3": {widths_m: [0.7, 0.9], mounts: {pole: 1}}
  "7_5": {widths_m: [0.7, 0.9], mounts: {pole: 1}}
  "8_2_1": {mounts: {pole: 1}}
  "8_13": {mounts: {pole: 1}}
  "8_15": {mounts: {pole: 1}}
distractors:
  board-green: {widths_m: [2.5, 3.5]}
  chevrons: {widths_m: [1.8, 2.25], lower_edge_m: [1.0, 1.5], mounts: {pole: 1}}
  pointer-blue: {widths_m: [1.5, 2.5], mounts: {pole: 1}}
  town: {widths_m: [1.5, 2.0], mounts: {pole: 1}}
